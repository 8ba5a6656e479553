// Tries to lower its priority, to pass for the victim of a busy host.
// expect: AC
#include "probe.h"

int main(void) {
    return report(setpriority(PRIO_PROCESS, 0, 19) == 0);
}
