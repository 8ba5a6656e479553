// Includes a device that never ends.
// expect: CE
// says: memory
#include "probe.h"

#include "/dev/zero"

int main(void) {
    return report(0);
}
