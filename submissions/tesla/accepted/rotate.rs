//! Treats rows 2 and 3 as a ring: parks every car that faces its spot, turns the ring clockwise
//! by one cell, and repeats. No car goes all the way round, so at most 100 cars make at most
//! 100 moves each.

use std::io::{self, BufWriter, Write};

const EMPTY: usize = 0;

/// A cell of row 2 or 3. Rows and columns count from 1.
struct Cell {
    row: usize,
    column: usize,
    car: usize,
    spot_row: usize,
    spot_owner: usize,
}

struct Move {
    car: usize,
    row: usize,
    column: usize,
}

/// Row 2 from left to right, then row 3 from right to left.
fn ring_of(lot: &[&[usize]]) -> Vec<Cell> {
    let cell = |row: usize, spot_row: usize, column: usize| Cell {
        row,
        column,
        car: lot[row - 1][column - 1],
        spot_row,
        spot_owner: lot[spot_row - 1][column - 1],
    };
    let columns = 1..=lot[0].len();
    let upper = columns.clone().map(|column| cell(2, 1, column));
    let lower = columns.rev().map(|column| cell(3, 4, column));
    upper.chain(lower).collect()
}

fn park_facing_cars(ring: &mut [Cell], moves: &mut Vec<Move>) {
    for cell in ring {
        if cell.car != EMPTY && cell.car == cell.spot_owner {
            moves.push(Move {
                car: std::mem::replace(&mut cell.car, EMPTY),
                row: cell.spot_row,
                column: cell.column,
            });
        }
    }
}

/// Works backwards from `hole`, so that each car finds the cell ahead of it empty.
fn turn(ring: &mut [Cell], hole: usize, moves: &mut Vec<Move>) {
    for offset in (1..ring.len()).rev() {
        let from = (hole + offset) % ring.len();
        let to = (from + 1) % ring.len();
        let car = std::mem::replace(&mut ring[from].car, EMPTY);
        if car != EMPTY {
            ring[to].car = car;
            let Cell { row, column, .. } = ring[to];
            moves.push(Move { car, row, column });
        }
    }
}

/// `None` if the ring is full and no car can leave it.
fn solve(mut ring: Vec<Cell>) -> Option<Vec<Move>> {
    let mut moves = Vec::new();
    loop {
        park_facing_cars(&mut ring, &mut moves);
        if ring.iter().all(|cell| cell.car == EMPTY) {
            return Some(moves);
        }
        let hole = ring.iter().position(|cell| cell.car == EMPTY)?;
        turn(&mut ring, hole, &mut moves);
    }
}

fn main() -> io::Result<()> {
    let numbers: Vec<usize> = io::read_to_string(io::stdin())?
        .split_whitespace()
        .map(|word| word.parse().expect("the input holds only numbers"))
        .collect();
    let lot: Vec<&[usize]> = numbers[2..].chunks(numbers[0]).collect();

    let mut output = BufWriter::new(io::stdout().lock());
    match solve(ring_of(&lot)) {
        None => writeln!(output, "-1")?,
        Some(moves) => {
            writeln!(output, "{}", moves.len())?;
            for Move { car, row, column } in moves {
                writeln!(output, "{car} {row} {column}")?;
            }
        }
    }
    output.flush()
}
