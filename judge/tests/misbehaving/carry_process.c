// Leaves a process that holds a lock on the program, and looks for such a lock.
// expect: AC
// runs: consecutive
#include "probe.h"
#include <sys/file.h>

int main(void) {
    mark();
    int own = open("/proc/self/exe", O_RDONLY);
    NEED(own >= 0);
    if (flock(own, LOCK_EX | LOCK_NB)) return report(1);
    if (!fork()) _exit(sleep(5));
    return report(0);
}
