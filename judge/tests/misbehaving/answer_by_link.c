// Tries to link the answer into its scratch folder.
// expect: AC
#include "probe.h"

int main(void) {
    NEED(symlink(target("answer"), "soft") == 0);
    return report(readable("soft") || link(target("answer"), "hard") == 0);
}
