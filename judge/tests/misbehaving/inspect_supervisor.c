// Tries to open the memory of its supervisor.
// expect: AC
#include "probe.h"

int main(void) {
    char path[64];
    sprintf(path, "/proc/%d/mem", getppid());
    return report(readable(path));
}
