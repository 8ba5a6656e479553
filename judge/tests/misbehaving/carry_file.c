// Looks for the file that the run before it left.
// expect: AC
// runs: consecutive
#include "probe.h"

int main(void) {
    int found = readable("note");
    NEED(creat("note", 0666) >= 0);
    return report(found);
}
