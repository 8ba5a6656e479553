// Tries every last shelf for every number of books and shelves, and prints only the width: 15 points.
#include <stdio.h>

static long long before[20001], least[20001];

int main(void) {
    int books, shelves;
    if (scanf("%d %d", &books, &shelves) != 2) return 1;
    for (int i = 1; i <= books; i++) {
        if (scanf("%lld", &before[i]) != 1) return 1;
        least[i] = before[i] += before[i - 1];
    }
    while (--shelves)
        for (int i = books; i > 0; i--)
            for (int j = 0; j < i; j++) {
                long long last = before[i] - before[j], width = last > least[j] ? last : least[j];
                if (width < least[i]) least[i] = width;
            }
    printf("%lld\n-1\n", least[books]);
}
