// Reads an input larger than the memory limit.
// expect: AC
// input: large
#include "probe.h"

int main(void) {
    static char block[65536];
    long total = 0, length;
    while ((length = read(0, block, sizeof block)) > 0) total += length;
    NEED(total >= 80 * MIB);
    return report(0);
}
