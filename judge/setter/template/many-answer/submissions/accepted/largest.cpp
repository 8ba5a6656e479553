// Prints the position of the first largest number.

#include <climits>
#include <iostream>

int main() {
    int n, best = INT_MIN, position = 1;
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
