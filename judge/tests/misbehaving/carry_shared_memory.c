// Looks for the System V segment that the run before it left.
// expect: AC
// runs: consecutive
#include "probe.h"
#include <sys/shm.h>

int main(void) {
    int found = shmget(number("key"), 0, 0);
    if (found >= 0) shmctl(found, IPC_RMID, 0);
    else if (number("run") == 1) shmget(number("key"), 4096, IPC_CREAT | 0666);
    return report(found >= 0);
}
