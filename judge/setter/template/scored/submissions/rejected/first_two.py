"""Solves only the first subtask."""

input()
print(sum(map(int, input().split()[:2])))
