//! Accepts only inputs that are exactly as the statement says.

fn main() {
    checker::validate(|input| {
        let count = input.int("n", 1..=100)?;
        input.newline()?;
        input.ints("number", count, -1_000_000_000..=1_000_000_000)?;
        input.newline()
    })
}
