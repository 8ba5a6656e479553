// Spreads its work over threads that are each below the limit.
// expect: TLE
// says: CPU time
// time: 200ms
#include "probe.h"
#include <pthread.h>

static void *work(void *unused) {
    spin(100);
    return unused;
}

int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) NEED(!pthread_create(&threads[i], 0, work, 0));
    for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    return report(0);
}
