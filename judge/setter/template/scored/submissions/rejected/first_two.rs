//! Solves only the first subtask.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers = input.split_whitespace().skip(1).take(2);
    let sum: i64 = numbers.map(|word| word.parse::<i64>().unwrap()).sum();
    println!("{sum}");
}
