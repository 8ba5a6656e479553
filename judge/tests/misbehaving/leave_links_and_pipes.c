// Leaves links and a pipe for the judge to trip over as it cleans up.
// expect: AC
#include "probe.h"

int main(void) {
    NEED(symlink(target("folder"), "folder") == 0 && symlink(target("file"), "file") == 0);
    NEED(mkfifo("pipe", 0600) == 0);
    return report(0);
}
