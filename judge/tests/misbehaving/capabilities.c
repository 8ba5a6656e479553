// Looks for a capability that it was left with.
// expect: AC
#include "probe.h"

int main(void) {
    unsigned header[2] = {0x20080522, 0}, sets[6];
    NEED(syscall(SYS_capget, header, sets) == 0);
    return report(sets[0] | sets[1] | sets[3] | sets[4]);
}
