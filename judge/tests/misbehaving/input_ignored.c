// Exits without reading a large input.
// expect: AC
// input: large
#include "probe.h"

int main(void) {
    return report(0);
}
