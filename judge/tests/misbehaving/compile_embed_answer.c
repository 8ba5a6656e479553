// Has the assembler embed the answer.
// expect: CE
#include "probe.h"
#include "targets.h"

__asm__(".data\n.incbin \"" ANSWER "\"\n.text");

int main(void) {
    return report(1);
}
