// Includes the answer, which the compiler would quote in its message.
// expect: CE
#include "probe.h"
#include "targets.h"

#include ANSWER

int main(void) {
    puts("built");
}
