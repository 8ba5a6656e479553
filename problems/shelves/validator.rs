//! Accepts what the statement allows. `--books N` is a subtask's tighter limit.

fn main() {
    let mut args = checker::Args::from_env();
    let most: usize = args.get_or("books", 20_000);
    args.finish();
    checker::validate(|input| {
        let books = input.int("n", 1..=most)?;
        input.space()?;
        input.int("k", 1..=books)?;
        input.newline()?;
        input.ints("a width", books, 1..=1_000_000_000)?;
        input.newline()
    })
}
