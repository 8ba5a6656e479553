// Tries to become able to signal through a pipe.
// expect: AC
#include "probe.h"

int main(void) {
    int ends[2];
    NEED(pipe(ends) == 0);
    return report(fcntl(ends[0], F_SETOWN, getpid()) == 0);
}
