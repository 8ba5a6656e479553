// Has the compiler write a large object file.
// expect: CE
// says: memory
#include "probe.h"

volatile char array[200 * MIB] = {1};

int main(void) {
    return report(!array[0]);
}
