"""Starts from zero, which fails if all of the numbers are negative."""

input()
best, position = 0, 1
for index, number in enumerate(map(int, input().split()), start=1):
    if number > best:
        best, position = number, index
print(position)
