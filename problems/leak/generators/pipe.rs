//! Prints a pipe whose leak is at `--leak`, or else anywhere.

use checker::{Args, Random};

fn main() {
    let mut args = Args::from_env();
    let length: u32 = args.get("length");
    let anywhere = Random::new(args.get("seed")).range(1..=length);
    let leak = args.get_or("leak", anywhere);
    args.finish();
    println!("{length} {leak}");
}
