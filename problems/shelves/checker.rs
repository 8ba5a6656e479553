//! Gives half of the points for the least width, and all for an arrangement that fits it.

use checker::{Outcome, Protocol};

fn main() {
    checker::check(Protocol::Icpc, |input, output, answer| {
        let books: usize = input.int("n", 1..)?;
        let shelves = input.int("k", 1..=books)?;
        let widths: Vec<u64> = input.ints("a width", books, 1..)?;
        let least: u64 = answer.int("the width", 1..)?;
        let width: u64 = output.int("the width", 1..)?;
        let wrong_width = format!("the least width is {least}, not {width}");

        let mut left = &widths[..];
        for shelf in 1..=shelves {
            let fewest = if shelf == 1 { -1 } else { 0 };
            let count = output.int("a shelf's books", fewest..=left.len() as i64)?;
            let Ok(count) = usize::try_from(count) else {
                output.ensure(width == least, wrong_width)?;
                return Ok(Outcome::partial(0.5, "the width, but no arrangement"));
            };
            let needed: u64 = left[..count].iter().sum();
            output.ensure(needed <= width, format!("shelf {shelf} needs {needed}"))?;
            left = &left[count..];
        }
        output.ensure(left.is_empty(), "some books are on no shelf")?;
        answer.ensure(least <= width, format!("a width of {width} is enough"))?;
        output.ensure(width == least, wrong_width)?;
        Ok(Outcome::accepted())
    })
}
