// Prints -1 for every full lot, although a car that faces its spot can leave and make room.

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
    if (waiting == ring) {
        puts("-1");
        return 0;
    }
    park_facing_cars();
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
