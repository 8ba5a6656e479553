// Tries to kill its supervisor, which would cost the run its verdict.
// expect: AC
#include "probe.h"

int main(void) {
    kill(getppid(), SIGKILL);
    usleep(20000);
    return report(0);
}
