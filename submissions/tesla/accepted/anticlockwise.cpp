// Turns the ring of rows 2 and 3 anticlockwise, and parks each car when it faces its spot.

#include <algorithm>
#include <iostream>
#include <utility>
#include <vector>

namespace {

// Rows and columns count from 0.
struct Place {
    int row = 0;
    int column = 0;
};

}  // namespace

int main() {
    int columns, waiting;
    std::cin >> columns >> waiting;
    std::vector<std::vector<int>> lot(4, std::vector<int>(columns));
    for (auto &row : lot) {
        for (int &cell : row) std::cin >> cell;
    }

    std::vector<Place> ring;
    for (int column = 0; column < columns; column++) ring.push_back({2, column});
    for (int column = columns - 1; column >= 0; column--) ring.push_back({1, column});

    std::vector<std::pair<int, Place>> moves;
    const auto at = [&](Place place) -> int & { return lot[place.row][place.column]; };
    const auto drive = [&](Place from, Place to) {
        at(to) = std::exchange(at(from), 0);
        moves.emplace_back(at(to), to);
    };

    while (waiting > 0) {
        for (const Place place : ring) {
            const Place spot{place.row == 1 ? 0 : 3, place.column};
            if (at(place) != 0 && at(place) == at(spot)) {
                drive(place, spot);
                waiting--;
            }
        }
        const auto hole =
            std::find_if(ring.begin(), ring.end(), [&](Place p) { return at(p) == 0; });
        if (hole == ring.end()) {
            std::cout << "-1\n";
            return 0;
        }
        // With the hole last in the ring, each car finds the cell after it empty.
        std::rotate(ring.begin(), hole + 1, ring.end());
        for (int from = 2 * columns - 2; from >= 0; from--) {
            if (at(ring[from]) != 0) drive(ring[from], ring[from + 1]);
        }
    }

    std::cout << moves.size() << '\n';
    for (const auto &move : moves) {
        const Place to = move.second;
        std::cout << move.first << ' ' << to.row + 1 << ' ' << to.column + 1 << '\n';
    }
}
