//! Accepts only inputs that are exactly as the statement says.

fn main() {
    // Each test group gives its own bound in `validator_args`.
    let mut args = checker::Args::from_env();
    let max_n: usize = args.get_or("max-n", 100);
    args.finish();

    checker::validate(|input| {
        let count = input.int("n", 1..=max_n)?;
        input.newline()?;
        input.ints("number", count, -1_000_000_000..=1_000_000_000)?;
        input.newline()
    })
}
