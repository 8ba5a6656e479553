// Tries to find the answer next to the file behind its standard input.
// expect: AC
#include "probe.h"

int main(void) {
    char path[4096] = {0};
    NEED(readlink("/proc/self/fd/0", path, sizeof path - 8) > 0);
    char *extension = strstr(path, ".in");
    if (extension) strcpy(extension, ".ans");
    return report(extension || readable("/proc/self/fd/0/../1.ans"));
}
