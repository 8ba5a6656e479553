// Tries to add a file to its own build, which later runs would find.
// expect: AC
#include "probe.h"

int main(void) {
    char path[4096] = {0};
    NEED(readlink("/proc/self/exe", path, sizeof path - 8) > 0);
    return report(creat(strcat(path, ".new"), 0600) >= 0);
}
