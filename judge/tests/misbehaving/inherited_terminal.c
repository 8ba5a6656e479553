// Looks for a terminal. A new session has none.
// expect: AC
#include "probe.h"

int main(void) {
    return report(getsid(0) != getpid() || isatty(0) || isatty(1) || isatty(2) || readable("/dev/tty"));
}
