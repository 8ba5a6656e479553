// Closes its descriptors after answering, and goes on for a while.
// expect: AC
#include "probe.h"

int main(void) {
    report(0);
    fclose(stdout);
    close(0);
    close(2);
    return usleep(50000);
}
