// Moves the cars of each turn in a fixed order instead of starting behind a hole, so the first of
// them may drive into another.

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
    int last = cars[ring - 1];
    for (int to = ring - 1; to >= 0; to--) {
        cars[to] = to > 0 ? cars[to - 1] : last;
        if (cars[to] != 0) record(cars[to], to, 2, 3);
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
    printf("%d\n", move_count);
    for (int i = 0; i < move_count; i++) {
        printf("%d %d %d\n", moves[i].car, moves[i].row, moves[i].column);
    }
    return 0;
}
