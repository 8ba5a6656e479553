// Leaves a tree that is deeper than any path.
// expect: AC
// expect landlock: MLE
#include "probe.h"

int main(void) {
    for (int i = 0; i < 2500; i++) NEED(mkdir("d", 0700) == 0 && chdir("d") == 0);
    return report(0);
}
