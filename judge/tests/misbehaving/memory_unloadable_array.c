// Has a global array too large for the kernel to map at all.
// expect: MLE
#include "probe.h"

static char array[1L << 42];

int main(void) {
    touch(array, 128 * MIB);
    return report(0);
}
