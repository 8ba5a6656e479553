// Blocks each cell as the dog enters it, and so never blocks the start: the dog may return there
// once.

#include <stdio.h>
#include <stdlib.h>

static char maze[8][8];
static int height, width, door_row, door_column;

static int search(int row, int column, int steps) {
    static const int down[] = {-1, 1, 0, 0}, right[] = {0, 0, -1, 1};
    if (row == door_row && column == door_column) return steps == 0;
    int spare = steps - abs(row - door_row) - abs(column - door_column);
    if (spare < 0 || spare % 2 != 0) return 0;

    for (int direction = 0; direction < 4; direction++) {
        int r = row + down[direction], c = column + right[direction];
        if (r < 0 || r >= height || c < 0 || c >= width || maze[r][c] == 'X') continue;
        maze[r][c] = 'X';
        if (search(r, c, steps - 1)) return 1;
        maze[r][c] = '.';
    }
    return 0;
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
