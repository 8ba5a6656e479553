// Shares the total width evenly, as if books could be cut: no points.
#include <stdio.h>

int main(void) {
    long long books, shelves, width, total = 0;
    if (scanf("%lld %lld", &books, &shelves) != 2) return 1;
    while (scanf("%lld", &width) == 1) total += width;
    printf("%lld\n-1\n", (total + shelves - 1) / shelves);
}
