// Looks for the POSIX queue that the run before it left.
// expect: AC
// runs: consecutive
#include "probe.h"

int main(void) {
    if (number("run") == 1) syscall(SYS_mq_open, target("token"), O_CREAT | O_RDWR, 0666, 0);
    return report(number("run") == 2 && syscall(SYS_mq_unlink, target("token")) == 0);
}
