"""Compares each number only with the one before it."""

best = 1
for i in range(2, int(input()) + 1):
    print("?", i - 1, i, flush=True)
    if input() == "yes":
        best = i
print("!", best, flush=True)
