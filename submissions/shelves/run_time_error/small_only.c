// Insists on the limit of subtask 1, and prints only the width: 15 points.
#include <assert.h>
#include <stdio.h>

static long long widths[20000];

int main(void) {
    int books, shelves;
    if (scanf("%d %d", &books, &shelves) != 2) return 1;
    assert(books <= 100);
    long long low = 0, high = 0;
    for (int i = 0; i < books; i++) {
        if (scanf("%lld", &widths[i]) != 1) return 1;
        if (widths[i] > low) low = widths[i];
        high += widths[i];
    }
    while (low < high) {
        long long middle = (low + high) / 2, used = 0;
        int needed = 1;
        for (int i = 0; i < books; i++)
            if ((used += widths[i]) > middle) needed++, used = widths[i];
        if (needed <= shelves) high = middle;
        else low = middle + 1;
    }
    printf("%lld\n-1\n", low);
}
