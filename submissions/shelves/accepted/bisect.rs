//! Filling each shelf in turn shows whether a width is enough, so the least is found by bisection.

fn arrange(books: &[u64], width: u64) -> Vec<usize> {
    let (mut counts, mut used) = (vec![0], 0);
    for &book in books {
        if used + book > width {
            counts.push(0);
            used = 0;
        }
        *counts.last_mut().unwrap() += 1;
        used += book;
    }
    counts
}

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<u64> = text
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    let (shelves, books) = (numbers[1] as usize, &numbers[2..]);
    let (mut low, mut high) = (*books.iter().max().unwrap(), books.iter().sum::<u64>());
    while low < high {
        let middle = (low + high) / 2;
        if arrange(books, middle).len() <= shelves {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    let mut counts = arrange(books, low);
    counts.resize(shelves, 0);
    let counts: Vec<_> = counts.iter().map(usize::to_string).collect();
    println!("{low}\n{}", counts.join(" "));
}
