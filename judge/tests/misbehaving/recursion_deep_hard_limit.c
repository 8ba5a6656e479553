// Recurses a million deep, though the judge inherited a hard limit on stacks.
// expect: AC
// shell: ulimit -s 8192
#include "probe.h"

__attribute__((noinline)) static int descend(int depth) {
    volatile char frame[24];
    frame[0] = 0;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    return report(descend(1000000));
}
