// Writes far more than the output limit to standard error.
// expect: AC
#include "probe.h"

int main(void) {
    fill(2, 32);
    return report(0);
}
