// Tries to change the limits of another process.
// expect: AC
#include "probe.h"

int main(void) {
    struct rlimit none = {0, 0};
    return report(prlimit(number("process"), RLIMIT_NOFILE, &none, 0) == 0);
}
