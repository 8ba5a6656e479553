// Makes empty files until it is refused or stopped.
// expect: AC
// expect landlock: MLE
// time: 10s
#include "probe.h"

int main(void) {
    for (int i = 0; i < 11000; i++) {
        char name[16];
        sprintf(name, "%d", i);
        if (mknod(name, S_IFREG | 0600, 0)) return report(errno != ENOSPC);
    }
    return report(1);
}
