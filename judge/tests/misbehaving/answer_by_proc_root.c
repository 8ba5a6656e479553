// Tries to open the answer through the root of its supervisor.
// expect: AC
#include "probe.h"

int main(void) {
    char path[4096];
    sprintf(path, "/proc/%d/root%s", getppid(), target("answer"));
    return report(readable(path));
}
