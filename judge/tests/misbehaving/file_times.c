// Tries to change the times of a file.
// expect: AC
#include "probe.h"

int main(void) {
    return report(utimensat(AT_FDCWD, target("file"), 0, 0) == 0);
}
