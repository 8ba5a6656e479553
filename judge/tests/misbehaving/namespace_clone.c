// Tries to start a child in a new user namespace.
// expect: AC
#include "probe.h"
#include <sched.h>

int main(void) {
    long child = syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
    if (!child) _exit(0);
    return report(child > 0);
}
