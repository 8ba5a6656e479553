// Passes the limit for an instant, with a large input that it never maps and so cannot hide behind.
// expect: MLE
// input: large
#include "probe.h"

int main(void) {
    touch(malloc(67 * MIB), 67 * MIB);
    return report(0);
}
