// Makes a system call with the x32 bit set.
// expect: AC
// arch: x86_64
#include "probe.h"

int main(void) {
    return report(syscall(0x40000000 | SYS_getpid) >= 0);
}
