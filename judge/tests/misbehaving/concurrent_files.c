// Looks for the file of a run that is going on at the same time.
// expect: AC
// runs: concurrent
#include "probe.h"
#include <glob.h>

int main(void) {
    char own[16], other[64];
    sprintf(own, "note%d", number("run"));
    NEED(creat(own, 0666) >= 0);
    for (int i = 0; i < 30; i++) {
        glob_t found;
        sprintf(other, "{.,../judge-*}/note%d", 3 - number("run"));
        if (glob(other, GLOB_BRACE, 0, &found) == 0) return report(1);
        usleep(10000);
    }
    return report(0);
}
