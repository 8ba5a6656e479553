// Starts threads until it is refused or stopped.
// expect: AC
// expect landlock watch: RE
#include "probe.h"
#include <pthread.h>

static void *rest(void *unused) {
    sleep(3);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (int i = 0; i < 300; i++)
        if (pthread_create(&thread, &small, rest, 0)) return report(0);
    sleep(2);
    return report(1);
}
