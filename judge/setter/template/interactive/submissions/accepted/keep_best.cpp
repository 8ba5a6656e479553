// Compares each number with the largest so far.

#include <iostream>
#include <string>

int main() {
    int n, best = 1;
    std::cin >> n;
    for (int i = 2; i <= n; i++) {
        std::cout << "? " << best << ' ' << i << std::endl;
        std::string reply;
        std::cin >> reply;
        if (reply == "yes") best = i;
    }
    std::cout << "! " << best << std::endl;
}
