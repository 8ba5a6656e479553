//! Compares each number with the largest so far.

fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let count: usize = lines.next().unwrap().parse().unwrap();
    let mut best = 1;
    for next in 2..=count {
        println!("? {best} {next}");
        if lines.next().unwrap() == "yes" {
            best = next;
        }
    }
    println!("! {best}");
}
