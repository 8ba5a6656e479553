//! Takes the sample for its input, and looks for a second number that it is never sent.

fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    let numbers: Vec<&str> = line.split_whitespace().collect();
    println!("! {}", numbers[1]);
}
