// Uses a global array larger than the limit.
// expect: MLE
#include "probe.h"

static char array[128 * MIB];

int main(void) {
    touch(array, sizeof array);
    return report(0);
}
