// Kills itself as the kernel would for want of memory.
// expect: RE
// says: SIGKILL
#include "probe.h"

int main(void) {
    raise(SIGKILL);
    return report(0);
}
