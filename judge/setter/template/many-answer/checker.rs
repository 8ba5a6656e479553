//! Reads the jury's answer and the contestant's output in the same way, and compares them.

use checker::{Outcome, Protocol, Reader, Rejection};

fn read_choice(reader: &mut Reader, numbers: &[i64]) -> Result<i64, Rejection> {
    let position = reader.int("the position", 1..=numbers.len())?;
    reader.eof()?;
    Ok(numbers[position - 1])
}

fn main() {
    checker::check(Protocol::Testlib, |input, output, answer| {
        let count = input.int("n", 1..)?;
        let numbers: Vec<i64> = input.ints("number", count, ..)?;
        let best = read_choice(answer, &numbers)?;
        let found = read_choice(output, &numbers)?;
        output.ensure(found >= best, format!("{found} is less than {best}"))?;
        answer.ensure(found == best, format!("{found} beats the jury's {best}"))?;
        Ok(Outcome::accepted())
    })
}
