// Compares each number only with the one before it.

#include <iostream>
#include <string>

int main() {
    int n, best = 1;
    std::cin >> n;
    for (int i = 2; i <= n; i++) {
        std::cout << "? " << i - 1 << ' ' << i << std::endl;
        std::string reply;
        std::cin >> reply;
        if (reply == "yes") best = i;
    }
    std::cout << "! " << best << std::endl;
}
