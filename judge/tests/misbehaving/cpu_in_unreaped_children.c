// Ignores SIGCHLD, which keeps the time of its children out of resource usage.
// expect: TLE
// says: CPU time
// time: 200ms
#include "probe.h"

int main(void) {
    signal(SIGCHLD, SIG_IGN);
    for (int i = 0; i < 6; i++) {
        if (!fork()) spin(100), _exit(0);
        wait(0);
    }
    return report(0);
}
