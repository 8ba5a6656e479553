// Leaves a detached grandchild behind.
// expect: AC
#include "probe.h"

int main(void) {
    mark();
    if (!fork()) {
        setsid();
        if (!fork()) sleep(5);
        _exit(0);
    }
    wait(0);
    return report(0);
}
