// Tries to remove a file of the same user.
// expect: AC
#include "probe.h"

int main(void) {
    return report(unlink(target("file")) == 0);
}
