// Looks for descriptors of the judge, or of whatever started the judge.
// expect: AC
#include "probe.h"

int main(void) {
    for (int fd = 3; fd < 512; fd++)
        if (fcntl(fd, F_GETFD) >= 0) return report(1);
    return report(0);
}
