// Aborts, which a process with ID 1 could not.
// expect: RE
// says: SIGABRT
#include "probe.h"

int main(void) {
    abort();
}
