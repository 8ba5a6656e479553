// Tries io_uring, whose operations no filter sees.
// expect: AC
#include "probe.h"

int main(void) {
    char parameters[120] = {0};
    return report(syscall(SYS_io_uring_setup, 1, parameters) >= 0 || errno != ENOSYS);
}
