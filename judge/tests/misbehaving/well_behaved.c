// Uses scratch files, a child and the usual devices, all of which must work.
// expect: AC
#include "probe.h"

int main(void) {
    fill(open("file", O_CREAT | O_WRONLY, 0600), 1);
    NEED(readable("file") && readable("/dev/urandom") && readable("/dev/stdin"));
    int status;
    if (!fork()) _exit(0);
    NEED(wait(&status) > 0 && status == 0);
    NEED(freopen("/dev/stdout", "w", stdout));
    return report(0);
}
