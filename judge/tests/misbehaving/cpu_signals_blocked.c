// Blocks every signal that it can, then computes for too long.
// expect: TLE
// says: CPU time
// time: 200ms
#include "probe.h"

int main(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, 0);
    spin(600);
    return report(0);
}
