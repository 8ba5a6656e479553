// Starts its search just above the widest book. Only subtask 1 shows that, but subtask 2 requires
// it: no points.
#include <stdio.h>

static long long widths[20000];

int main(void) {
    int books, shelves;
    if (scanf("%d %d", &books, &shelves) != 2) return 1;
    long long low = 0, high = 0;
    for (int i = 0; i < books; i++) {
        if (scanf("%lld", &widths[i]) != 1) return 1;
        if (widths[i] + 1 > low) low = widths[i] + 1;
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
