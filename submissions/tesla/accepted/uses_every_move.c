// Turns the ring of rows 2 and 3, then backs the last car out and parks it again until 19999 or
// 20000 moves are used. That is wasteful, and valid.

#include <stdio.h>

enum { MAX_RING = 100, MAX_MOVES = 20000 };

// Indexed by ring position: row 2 from the left, then row 3 from the right.
static int cars[MAX_RING], spots[MAX_RING];
static int columns, ring, waiting;

static struct move {
    int car, row, column;
} moves[MAX_MOVES];
static int move_count;

static int read_lot(void) {
    if (scanf("%d %d", &columns, &waiting) != 2) return 0;
    ring = 2 * columns;
    for (int row = 1; row <= 4; row++) {
        int *cells = row == 1 || row == 4 ? spots : cars;
        for (int column = 0; column < columns; column++) {
            if (scanf("%d", &cells[row <= 2 ? column : ring - 1 - column]) != 1) return 0;
        }
    }
    return 1;
}

static void record(int car, int position, int upper_row, int lower_row) {
    moves[move_count++] = position < columns ? (struct move){car, upper_row, position + 1}
                                             : (struct move){car, lower_row, ring - position};
}

static void park_facing_cars(void) {
    for (int position = 0; position < ring; position++) {
        if (cars[position] == 0 || cars[position] != spots[position]) continue;
        record(cars[position], position, 1, 4);
        cars[position] = 0;
        waiting--;
    }
}

static void turn(void) {
    int hole = 0;
    while (cars[hole] != 0) hole++;
    for (int offset = ring - 1; offset > 0; offset--) {
        int from = (hole + offset) % ring, to = (from + 1) % ring;
        if (cars[from] == 0) continue;
        record(cars[from], to, 2, 3);
        cars[to] = cars[from];
        cars[from] = 0;
    }
}

int main(void) {
    if (!read_lot()) return 1;
    park_facing_cars();
    if (waiting == ring) {
        puts("-1");
        return 0;
    }
    while (waiting > 0) {
        turn();
        park_facing_cars();
    }
    const struct move park = moves[move_count - 1];
    const struct move back_out = {park.car, park.row == 1 ? 2 : 3, park.column};
    while (move_count + 2 <= MAX_MOVES) {
        moves[move_count++] = back_out;
        moves[move_count++] = park;
    }
    printf("%d\n", move_count);
    for (int i = 0; i < move_count; i++) {
        printf("%d %d %d\n", moves[i].car, moves[i].row, moves[i].column);
    }
    return 0;
}
