"""Prints the position of the first largest number."""

input()
numbers = list(map(int, input().split()))
print(numbers.index(max(numbers)) + 1)
