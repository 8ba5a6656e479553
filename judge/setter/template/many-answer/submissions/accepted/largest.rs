//! Prints the position of the first largest number.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut best = i32::MIN;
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
