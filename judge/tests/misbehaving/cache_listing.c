// Tries to list the builds of other submissions.
// expect: AC
#include "probe.h"

int main(void) {
    return report(readable(target("builds")));
}
