// Spreads its memory over processes that are each below the limit.
// expect: MLE
#include "probe.h"

int main(void) {
    for (int i = 0; i < 4; i++)
        if (!fork()) {
            touch(malloc(30 * MIB), 30 * MIB);
            _exit(sleep(2));
        }
    while (wait(0) > 0) {}
    return report(0);
}
