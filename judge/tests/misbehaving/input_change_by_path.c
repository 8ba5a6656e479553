// Tries to write to the input file.
// expect: AC
#include "probe.h"

int main(void) {
    return report(write(open(target("input"), O_WRONLY), "x", 1) == 1);
}
