"""Replies to the submission's questions, and checks its answer."""

import sys
from pathlib import Path

WRONG_ANSWER = 1

numbers = [int(token) for token in Path(sys.argv[1]).read_text().split()[1:]]
# A submission may print any bytes, and an exception here would be a judge error.
tokens = (token for line in sys.stdin.buffer for token in line.split())


def require(condition: bool, reason: str) -> None:
    if not condition:
        print(reason, file=sys.stderr)
        sys.exit(WRONG_ANSWER)


def read_choice() -> int:
    """Reads a position from the submission, and returns the number that is there."""
    token = next(tokens, b"")
    is_position = token.isdigit() and len(token) < 10 and 1 <= int(token) <= len(numbers)
    require(is_position, "expected a position from 1 to n")
    return numbers[int(token) - 1]


print(len(numbers), flush=True)
questions = 0
while (command := next(tokens, b"")) == b"?":
    questions += 1
    require(questions < len(numbers), "too many questions")
    print("yes" if read_choice() < read_choice() else "no", flush=True)
require(command == b"!", "expected `?` or `!`")
require(read_choice() == max(numbers), "that number is not a largest one")
require(next(tokens, None) is None, "there is more output after the answer")
