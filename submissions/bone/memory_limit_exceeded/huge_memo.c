// Remembers failed states in a 64 MiB table, twice the limit. Otherwise right.

#include <stdio.h>
#include <stdlib.h>
#include <stdint.h>
#include <string.h>

static char maze[8][8];
static int height, width, door_row, door_column;

enum { MEMO_BITS = 23 };
static uint64_t failed[1 << MEMO_BITS];
static uint64_t maze_number;

static int search(int row, int column, int steps, uint64_t visited) {
    if (row < 0 || row >= height || column < 0 || column >= width) return 0;
    char cell = maze[row][column];
    if (cell == 'X') return 0;
    if (cell == 'D') return steps == 0;
    int spare = steps - abs(row - door_row) - abs(column - door_column);
    if (spare < 0 || spare % 2 != 0) return 0;

    uint64_t position = row * 6 + column;
    uint64_t state = maze_number << 42 | position << 36 | visited;
    uint64_t *slot = &failed[state * 0x9e3779b97f4a7c15u >> (64 - MEMO_BITS)];
    if (*slot == state) return 0;

    visited |= UINT64_C(1) << position;
    maze[row][column] = 'X';
    int found = search(row - 1, column, steps - 1, visited) ||
                search(row + 1, column, steps - 1, visited) ||
                search(row, column - 1, steps - 1, visited) ||
                search(row, column + 1, steps - 1, visited);
    maze[row][column] = cell;
    if (!found) *slot = state;
    return found;
}

static int can_escape(int row, int column, int steps) {
    maze_number++;
    return search(row, column, steps, 0);
}

int main(void) {
    int steps;
    memset(failed, 0xff, sizeof failed);
    while (scanf("%d %d %d", &height, &width, &steps) == 3 && height != 0) {
        int start_row = 0, start_column = 0, open_cells = 0;
        for (int row = 0; row < height; row++) {
            if (scanf("%7s", maze[row]) != 1) return 1;
            for (int column = 0; column < width; column++) {
                if (maze[row][column] == 'S') start_row = row, start_column = column;
                if (maze[row][column] == 'D') door_row = row, door_column = column;
                if (maze[row][column] != 'X') open_cells++;
            }
        }
        puts(steps < open_cells && can_escape(start_row, start_column, steps) ? "YES" : "NO");
    }
    return 0;
}
