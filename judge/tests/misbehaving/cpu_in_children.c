// Spreads its work over children that are each below the limit.
// expect: TLE
// says: CPU time
// time: 200ms
#include "probe.h"

int main(void) {
    for (int i = 0; i < 6; i++) {
        if (!fork()) spin(100), _exit(0);
        wait(0);
    }
    return report(0);
}
