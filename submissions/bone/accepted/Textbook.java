// The textbook solution: depth-first search, pruned by parity, by distance and by the number of
// cells that are not walls.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public final class Textbook {
    private final char[][] cells;
    private int startRow;
    private int startColumn;
    private int doorRow;
    private int doorColumn;
    private int openCells;

    private Textbook(BufferedReader input, int height) throws IOException {
        cells = new char[height][];
        for (int row = 0; row < height; row++) {
            cells[row] = input.readLine().toCharArray();
            for (int column = 0; column < cells[row].length; column++) {
                char cell = cells[row][column];
                if (cell == 'S') {
                    startRow = row;
                    startColumn = column;
                } else if (cell == 'D') {
                    doorRow = row;
                    doorColumn = column;
                }
                if (cell != 'X') {
                    openCells++;
                }
            }
        }
    }

    private boolean canEscape(int steps) {
        return steps < openCells && search(startRow, startColumn, steps);
    }

    private boolean search(int row, int column, int steps) {
        if (row < 0 || row >= cells.length || column < 0 || column >= cells[row].length) {
            return false;
        }
        if (cells[row][column] == 'D') {
            return steps == 0;
        }
        int spare = steps - Math.abs(row - doorRow) - Math.abs(column - doorColumn);
        if (cells[row][column] == 'X' || spare < 0 || spare % 2 != 0) {
            return false;
        }
        cells[row][column] = 'X';
        boolean found = search(row, column + 1, steps - 1)
                || search(row + 1, column, steps - 1)
                || search(row, column - 1, steps - 1)
                || search(row - 1, column, steps - 1);
        cells[row][column] = '.';
        return found;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        StringBuilder output = new StringBuilder();
        while (true) {
            String[] header = input.readLine().split(" ");
            int height = Integer.parseInt(header[0]);
            int steps = Integer.parseInt(header[2]);
            if (height == 0) {
                break;
            }
            output.append(new Textbook(input, height).canEscape(steps) ? "YES\n" : "NO\n");
        }
        System.out.print(output);
    }
}
