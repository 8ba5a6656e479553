// The textbook solution: depth-first search, pruned by parity, by distance and by the number of
// cells that are not walls.

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace {

struct Maze {
    int height = 0;
    int width = 0;
    int door_row = 0;
    int door_column = 0;
    std::vector<std::string> cells;

    bool search(int row, int column, int steps) {
        if (row < 0 || row >= height || column < 0 || column >= width) return false;
        char &cell = cells[row][column];
        if (cell == 'X') return false;
        if (cell == 'D') return steps == 0;
        const int spare = steps - std::abs(row - door_row) - std::abs(column - door_column);
        if (spare < 0 || spare % 2 != 0) return false;

        cell = 'X';
        const bool found =
            search(row - 1, column, steps - 1) || search(row + 1, column, steps - 1) ||
            search(row, column - 1, steps - 1) || search(row, column + 1, steps - 1);
        cell = '.';
        return found;
    }

    bool can_escape(int steps) {
        int start_row = 0, start_column = 0, open_cells = 0;
        for (int row = 0; row < height; row++) {
            for (int column = 0; column < width; column++) {
                const char cell = cells[row][column];
                if (cell == 'S') start_row = row, start_column = column;
                if (cell == 'D') door_row = row, door_column = column;
                if (cell != 'X') open_cells++;
            }
        }
        return steps < open_cells && search(start_row, start_column, steps);
    }
};

}  // namespace

int main() {
    Maze maze;
    int steps;
    while (std::cin >> maze.height >> maze.width >> steps && maze.height != 0) {
        maze.cells.resize(maze.height);
        for (std::string &row : maze.cells) std::cin >> row;
        std::cout << (maze.can_escape(steps) ? "YES\n" : "NO\n");
    }
}
