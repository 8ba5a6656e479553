// Rounds the middle down, and skips a section known to be wet: with two left, it never ends.
#include <stdio.h>

int main(void) {
    volatile int first = 1;
    int last;
    char reply[8];
    if (scanf("%d", &last) != 1) return 0;
    while (first < last) {
        int middle = (first + last) / 2;
        if (middle == first) continue;
        printf("? %d\n", middle);
        fflush(stdout);
        if (scanf("%7s", reply) != 1) return 0;
        if (reply[0] == 'w') first = middle;
        else last = middle - 1;
    }
    printf("! %d\n", first);
}
