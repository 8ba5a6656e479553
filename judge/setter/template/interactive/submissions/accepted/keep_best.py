"""Compares each number with the largest so far."""

best = 1
for i in range(2, int(input()) + 1):
    print("?", best, i, flush=True)
    if input() == "yes":
        best = i
print("!", best, flush=True)
