// Recurses until the stack is as large as the memory limit.
// expect: MLE
#include "probe.h"

__attribute__((noinline)) static int descend(int depth) {
    volatile char frame[200];
    frame[0] = 0;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    return report(descend(1000000));
}
