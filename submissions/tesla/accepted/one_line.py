"""Turns the ring of rows 2 and 3, and parks each car when it faces its spot.

It prints the whole answer on one line, which is valid: line layout is free.
"""

import sys

Move = tuple[int, int, int]


def solve(lot: list[list[int]]) -> list[Move]:
    """Return the moves, or none at all if no car can move."""
    columns = range(1, len(lot[0]) + 1)
    places = [(2, c) for c in columns] + [(3, c) for c in reversed(columns)]
    cars = lot[1] + lot[2][::-1]
    spots = lot[0] + lot[3][::-1]
    moves: list[Move] = []
    while any(cars):
        for position, (row, column) in enumerate(places):
            if cars[position] and cars[position] == spots[position]:
                moves.append((cars[position], 1 if row == 2 else 4, column))
                cars[position] = 0
        if all(cars):
            return []
        hole = cars.index(0)
        for target in range(hole, hole - len(cars) + 1, -1):
            if cars[target - 1]:
                moves.append((cars[target - 1], *places[target]))
        cars.insert(0, cars.pop())
    return moves


def main() -> None:
    lines = sys.stdin.read().splitlines()
    moves = solve([[int(word) for word in line.split()] for line in lines[1:5]])
    if not moves:
        print(-1)
    else:
        print(len(moves), *(number for move in moves for number in move))


if __name__ == "__main__":
    main()
