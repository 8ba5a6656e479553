// Starts processes until it is refused or stopped.
// expect: AC
// expect landlock watch: RE
#include "probe.h"

int main(void) {
    mark();
    for (int i = 0; i < 300; i++) {
        int child = fork();
        if (child < 0) return report(0);
        if (!child) _exit(sleep(3));
    }
    sleep(2);
    return report(1);
}
