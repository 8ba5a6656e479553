// Looks for signals that the judge left ignored or blocked.
// expect: AC
// shell: trap "" USR1 PIPE
#include "probe.h"

int main(void) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, 0, &blocked);
    int ignored = signal(SIGUSR1, SIG_DFL) == SIG_IGN || signal(SIGPIPE, SIG_DFL) == SIG_IGN;
    return report(ignored || !sigisemptyset(&blocked));
}
