// Tries to change the mode of a file.
// expect: AC
#include "probe.h"

int main(void) {
    return report(chmod(target("file"), 0600) == 0);
}
