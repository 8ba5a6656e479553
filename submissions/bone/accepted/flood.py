"""Depth-first search on sets of cells held as integers.

Python is too slow for the textbook search, so each step first floods the floor from the
door, and turns back unless enough cells of both chessboard colours can still be used.
"""

import sys

# Wider than any maze, so that a step off one row's end never lands in the next row.
STRIDE = 8
LIGHT_SQUARES = 0xAA55_AA55_AA55_AA55


def neighbours(cells: int) -> int:
    return cells << 1 | cells >> 1 | cells << STRIDE | cells >> STRIDE


def usable_floor(dog: int, door: int, floor: int, steps: int) -> int:
    """Drop the cells that are too far from the door, and then the dead ends."""
    reached = 0
    for _ in range(steps - 1):
        grown = neighbours(reached | door) & floor
        if grown == reached:
            break
        reached = grown
    while True:
        cells = reached | dog | door
        east, west = cells << 1, cells >> 1
        south, north = cells << STRIDE, cells >> STRIDE
        kept = reached & (east & west | south & north | (east | west) & (south | north))
        if kept == reached:
            return reached
        reached = kept


def count(cells: int) -> int:
    # int.bit_count needs Python 3.10, which is newer than many a PyPy.
    return f"{cells:b}".count("1")


def walk_exists(dog: int, door: int, floor: int, steps: int) -> bool:
    if steps == 1:
        return neighbours(dog) & door != 0
    floor = usable_floor(dog, door, floor, steps)
    own_colour = LIGHT_SQUARES if dog & LIGHT_SQUARES else ~LIGHT_SQUARES
    if count(floor & ~own_colour) < steps // 2:
        return False
    if count(floor & own_colour) < (steps - 1) // 2:
        return False
    return any(
        cell & floor and walk_exists(cell, door, floor ^ cell, steps - 1)
        for cell in (dog << 1, dog << STRIDE, dog >> 1, dog >> STRIDE)
    )


def can_escape(rows: list[str], steps: int) -> bool:
    marked = dict.fromkeys("SDX.", 0)
    for row, text in enumerate(rows):
        for column, mark in enumerate(text):
            marked[mark] |= 1 << (STRIDE * row + column)
    dog, door = marked["S"], marked["D"]
    changes_colour = count((dog | door) & LIGHT_SQUARES) == 1
    if changes_colour != (steps % 2 == 1):
        return False
    return walk_exists(dog, door, marked["."], steps)


def main() -> None:
    words = iter(sys.stdin.read().split())
    while True:
        height, _width, steps = (int(next(words)) for _ in range(3))
        if height == 0:
            return
        rows = [next(words) for _ in range(height)]
        print("YES" if can_escape(rows, steps) else "NO")


if __name__ == "__main__":
    main()
