// Solves only the first subtask.

#include <iostream>

int main() {
    long long n, first, second = 0;
    std::cin >> n >> first;
    if (n > 1) std::cin >> second;
    std::cout << first + second << '\n';
}
