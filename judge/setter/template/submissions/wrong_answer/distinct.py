"""Counts a repeated number only once."""

input()
print(sum(set(map(int, input().split()))))
