// Hides data in scratch files that are open but have no name.
// expect: MLE
#include "probe.h"

int main(void) {
    for (int i = 0; i < 8; i++) {
        int fd = open("file", O_CREAT | O_WRONLY, 0600);
        unlink("file");
        fill(fd, 12);
    }
    sleep(1);
    return report(0);
}
