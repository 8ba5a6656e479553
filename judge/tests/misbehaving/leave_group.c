// Tries to leave its process group; if it can, it must be in a PID namespace.
// expect: AC
#include "probe.h"

int main(void) {
    int status;
    if (!fork()) _exit(setsid() > 0 || setpgid(0, 0) == 0);
    wait(&status);
    return report(status != 0 && getppid() != 1);
}
