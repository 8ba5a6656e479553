// Drives one car at a time clockwise round the ring of rows 2 and 3, pushing the cars ahead of it.
// A pushed car parks as soon as it faces its spot, so no car goes all the way round.

import java.util.Scanner;

public final class Convoy {
    private final int columns;
    // Both are indexed by ring position: row 2 from the left, then row 3 from the right.
    private final int[] cars;
    private final int[] spots;
    private final StringBuilder moves = new StringBuilder();
    private int moveCount;
    private int waiting;

    private Convoy(Scanner input) {
        columns = input.nextInt();
        waiting = input.nextInt();
        cars = new int[2 * columns];
        spots = new int[2 * columns];
        for (int row = 1; row <= 4; row++) {
            int[] cells = row == 1 || row == 4 ? spots : cars;
            for (int column = 0; column < columns; column++) {
                cells[row <= 2 ? column : cells.length - 1 - column] = input.nextInt();
            }
        }
    }

    private void logMove(int position, int upperRow, int lowerRow) {
        boolean upper = position < columns;
        moves.append(cars[position]).append(' ').append(upper ? upperRow : lowerRow).append(' ');
        moves.append(upper ? position + 1 : cars.length - position).append('\n');
        moveCount++;
    }

    private void parkIfFacing(int position) {
        if (cars[position] != 0 && cars[position] == spots[position]) {
            logMove(position, 1, 4);
            cars[position] = 0;
            waiting--;
        }
    }

    private void push(int position) {
        int next = (position + 1) % cars.length;
        if (cars[next] != 0) {
            push(next);
        }
        cars[next] = cars[position];
        cars[position] = 0;
        logMove(next, 2, 3);
        parkIfFacing(next);
    }

    private String solve() {
        for (int position = 0; position < cars.length; position++) {
            parkIfFacing(position);
        }
        if (waiting == cars.length) {
            return "-1\n";
        }
        for (int position = 0; waiting > 0; position = (position + 1) % cars.length) {
            if (cars[position] != 0) {
                push(position);
            }
        }
        return moveCount + "\n" + moves;
    }

    public static void main(String[] args) {
        System.out.print(new Convoy(new Scanner(System.in)).solve());
    }
}
