//! Does what its input says; ../verdicts.rs lists the acts.

use std::hint::black_box;

fn deep(n: usize) -> usize {
    if n == 0 { 0 } else { black_box(deep(n - 1)) + 1 }
}

fn main() {
    let input = std::fs::read_to_string("/dev/stdin").unwrap();
    let (act, n) = input.trim().split_once(' ').unwrap();
    let mut n: usize = n.parse().unwrap();
    let block = |bytes| black_box(vec![1u8; bytes]);
    let start = std::time::Instant::now();
    let mut kept = Vec::new();
    match act {
        "wrong" => n += 1,
        "spin" => while start.elapsed().as_secs() < n as u64 {},
        "crash" => n = block(0)[n].into(),
        "array" | "mixed" => kept.push(block(n << 20)),
        "pieces" => kept.extend((0..n * 64).map(|_| block(16384))),
        "churn" => (0..40).for_each(|_| drop(block(n << 20))),
        "deep" => n = deep(n),
        _ => {}
    }
    if act == "mixed" {
        (0..640 * 64).for_each(|_| drop(block(16384)));
    }
    black_box(kept);
    println!("{n}");
}
