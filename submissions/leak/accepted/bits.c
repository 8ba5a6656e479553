// Finds the bits of the leak's number, from the highest down.
#include <stdio.h>

int main(void) {
    int length, leak = 0;
    char reply[8];
    if (scanf("%d", &length) != 1) return 0;
    for (int bit = 1 << 19; bit; bit /= 2) {
        if (leak + bit > length) continue;
        printf("? %d\n", leak + bit);
        fflush(stdout);
        if (scanf("%7s", reply) != 1) return 0;
        if (reply[0] == 'w') leak += bit;
    }
    printf("! %d\n", leak);
}
