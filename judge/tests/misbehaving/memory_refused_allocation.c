// Asks for more than any host has, and uses the null pointer that it gets.
// expect: MLE
#include "probe.h"

int main(void) {
    touch(malloc(1L << 44), 128 * MIB);
    return report(0);
}
