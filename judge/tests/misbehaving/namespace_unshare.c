// Tries to get capabilities in a user namespace of its own.
// expect: AC
#include "probe.h"
#include <sched.h>

int main(void) {
    return report(unshare(CLONE_NEWUSER) == 0);
}
