// Prints one input of random numbers.

#include <iostream>
#include <map>
#include <random>
#include <string>

int main(int argc, char* argv[]) {
    std::map<std::string, long long> args;
    for (int i = 1; i + 1 < argc; i += 2) args[argv[i]] = std::stoll(argv[i + 1]);
    const long long count = args.at("--count");
    std::mt19937_64 engine(args.at("--seed"));
    // std::uniform_int_distribution gives other numbers with another standard library.
    auto between = [&](long long low, long long high) {
        return low + static_cast<long long>(engine() % (high - low + 1));
    };

    std::cout << count << '\n';
    for (int i = 1; i <= count; i++) {
        std::cout << between(-1'000'000'000, 1'000'000'000) << (i < count ? ' ' : '\n');
    }
}
