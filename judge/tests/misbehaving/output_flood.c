// Writes far more than the output limit.
// expect: OLE
#include "probe.h"

int main(void) {
    fill(1, 32);
    return 0;
}
