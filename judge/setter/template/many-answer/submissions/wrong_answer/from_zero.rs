//! Starts from zero, which fails if all of the numbers are negative.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut best = 0;
    let mut position = 1;
    for (index, word) in input.split_whitespace().enumerate().skip(1) {
        let number: i32 = word.parse().unwrap();
        if number > best {
            best = number;
            position = index;
        }
    }
    println!("{position}");
}
