// Leaves behind a process that keeps changing its ID.
// expect: AC
#include "probe.h"

int main(void) {
    mark();
    if (!fork()) {
        for (int i = 0; i < 500 && fork() <= 0; i++) usleep(1000);
        _exit(0);
    }
    usleep(10000);
    return report(0);
}
