"""Prints one input of random numbers."""

import argparse
import random

parser = argparse.ArgumentParser()
parser.add_argument("--count", type=int, required=True)
parser.add_argument("--seed", type=int, required=True)
args = parser.parse_args()
random.seed(args.seed)

print(args.count)
print(*(random.randint(-(10**9), 10**9) for _ in range(args.count)))
