// Includes the pipe that the compiler itself writes to.
// expect: CE
// says: idle
#include "probe.h"

#include "/proc/self/fd/2"

int main(void) {
    return report(0);
}
