// Tries to claim disk space in one call, faster than it could be noticed.
// expect: AC
#include "probe.h"

int main(void) {
    return report(fallocate(creat("file", 0600), 0, 0, MIB) == 0);
}
