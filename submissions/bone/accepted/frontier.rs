//! Dynamic programming, with no search: sweeps the maze cell by cell, and keeps for each way in
//! which pieces of a walk can cross the sweep's frontier the set of their possible total lengths.

use std::collections::BTreeMap;
use std::io::{self, Read};

/// The piece that crosses each edge of the frontier. Both ends of a piece have the same label.
/// At column `c`, entry `c` is the current cell's left edge and entry `c + 1` its top edge.
type Frontier = [u8; 7];

/// A set of lengths, one bit each.
type Lengths = u64;

const UNUSED: u8 = 0;
/// The pieces that hang from the start and from the door. The walk is whole when they meet.
const ANCHORED: u8 = 1;
const NEW_PIECE: u8 = 9;

/// Renumbers the loose pieces from the left, so that equivalent frontiers become equal.
fn canonical(frontier: Frontier) -> Frontier {
    let mut renamed = [UNUSED; NEW_PIECE as usize + 1];
    let mut last = ANCHORED;
    frontier.map(|label| {
        if label <= ANCHORED {
            return label;
        }
        let name = &mut renamed[usize::from(label)];
        if *name == UNUSED {
            last += 1;
            *name = last;
        }
        *name
    })
}

struct Sweep {
    partial: BTreeMap<Frontier, Lengths>,
    whole: Lengths,
}

impl Sweep {
    fn keep(&mut self, frontier: Frontier, lengths: Lengths) {
        *self.partial.entry(canonical(frontier)).or_default() |= lengths;
    }

    fn cross_cell(&mut self, column: usize, cell: u8) {
        let anchor = u8::from(cell == b'S' || cell == b'D') * ANCHORED;
        for (mut frontier, lengths) in std::mem::take(&mut self.partial) {
            let mut arriving = [frontier[column], frontier[column + 1], anchor];
            arriving.sort_unstable();
            let edges = column..column + 2;
            frontier[edges.clone()].fill(UNUSED);
            match arriving {
                [UNUSED, UNUSED, UNUSED] => {
                    self.keep(frontier, lengths);
                    if cell == b'.' {
                        frontier[edges].fill(NEW_PIECE);
                        self.keep(frontier, lengths << 2);
                    }
                }
                _ if cell == b'X' => {}
                [UNUSED, UNUSED, piece] => {
                    for edge in edges {
                        let mut extended = frontier;
                        extended[edge] = piece;
                        self.keep(extended, lengths << 1);
                    }
                }
                [UNUSED, ANCHORED, ANCHORED] if frontier == Frontier::default() => {
                    self.whole |= lengths;
                }
                [UNUSED, low, high] if low != high => {
                    let joined = frontier.map(|label| if label == high { low } else { label });
                    self.keep(joined, lengths);
                }
                // A closed loop, a fork, or a whole walk with pieces left over.
                _ => {}
            }
        }
    }

    fn start_next_row(&mut self, width: usize) {
        for (mut frontier, lengths) in std::mem::take(&mut self.partial) {
            if frontier[width] == UNUSED {
                frontier.rotate_right(1);
                self.keep(frontier, lengths);
            }
        }
    }
}

fn walk_lengths<'a>(rows: impl Iterator<Item = &'a str>) -> Lengths {
    let mut sweep = Sweep {
        partial: BTreeMap::from([(Frontier::default(), 1)]),
        whole: 0,
    };
    for row in rows {
        for (column, cell) in row.bytes().enumerate() {
            sweep.cross_cell(column, cell);
        }
        sweep.start_next_row(row.len());
    }
    sweep.whole
}

fn main() -> io::Result<()> {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input)?;
    let mut words = input.split_whitespace();
    while let (Some(height), Some(_), Some(steps)) = (words.next(), words.next(), words.next()) {
        let height = height.parse().expect("N is a number");
        if height == 0 {
            break;
        }
        let steps: u32 = steps.parse().expect("T is a number");
        let escapes = (walk_lengths(words.by_ref().take(height)) >> steps) & 1 == 1;
        println!("{}", if escapes { "YES" } else { "NO" });
    }
    Ok(())
}
