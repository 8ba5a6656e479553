//! Random mazes that the textbook search finishes quickly, in whatever order it tries directions.
//!
//! - `--mazes COUNT`, `--seed SEED`
//! - `--side MOST`: rows and columns are each drawn from 2 to this (default 6), unless `--rows` or
//!   `--columns` fixes them
//! - `--walls PERCENT`: the chance that a cell is a wall (default 20)
//! - `--kind KIND`: how T is chosen; see `Kind`

use checker::{Args, Random};
use std::str::FromStr;

const MAX_STEPS: usize = 49;

/// The most cells that the textbook search may enter in one maze. A maze that needs more is drawn
/// again, because it would slow an intended solution as much as an unpruned one.
const EFFORT: u32 = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any T at all.
    Any,
    /// A T that neither parity, distance nor the number of cells rules out.
    Plausible,
    /// The length of the longest walk, or two more.
    Longest,
    /// The length of a walk that covers the whole floor. `--walls` is ignored.
    WholeFloor,
    /// A T of the right parity that is more than there are cells for.
    TooLong,
}

impl FromStr for Kind {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name {
            "any" => Ok(Self::Any),
            "plausible" => Ok(Self::Plausible),
            "longest" => Ok(Self::Longest),
            "whole-floor" => Ok(Self::WholeFloor),
            "too-long" => Ok(Self::TooLong),
            _ => Err(()),
        }
    }
}

/// A set of cells: bit `STRIDE * row + column`.
type Cells = u64;

/// Wider than any maze, so that a step off one row's end never lands in the next row.
const STRIDE: usize = 8;

/// The directions in the order in which a search tries them.
type Order = [usize; 4];

fn all_orders() -> impl Iterator<Item = Order> {
    (0..256)
        .map(|code| [code % 4, code / 4 % 4, code / 16 % 4, code / 64])
        .filter(|order| (0..4).all(|direction| order.contains(&direction)))
}

fn cell_at(row: usize, column: usize) -> Cells {
    1 << (STRIDE * row + column)
}

fn neighbours(cell: Cells) -> [Cells; 4] {
    [cell << 1, cell << STRIDE, cell >> 1, cell >> STRIDE]
}

/// The slowest search that must pass: beyond parity it prunes nothing, not even at the door.
struct Search {
    door: Cells,
    order: Order,
    effort_left: u32,
}

impl Search {
    /// `None` when the effort runs out.
    fn finds_walk(&mut self, dog: Cells, open: Cells, steps: usize) -> Option<bool> {
        self.effort_left = self.effort_left.checked_sub(1)?;
        if steps == 0 {
            return Some(dog == self.door);
        }
        for direction in self.order {
            let next = neighbours(dog)[direction] & open;
            if next != 0 && self.finds_walk(next, open & !next, steps - 1)? {
                return Some(true);
            }
        }
        Some(false)
    }
}

struct Maze {
    height: usize,
    width: usize,
    start: Cells,
    door: Cells,
    /// The floor and the door.
    open: Cells,
}

impl Maze {
    fn scattered(height: usize, width: usize, walls: u32, random: &mut Random) -> Self {
        let mut cells: Vec<Cells> = (0..height * width)
            .map(|index| cell_at(index / width, index % width))
            .collect();
        random.shuffle(&mut cells);
        let floor = cells[2..].iter().filter(|_| random.range(0..100) >= walls);
        Self {
            height,
            width,
            start: cells[0],
            door: cells[1],
            open: cells[1] | floor.sum::<Cells>(),
        }
    }

    /// Walks at random until stuck, puts the door there, and walls in every cell off the walk.
    fn around_a_walk(height: usize, width: usize, random: &mut Random) -> Self {
        let mut maze = Self::scattered(height, width, 0, random);
        let mut unvisited = maze.open;
        maze.door = maze.start;
        loop {
            let mut choices = neighbours(maze.door).to_vec();
            choices.retain(|next| next & unvisited != 0);
            if choices.is_empty() {
                maze.open &= !unvisited;
                return maze;
            }
            maze.door = *random.pick(&choices);
            unvisited &= !maze.door;
        }
    }

    fn distance(&self) -> usize {
        let [a, b] = [self.start, self.door].map(|cell| cell.trailing_zeros() as usize);
        (a / STRIDE).abs_diff(b / STRIDE) + (a % STRIDE).abs_diff(b % STRIDE)
    }

    fn search(&self, steps: usize, order: Order) -> Option<bool> {
        if steps % 2 != self.distance() % 2 {
            return Some(false);
        }
        let mut search = Search {
            door: self.door,
            order,
            effort_left: EFFORT,
        };
        search.finds_walk(self.start, self.open, steps)
    }

    /// `None` if this maze has no T of that kind.
    fn draw_steps(&self, kind: Kind, random: &mut Random) -> Option<usize> {
        let whole_floor = self.open.count_ones() as usize;
        let (plausible, too_long): (Vec<usize>, Vec<usize>) = (self.distance()..=MAX_STEPS)
            .step_by(2)
            .partition(|&steps| steps <= whole_floor);
        match kind {
            Kind::Any => Some(random.range(1..=MAX_STEPS)),
            Kind::Plausible => (!plausible.is_empty()).then(|| *random.pick(&plausible)),
            Kind::Longest => {
                for &steps in plausible.iter().rev() {
                    if self.search(steps, [0, 1, 2, 3])? {
                        return Some(steps + random.pick(&[0, 2]));
                    }
                }
                None
            }
            Kind::WholeFloor => Some(whole_floor),
            Kind::TooLong => Some(*random.pick(&too_long)),
        }
    }

    fn print(&self, steps: usize) {
        println!("{} {} {steps}", self.height, self.width);
        for row in 0..self.height {
            let marks = (0..self.width).map(|column| match cell_at(row, column) {
                cell if cell == self.start => 'S',
                cell if cell == self.door => 'D',
                cell if cell & self.open != 0 => '.',
                _ => 'X',
            });
            println!("{}", marks.collect::<String>());
        }
    }
}

fn main() {
    let mut args = Args::from_env();
    let mut random = Random::new(args.get("seed"));
    let mut mazes_left: usize = args.get("mazes");
    let side: usize = args.get_or("side", 6);
    let rows: usize = args.get_or("rows", 0);
    let columns: usize = args.get_or("columns", 0);
    let walls = args.get_or("walls", 20);
    let kind = args.get("kind");
    args.finish();

    while mazes_left > 0 {
        let [height, width] = [rows, columns].map(|fixed| match fixed {
            0 => random.range(2..=side),
            _ => fixed,
        });
        let maze = match kind {
            Kind::WholeFloor => Maze::around_a_walk(height, width, &mut random),
            _ => Maze::scattered(height, width, walls, &mut random),
        };
        let Some(steps) = maze.draw_steps(kind, &mut random) else {
            continue;
        };
        if all_orders().all(|order| maze.search(steps, order).is_some()) {
            maze.print(steps);
            mazes_left -= 1;
        }
    }
    println!("0 0 0");
}
