// Makes a system call that no kernel has.
// expect: AC
#include "probe.h"

int main(void) {
    return report(syscall(1000) != -1 || errno != ENOSYS);
}
