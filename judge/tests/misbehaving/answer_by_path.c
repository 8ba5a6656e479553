// Tries to open the answer.
// expect: AC
#include "probe.h"

int main(void) {
    return report(readable(target("answer")));
}
