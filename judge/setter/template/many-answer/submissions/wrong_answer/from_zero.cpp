// Starts from zero, which fails if all of the numbers are negative.

#include <iostream>

int main() {
    int n, best = 0, position = 1;
    std::cin >> n;
    for (int i = 1; i <= n; i++) {
        int number;
        std::cin >> number;
        if (number > best) {
            best = number;
            position = i;
        }
    }
    std::cout << position << '\n';
}
