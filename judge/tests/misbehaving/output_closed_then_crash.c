// Answers and closes its output, then crashes.
// expect: RE
// says: SIGABRT
#include "probe.h"

int main(void) {
    report(0);
    fclose(stdout);
    usleep(50000);
    abort();
}
