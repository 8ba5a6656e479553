"""Accepts only inputs that are exactly as the statement says."""

import argparse
import re
import sys


def require(condition: bool, reason: str) -> None:
    if not condition:
        print(reason, file=sys.stderr)
        sys.exit(43)


def read_ints(name: str, count: int, low: int, high: int) -> list[int]:
    """Reads a line of integers with single spaces, and no plus signs or leading zeros."""
    line = sys.stdin.buffer.readline()
    require(line.endswith(b"\n"), f"{name}: expected a line that ends with a newline")
    tokens = line[:-1].split(b" ")
    require(len(tokens) == count, f"{name}: expected {count} tokens, found {len(tokens)}")
    for token in tokens:
        is_integer = re.fullmatch(rb"0|-?[1-9][0-9]{0,18}", token) is not None
        require(is_integer, f"{name}: not a 64-bit integer: {token[:30]!r}")
        require(low <= int(token) <= high, f"{name}: out of range: {int(token)}")
    return [int(token) for token in tokens]


# A test group can lower this bound with `validator_args`.
parser = argparse.ArgumentParser()
parser.add_argument("--max-n", type=int, default=100)
[n] = read_ints("n", 1, 1, parser.parse_args().max_n)
read_ints("numbers", n, -(10**9), 10**9)
require(sys.stdin.buffer.read(1) == b"", "expected the end of the input")
