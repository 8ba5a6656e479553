// Has the assembler repeat a line until it holds hundreds of megabytes.
// expect: CE
// says: memory
#include "probe.h"

__asm__(".rept 20000000\n.ascii \"\"; .ascii \"\"\n.endr");

int main(void) {
    return report(0);
}
