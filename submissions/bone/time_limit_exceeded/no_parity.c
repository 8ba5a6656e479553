// Prunes by distance and by count but not by parity, so it searches an open maze to the end when
// T is odd and every walk is even.

#include <stdio.h>
#include <stdlib.h>

static char maze[8][8];
static int height, width, door_row, door_column;

static int search(int row, int column, int steps) {
    if (row < 0 || row >= height || column < 0 || column >= width) return 0;
    char cell = maze[row][column];
    if (cell == 'X') return 0;
    if (cell == 'D') return steps == 0;
    if (steps < abs(row - door_row) + abs(column - door_column)) return 0;

    maze[row][column] = 'X';
    int found = search(row - 1, column, steps - 1) || search(row + 1, column, steps - 1) ||
                search(row, column - 1, steps - 1) || search(row, column + 1, steps - 1);
    maze[row][column] = cell;
    return found;
}

int main(void) {
    int steps;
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
        puts(steps < open_cells && search(start_row, start_column, steps) ? "YES" : "NO");
    }
    return 0;
}
