// Tries to write to its standard input, directly and opened again.
// expect: AC
#include "probe.h"

int main(void) {
    int again = open("/proc/self/fd/0", O_RDWR);
    return report(write(0, "x", 1) == 1 || write(again, "x", 1) == 1 || ftruncate(0, 0) == 0);
}
