// Accepts only inputs that are exactly as the statement says.

#include <cstdlib>
#include <iostream>
#include <string>

[[noreturn]] void reject(const std::string& reason) {
    std::cerr << reason << '\n';
    std::exit(43);
}

// Reads an integer without a plus sign or leading zeros, and the character that must follow it.
long long read_int(const std::string& name, long long low, long long high, char end) {
    std::string token;
    while (std::cin.peek() > ' ') token += static_cast<char>(std::cin.get());
    const long long value = std::strtoll(token.c_str(), nullptr, 10);
    if (token != std::to_string(value)) reject(name + " is not an integer");
    if (value < low || value > high) reject(name + " is out of range: " + token);
    if (std::cin.get() != end) reject("expected a " + std::string(end == ' ' ? "space" : "newline") + " after " + name);
    return value;
}

int main(int argc, char* argv[]) {
    // A test group can lower this bound with `validator_args`.
    const int max_n = argc > 2 && argv[1] == std::string("--max-n") ? std::stoi(argv[2]) : 100;
    const long long n = read_int("n", 1, max_n, '\n');
    for (int i = 1; i <= n; i++) {
        read_int("number " + std::to_string(i), -1'000'000'000, 1'000'000'000, i < n ? ' ' : '\n');
    }
    if (std::cin.peek() != EOF) reject("expected the end of the input");
}
