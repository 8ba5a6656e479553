//! Depth-first search on bitboards. Before each step it works out which cells the rest of the
//! walk could still use, and turns back if too few of either chessboard colour are left.

use std::io::{self, Read};

/// A set of cells: bit `STRIDE * row + column`.
type Cells = u64;

/// Wider than any maze, so that a step off one row's end never lands in the next row.
const STRIDE: usize = 8;
const LIGHT_SQUARES: Cells = 0xaa55_aa55_aa55_aa55;

fn shifts(cells: Cells) -> [Cells; 4] {
    [cells << 1, cells << STRIDE, cells >> 1, cells >> STRIDE]
}

fn neighbours(cells: Cells) -> Cells {
    let [east, south, west, north] = shifts(cells);
    east | south | west | north
}

fn beside_two_of(cells: Cells) -> Cells {
    let [east, south, west, north] = shifts(cells);
    (east & west) | (south & north) | ((east | west) & (south | north))
}

fn same_colour_as(cell: Cells) -> Cells {
    if cell & LIGHT_SQUARES != 0 {
        LIGHT_SQUARES
    } else {
        !LIGHT_SQUARES
    }
}

/// The part of `floor` that is at most `steps` steps from `origin`.
fn reachable(origin: Cells, floor: Cells, steps: u32) -> Cells {
    let mut reached = 0;
    for _ in 0..steps {
        let grown = neighbours(reached | origin) & floor;
        if grown == reached {
            break;
        }
        reached = grown;
    }
    reached
}

/// A walk between `ends` needs a way into and a way out of every cell that it crosses.
fn without_dead_ends(mut floor: Cells, ends: Cells) -> Cells {
    loop {
        let kept = floor & beside_two_of(floor | ends);
        if kept == floor {
            return floor;
        }
        floor = kept;
    }
}

fn walk_exists(dog: Cells, door: Cells, floor: Cells, steps: u32) -> bool {
    if steps == 1 {
        return neighbours(dog) & door != 0;
    }
    let floor = reachable(dog, floor, steps - 1);
    let floor = reachable(door, floor, steps - 1);
    let floor = without_dead_ends(floor, dog | door);

    // The cells between the dog and the door alternate in colour.
    let own_colour = same_colour_as(dog);
    if (floor & !own_colour).count_ones() < steps / 2
        || (floor & own_colour).count_ones() < (steps - 1) / 2
    {
        return false;
    }

    // Hugging the walls first tends to leave the rest of the floor in one piece.
    let mut choices = shifts(dog).map(|next| next & floor);
    choices.sort_by_key(|&next| (neighbours(next) & floor).count_ones());
    choices
        .into_iter()
        .any(|next| next != 0 && walk_exists(next, door, floor & !next, steps - 1))
}

fn cells_marked(rows: &[&str], mark: u8) -> Cells {
    let mut cells = 0;
    for (row, text) in rows.iter().enumerate() {
        for (column, cell) in text.bytes().enumerate() {
            cells |= Cells::from(cell == mark) << (STRIDE * row + column);
        }
    }
    cells
}

/// Whether the dog can stand on the door after exactly `steps` steps.
pub fn can_escape(rows: &[&str], steps: u32) -> bool {
    let dog = cells_marked(rows, b'S');
    let door = cells_marked(rows, b'D');
    let changes_colour = same_colour_as(dog) & door == 0;
    changes_colour == (steps % 2 == 1) && walk_exists(dog, door, cells_marked(rows, b'.'), steps)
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
        let rows: Vec<&str> = words.by_ref().take(height).collect();
        let escapes = can_escape(&rows, steps.parse().expect("T is a number"));
        println!("{}", if escapes { "YES" } else { "NO" });
    }
    Ok(())
}
