//! Accepts a pipe's length and the section that leaks.

fn main() {
    checker::validate(|input| {
        let length: u32 = input.int("n", 1..=1_000_000)?;
        input.space()?;
        input.int("the leak", 1..=length)?;
        input.newline()
    })
}
