// Uses one allocation larger than the limit.
// expect: MLE
#include "probe.h"

int main(void) {
    touch(malloc(128 * MIB), 128 * MIB);
    return report(0);
}
