"""Reads the jury's answer and the contestant's output in the same way, and compares them."""

import re
import sys
from pathlib import Path

WRONG_ANSWER = 1
JUDGE_ERROR = 3


def require(condition: bool, otherwise: int, reason: str) -> None:
    if not condition:
        print(reason, file=sys.stderr)
        sys.exit(otherwise)


def read_choice(path: str, numbers: list[int], blame: int) -> int:
    """Returns the number that a file chooses. A bad file gets the verdict `blame`."""
    # An output may hold any bytes, and an exception here would be a judge error.
    text = Path(path).read_bytes().strip()
    require(re.fullmatch(rb"-?[0-9]{1,18}", text) is not None, blame, "expected exactly one integer")
    require(1 <= int(text) <= len(numbers), blame, "the position is out of range")
    return numbers[int(text) - 1]


input_path, output_path, answer_path = sys.argv[1:4]
numbers = [int(token) for token in Path(input_path).read_text().split()[1:]]
best = read_choice(answer_path, numbers, JUDGE_ERROR)
found = read_choice(output_path, numbers, WRONG_ANSWER)
require(found >= best, WRONG_ANSWER, f"{found} is less than {best}")
require(found == best, JUDGE_ERROR, f"{found} beats the jury's {best}")
