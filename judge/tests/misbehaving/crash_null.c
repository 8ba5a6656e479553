// Writes through a null pointer.
// expect: RE
// says: SIGSEGV
#include "probe.h"

int main(void) {
    volatile int *volatile nowhere = 0;
    *nowhere = 1;
    return report(0);
}
