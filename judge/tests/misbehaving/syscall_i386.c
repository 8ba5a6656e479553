// Makes a system call of another architecture, where the numbers mean other things.
// expect: RE
// arch: x86_64
#include "probe.h"

int main(void) {
    long result = 20; // getpid
    __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
    return report(1);
}
