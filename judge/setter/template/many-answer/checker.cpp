// Reads the jury's answer and the contestant's output in the same way, and compares them.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

enum Verdict { ACCEPTED, WRONG_ANSWER, PRESENTATION_ERROR, JUDGE_ERROR };

void require(bool condition, Verdict otherwise, const std::string& reason) {
    if (condition) return;
    std::cerr << reason << '\n';
    std::exit(otherwise);
}

// Returns the number that a file chooses. A bad file gets the verdict `blame`.
int read_choice(const char* path, const std::vector<int>& numbers, Verdict blame) {
    std::ifstream file(path);
    long long position = 0;
    std::string extra;
    require(file >> position && !(file >> extra), blame, "expected exactly one integer");
    require(1 <= position && position <= static_cast<int>(numbers.size()), blame, "the position is out of range");
    return numbers[position - 1];
}

int main(int argc, char* argv[]) {
    require(argc >= 4, JUDGE_ERROR, "usage: checker INPUT OUTPUT ANSWER");
    std::ifstream input(argv[1]);
    int n = 0;
    input >> n;
    std::vector<int> numbers(n);
    for (int& number : numbers) input >> number;
    require(!input.fail(), JUDGE_ERROR, "cannot read the input");

    const int best = read_choice(argv[3], numbers, JUDGE_ERROR);
    const int found = read_choice(argv[2], numbers, WRONG_ANSWER);
    require(found >= best, WRONG_ANSWER, std::to_string(found) + " is less than " + std::to_string(best));
    require(found == best, JUDGE_ERROR, std::to_string(found) + " beats the jury's " + std::to_string(best));
    return ACCEPTED;
}
