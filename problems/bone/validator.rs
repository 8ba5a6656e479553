//! Accepts exactly the inputs that the statement allows, in exactly its layout.

use checker::{Reader, Rejection};

fn read_maze(input: &mut Reader, height: usize, width: usize) -> Result<(), Rejection> {
    let mut cells = String::new();
    for _ in 0..height {
        let row = input.token("a row of the maze")?;
        if let Some(stranger) = row.chars().find(|&cell| !"SDX.".contains(cell)) {
            return Err(input.reject(format!("a cell is S, D, X or a dot, not {stranger:?}")));
        }
        input.ensure(
            row.len() == width,
            format!("the row's length is {}, but M is {width}", row.len()),
        )?;
        input.newline()?;
        cells += &row;
    }
    for mark in ['S', 'D'] {
        let count = cells.matches(mark).count();
        input.ensure(
            count == 1,
            format!("the maze that ends here must have one {mark}, but has {count}"),
        )?;
    }
    Ok(())
}

fn main() {
    checker::validate(|input| loop {
        let at_end = input.at_eof()?;
        input.ensure(!at_end, "the input must end with the line `0 0 0`")?;

        // N is 0 on the last line, so the range alone cannot refuse 1.
        let height = input.int("N", 0..=6)?;
        input.ensure(height != 1, "N must be from 2 to 6, or 0 on the last line")?;
        input.space()?;
        if height == 0 {
            input.int("the last line's M", 0..=0)?;
            input.space()?;
            input.int("the last line's T", 0..=0)?;
            return input.newline();
        }
        let width = input.int("M", 2..=6)?;
        input.space()?;
        input.int("T", 1..=49)?;
        input.newline()?;
        read_maze(input, height, width)?;
    })
}
