// Counts the processes that it can see while another run is going on.
// expect: AC
// runs: concurrent
#include "probe.h"
#include <glob.h>

int main(void) {
    usleep(100000);
    glob_t found;
    int others = glob("/proc/[0-9]*", 0, 0, &found) == 0 && found.gl_pathc > 2;
    usleep(100000);
    return report(others);
}
