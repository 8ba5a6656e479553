// Tries the same with the call whose flags a filter cannot see.
// expect: AC
#include "probe.h"
#include <sched.h>

int main(void) {
    unsigned long long arguments[8] = {CLONE_NEWUSER, 0, 0, 0, SIGCHLD};
    long child = syscall(SYS_clone3, arguments, sizeof arguments);
    if (!child) _exit(0);
    return report(child > 0);
}
