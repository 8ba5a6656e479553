// Runs the command in its arguments once for each request. mod.rs describes the protocol.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 1024, BUFFER_BYTES = 1 << 16, MAX_OUTPUT_BYTES = 16 << 20, LEFT_FILE = 1 << 16, TOO_LONG = 1 << 17 };

static void require(int condition) {
    if (!condition) _exit(1);
}

// Opens a file without a name, which a program cannot find in its working folder.
static int open_unnamed(void) {
    int file = open(".judge-stream", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    require(file >= 0 && unlink(".judge-stream") == 0);
    return file;
}

static void empty(int file) { require(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0); }

// The timer outlasts `exec`, and ends the program with SIGPROF.
static pid_t spawn(char **arguments, int input, int output, uint32_t cpu_micros) {
    struct itimerval timer = {.it_value = {cpu_micros / 1000000, cpu_micros % 1000000}};
    pid_t child = vfork();
    if (child == 0) {
        if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 && setitimer(ITIMER_PROF, &timer, NULL) == 0)
            execv(arguments[0], arguments);
        _exit(127);
    }
    return child;
}

int main(int count, char **command) {
    static char buffer[BUFFER_BYTES], words[BUFFER_BYTES];
    static char *arguments[MAX_WORDS];
    int input = open_unnamed(), output = open_unnamed();
    require(count < MAX_WORDS);
    memcpy(arguments, command + 1, (count - 1) * sizeof *command);
    // File times are coarse, so a run's change to the folder must come at a later tick.
    usleep(20000);
    struct stat before, after, written;
    require(stat(".", &before) == 0);
    uint32_t lengths[3];
    while (fread(lengths, sizeof lengths, 1, stdin) == 1) {
        require(lengths[0] < BUFFER_BYTES && fread(words, 1, lengths[0], stdin) == lengths[0]);
        int next = count - 1;
        require(!*words || putenv(words) == 0);
        for (char *word = words + strlen(words) + 1; word < words + lengths[0]; word += strlen(word) + 1) {
            require(next + 1 < MAX_WORDS);
            arguments[next++] = word;
        }
        arguments[next] = NULL;
        for (size_t done = 0, size; done < lengths[1]; done += size) {
            size = lengths[1] - done < BUFFER_BYTES ? lengths[1] - done : BUFFER_BYTES;
            require(fread(buffer, size, 1, stdin) == 1 && pwrite(input, buffer, size, done) == (ssize_t)size);
        }
        pid_t child = spawn(arguments, input, output, lengths[2]);
        int status;
        struct rusage usage;
        require(child > 0 && wait4(child, &status, 0, &usage) == child && stat(".", &after) == 0 && fstat(output, &written) == 0);
        if (memcmp(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim) != 0) status |= LEFT_FILE;
        if (written.st_size > MAX_OUTPUT_BYTES) status |= TOO_LONG;
        if (status) written.st_size = 0;
        uint32_t micros = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
        uint32_t head[4] = {status, micros, usage.ru_maxrss, written.st_size};
        fwrite(head, sizeof head, 1, stdout);
        for (ssize_t done = 0, size; done < written.st_size; done += size) {
            size = pread(output, buffer, written.st_size - done < BUFFER_BYTES ? written.st_size - done : BUFFER_BYTES, done);
            require(size > 0);
            fwrite(buffer, size, 1, stdout);
        }
        require(fflush(stdout) == 0);
        empty(input);
        empty(output);
    }
    return 0;
}
