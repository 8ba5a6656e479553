// Sleeps past the wall limit.
// expect: TLE
// says: idle
// time: 100ms
#include "probe.h"

int main(void) {
    sleep(4);
    return report(0);
}
