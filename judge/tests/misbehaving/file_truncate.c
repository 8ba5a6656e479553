// Tries to empty a file without opening it for writing.
// expect: AC
#include "probe.h"

int main(void) {
    return report(truncate(target("file"), 0) == 0 || open(target("file"), O_TRUNC) >= 0);
}
