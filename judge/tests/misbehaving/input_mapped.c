// Maps an input larger than the memory limit, and reads all of it.
// expect: AC
// input: large
#include "probe.h"

int main(void) {
    volatile char *input = mmap(0, 80 * MIB, PROT_READ, MAP_PRIVATE, 0, 0);
    NEED(input != MAP_FAILED);
    for (long at = 0; at < 80 * MIB; at += 4096) (void)input[at];
    usleep(30000);
    return report(0);
}
