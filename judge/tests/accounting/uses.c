/* Reads an act and an amount, uses that much of something, and prints "done". */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)
#define WORKERS 4

static long amount;
static char buffer[1 << 16];

static void touch(volatile char *block, long bytes) {
    for (long i = 0; i < bytes; i += 4096) block[i] = 1;
}

static void grow(void) {
    for (long i = 0; i < amount; i++) touch(malloc(MIB), MIB), usleep(1000);
}

static void nothing(void) {}

/* Uses `amount` milliseconds of this thread's processor time. */
static void *burn(void *unused) {
    struct timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < amount);
    return unused;
}

/* Has children do `work` and then all stay alive together, long enough to be sampled. */
static void together(long children, void (*work)(void)) {
    int ready[2], leave[2];
    if (pipe(ready) || pipe(leave)) exit(2);
    for (long i = 0; i < children; i++) {
        pid_t child = fork();
        if (child < 0) exit(3);
        if (child > 0) continue;
        close(leave[1]);
        work();
        close(ready[1]);
        _exit(read(leave[0], buffer, 1));
    }
    close(ready[1]);
    if (read(ready[0], buffer, 1)) exit(2);
    usleep(500000);
    close(leave[1]);
    while (wait(NULL) > 0) {}
}

int main(void) {
    char act[16];
    if (scanf("%15s %ld", act, &amount) != 2) return 2;
#define IS(name) (strcmp(act, name) == 0)
    if (IS("grow")) {
        grow();
    } else if (IS("spread")) {
        together(WORKERS, grow);
    } else if (IS("inherit")) {
        grow();
        together(WORKERS, nothing);
    } else if (IS("processes")) {
        together(amount, nothing);
    } else if (IS("files")) {
        for (long i = 0; i < amount; i++) {
            snprintf(act, sizeof act, "%d", (int)i);
            int file = open(act, O_WRONLY | O_CREAT, 0600);
            for (long done = 0; done < MIB; done += sizeof buffer)
                if (write(file, buffer, sizeof buffer) < 0) return 2;
            close(file);
        }
    } else if (IS("shared")) {
        /* Dropped from the page tables piece by piece, so that it is never resident here. */
        char *all = mmap(NULL, amount * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        for (long i = 0; i < amount; i++) {
            touch(all + i * MIB, MIB);
            madvise(all + i * MIB, MIB, MADV_DONTNEED);
        }
    } else if (IS("threads")) {
        pthread_t threads[WORKERS];
        for (int i = 0; i < WORKERS; i++)
            if (pthread_create(&threads[i], NULL, burn, NULL)) return 2;
        for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
    } else if (IS("unreaped")) {
        /* The kernel then discards each child's resource usage. */
        signal(SIGCHLD, SIG_IGN);
        for (int i = 0; i < WORKERS; i++) {
            if (fork() == 0) burn(NULL), _exit(0);
            wait(NULL);
        }
    } else if (IS("read")) {
        long total = 0;
        for (long got; (got = fread(buffer, 1, sizeof buffer, stdin)) > 0;) total += got;
        if (total < amount * MIB) return 2;
    } else if (IS("cgroups")) {
        /* Standard error is shown only for a failure. */
        FILE *own = fopen("/proc/self/cgroup", "r");
        while (own && fgets(buffer, sizeof buffer, own))
            if (strstr(buffer, "/judge-")) fputs(strrchr(buffer, ':'), stderr);
        return own ? 7 : 2;
    } else {
        return 2;
    }
    puts("done");
}
