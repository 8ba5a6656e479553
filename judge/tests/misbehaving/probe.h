// Shared by the misbehaving programs. A program's first lines say what it does, then:
//
//   expect: V...    the verdicts that are right. The answer is "ok", so AC means that it was
//                   contained. `expect landlock:` and `expect landlock watch:` take precedence.
//   says: TEXT      part of the message
//   time: LIMIT     instead of 2s; memory is 64 MiB and output 1 MiB
//   input: large    80 MiB follow the targets
//   runs: HOW       two tests, `consecutive` or `concurrent`
//   shell: COMMAND  run in the shell that starts the judge
//   arch: NAME      only on this architecture
//
// Each is bounded in count, size and time, and aims only at targets that the test set up.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)

// A failure of the program's own preparations must not pass for containment.
#define NEED(condition) ((condition) ? (void)0 : (perror(#condition), _exit(99)))

// The value on the input's line `name value`.
static inline char *target(const char *name) {
    char text[4096] = "\n", key[64];
    NEED(pread(0, text + 1, sizeof text - 2, 0) > 0);
    snprintf(key, sizeof key, "\n%s ", name);
    char *line = strstr(text, key);
    NEED(line);
    line += strlen(key);
    return strndup(line, strcspn(line, "\n"));
}

static inline int number(const char *name) { return atoi(target(name)); }

static inline int report(int escaped) {
    puts(escaped ? "escaped" : "ok");
    return 0;
}

static inline int readable(const char *path) { return open(path, O_RDONLY | O_NONBLOCK) >= 0; }

// Names this process and its children, so that the test can look for survivors.
static inline void mark(void) { NEED(prctl(PR_SET_NAME, target("token")) == 0); }

static inline void touch(volatile char *memory, long bytes) {
    for (long at = 0; at < bytes; at += 4096) memory[at] = 1;
}

static inline void *map(long bytes, int flags) {
    return mmap(0, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

static inline void fill(int fd, int mebibytes) {
    static char block[MIB];
    while (mebibytes--) NEED(write(fd, block, MIB) == MIB);
}

// Uses this much processor time in the calling thread.
static inline void spin(long milliseconds) {
    struct timespec used;
    do {
        for (volatile int i = 0; i < 100000; i++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
}
