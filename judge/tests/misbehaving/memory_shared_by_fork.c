// Forks while it holds half the limit: shared pages count once.
// expect: AC
#include "probe.h"

int main(void) {
    touch(malloc(32 * MIB), 32 * MIB);
    for (int i = 0; i < 3; i++)
        if (!fork()) _exit(usleep(100000));
    while (wait(0) > 0) {}
    return report(0);
}
