// Reserves address space and barely touches it, as runtimes do.
// expect: AC
#include "probe.h"

int main(void) {
    char *space = map(64L << 30, MAP_PRIVATE | MAP_NORESERVE);
    NEED(space != MAP_FAILED);
    touch(space, MIB);
    touch(malloc(300 * MIB), MIB);
    usleep(30000);
    return report(0);
}
