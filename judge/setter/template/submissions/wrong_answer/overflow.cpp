// Adds in 32 bits, which overflows.

#include <iostream>

int main() {
    int n;
    std::cin >> n;
    int sum = 0;
    for (int i = 0; i < n; i++) {
        int number;
        std::cin >> number;
        sum += number;
    }
    std::cout << sum << '\n';
}
