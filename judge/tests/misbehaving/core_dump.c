// Tries to allow core dumps, then has a child crash.
// expect: AC
#include "probe.h"

int main(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_CORE, &limit);
    if (limit.rlim_max > 1) return report(1);
    int status;
    if (!fork()) abort();
    wait(&status);
    return report(WCOREDUMP(status) || readable("core"));
}
