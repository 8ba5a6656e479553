/* Does what its input says; ../verdicts.rs lists the acts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *volatile kept;

static void fill(long bytes) {
    volatile char *block = malloc(bytes);
    for (long i = 0; i < bytes && i < 1L << 30; i += 4096) block[i] = 1;
    kept = (void *)block;
}

static long deep(long n) {
    volatile long one = 1;
    return n ? deep(n - 1) + one : 0;
}

int main(void) {
    char act[16];
    long n;
    if (fscanf(fopen("/dev/stdin", "r"), "%15s %ld", act, &n) != 2) return 1;
#define IS(name) (strcmp(act, name) == 0)
    if (IS("wrong")) n++;
    if (IS("spin")) while (clock() < n * CLOCKS_PER_SEC) {}
    if (IS("crash")) *(volatile int *)kept = 1;
    if (IS("array") || IS("mixed")) fill(n << 20);
    if (IS("pieces")) for (long i = 0; i < n * 64; i++) fill(16384);
    if (IS("mixed")) for (long i = 0; i < 640 * 64; i++) fill(16384), free(kept);
    if (IS("churn")) for (int i = 0; i < 40; i++) fill(n << 20), free(kept);
    if (IS("deep")) n = deep(n);
    printf("%ld\n", n);
}
