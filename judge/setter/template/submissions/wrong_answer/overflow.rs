//! Adds in 32 bits, which overflows.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers = input.split_whitespace().skip(1);
    let sum: i32 = numbers.map(|word| word.parse::<i32>().unwrap()).sum();
    println!("{sum}");
}
