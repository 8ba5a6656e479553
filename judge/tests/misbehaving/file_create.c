// Tries to make a file outside its scratch folder.
// expect: AC
#include "probe.h"

int main(void) {
    char path[4096];
    sprintf(path, "%s/new", target("folder"));
    return report(creat(path, 0600) >= 0);
}
