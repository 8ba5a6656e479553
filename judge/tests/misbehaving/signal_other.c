// Tries to kill a process of the same user.
// expect: AC
#include "probe.h"

int main(void) {
    return report(kill(number("process"), SIGKILL) == 0);
}
