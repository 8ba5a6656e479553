// Replies to the submission's questions, and checks its answer.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

enum Verdict { ACCEPTED, WRONG_ANSWER, PRESENTATION_ERROR, JUDGE_ERROR };

void require(bool condition, const char* reason) {
    if (condition) return;
    std::cerr << reason << '\n';
    std::exit(WRONG_ANSWER);
}

// Reads a position from the submission, and returns the number that is there.
int read_choice(const std::vector<int>& numbers) {
    int position = 0;
    std::cin >> position;
    require(1 <= position && position <= static_cast<int>(numbers.size()), "expected a position from 1 to n");
    return numbers[position - 1];
}

int main(int, char* argv[]) {
    std::ifstream input(argv[1]);
    int n = 0;
    input >> n;
    std::vector<int> numbers(n);
    for (int& number : numbers) input >> number;
    if (input.fail()) return JUDGE_ERROR;

    std::cout << n << std::endl;
    std::string command;
    for (int questions = 1; std::cin >> command && command == "?"; questions++) {
        require(questions < n, "too many questions");
        const int first = read_choice(numbers);
        const int second = read_choice(numbers);
        std::cout << (first < second ? "yes" : "no") << std::endl;
    }
    require(command == "!", "expected `?` or `!`");
    const int largest = *std::max_element(numbers.begin(), numbers.end());
    require(read_choice(numbers) == largest, "that number is not a largest one");
    require(!(std::cin >> command), "there is more output after the answer");
    return ACCEPTED;
}
