// Computes for too long.
// expect: TLE
// says: CPU time
// time: 200ms
#include "probe.h"

int main(void) {
    spin(600);
    return report(0);
}
