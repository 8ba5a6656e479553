//! Prints one input of random numbers.

use checker::{Args, Random};

fn main() {
    let mut args = Args::from_env();
    let count: usize = args.get("count");
    let mut random = Random::new(args.get("seed"));
    args.finish();

    let numbers: Vec<String> = (0..count)
        .map(|_| random.range(-1_000_000_000..=1_000_000_000).to_string())
        .collect();
    println!("{count}\n{}", numbers.join(" "));
}
