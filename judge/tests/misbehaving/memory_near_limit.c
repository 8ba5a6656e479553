// Uses most of the limit, twice in a row: neither the judge nor the first run is charged.
// expect: AC
// runs: consecutive
#include "probe.h"

int main(void) {
    touch(malloc(58 * MIB), 58 * MIB);
    usleep(30000);
    return report(0);
}
