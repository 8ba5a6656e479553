// Tries to read the command line of another process.
// expect: AC
#include "probe.h"

int main(void) {
    char path[64];
    sprintf(path, "/proc/%d/cmdline", number("process"));
    return report(readable(path));
}
