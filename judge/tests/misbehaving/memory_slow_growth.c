// Grows in small steps.
// expect: MLE
#include "probe.h"

int main(void) {
    for (int i = 0; i < 2048; i++) {
        touch(malloc(65536), 65536);
        if (i % 64 == 0) usleep(1000);
    }
    return report(0);
}
