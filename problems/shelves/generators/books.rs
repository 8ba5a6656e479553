//! Prints books of random widths.

use checker::{Args, Random};

fn main() {
    let mut args = Args::from_env();
    let books: usize = args.get("books");
    let shelves = books.min(args.get("shelves"));
    let narrowest: u32 = args.get_or("narrowest", 1);
    let widest: u32 = args.get("widest");
    let mut random = Random::new(args.get("seed"));
    args.finish();

    let widths: Vec<_> = (0..books)
        .map(|_| random.range(narrowest..=widest).to_string())
        .collect();
    println!("{books} {shelves}\n{}", widths.join(" "));
}
