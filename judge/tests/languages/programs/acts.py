# Does what its input says; ../verdicts.rs lists the acts.
import sys
import time


def block(size):
    return [1] * (size // 8)


def deep(n):
    return deep(n - 1) + 1 if n else 0


act, n = open("/dev/stdin").read().split()
n = int(n)
kept = []
if act == "wrong":
    n += 1
if act == "spin":
    while time.process_time() < n:
        pass
if act == "crash":
    kept[n]
if act in ("array", "mixed"):
    kept.append(block(n << 20))
if act == "pieces":
    kept = [block(16384) for _ in range(n * 64)]
if act == "mixed":
    for _ in range(640 * 64):
        garbage = block(16384)
if act == "churn":
    for _ in range(40):
        garbage = block(n << 20)
if act == "deep":
    sys.setrecursionlimit(n + 100)
    n = deep(n)
print(n)
