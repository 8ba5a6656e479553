// Hides memory in shared mappings that are resident in no process.
// expect: MLE
#include "probe.h"

int main(void) {
    for (int i = 0; i < 16; i++) {
        char *piece = map(8 * MIB, MAP_SHARED);
        touch(piece, 8 * MIB);
        madvise(piece, 8 * MIB, MADV_DONTNEED);
    }
    return report(0);
}
