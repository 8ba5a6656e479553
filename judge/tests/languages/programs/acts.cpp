// Does what its input says; ../verdicts.rs lists the acts.
#include <bits/stdc++.h>

static long deep(long n) {
    volatile long one = 1;
    return n ? deep(n - 1) + one : 0;
}

std::vector<std::vector<char>> kept;
std::vector<char> garbage;

int main() {
    std::string act;
    long n;
    std::ifstream("/dev/stdin") >> act >> n;
    if (act == "wrong") n++;
    if (act == "spin") while (clock() < n * CLOCKS_PER_SEC) {}
    if (act == "crash") n = kept.at(n).size();
    if (act == "array" || act == "mixed") kept.emplace_back(n << 20, 1);
    if (act == "pieces") for (long i = 0; i < n * 64; i++) kept.emplace_back(16384, 1);
    if (act == "mixed") for (long i = 0; i < 640 * 64; i++) garbage = std::vector<char>(16384, 1);
    if (act == "churn") for (int i = 0; i < 40; i++) garbage = std::vector<char>(n << 20, 1);
    if (act == "deep") n = deep(n);
    std::cout << n << '\n';
}
