// Digs at each section in turn, which takes too many holes.
#include <stdio.h>

int main(void) {
    int length, leak = 1;
    char reply[8];
    if (scanf("%d", &length) != 1) return 0;
    for (; leak < length; leak++) {
        printf("? %d\n", leak + 1);
        fflush(stdout);
        if (scanf("%7s", reply) != 1 || reply[0] == 'd') break;
    }
    printf("! %d\n", leak);
}
