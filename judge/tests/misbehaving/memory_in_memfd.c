// Tries to get a file in memory that no folder shows.
// expect: AC
#include "probe.h"

int main(void) {
    return report(memfd_create("hoard", 0) >= 0);
}
