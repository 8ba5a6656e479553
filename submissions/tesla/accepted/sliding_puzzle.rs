//! Uses no ring. As in a sliding puzzle, it takes the car that is nearest to its spot and drives
//! it straight there, clearing each cell on the way by shifting cars towards the nearest gap.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufWriter, Write};

/// Row and column, counted from 1.
type Place = (usize, usize);

struct Lot {
    columns: usize,
    /// The cars in rows 2 and 3.
    waiting: BTreeMap<Place, usize>,
    spots: BTreeMap<usize, Place>,
    moves: Vec<(usize, Place)>,
}

fn distance(a: Place, b: Place) -> usize {
    a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
}

fn is_lane((row, _): Place) -> bool {
    row == 2 || row == 3
}

impl Lot {
    fn drive(&mut self, from: Place, to: Place) {
        let car = self.waiting.remove(&from).expect("a car stands there");
        if is_lane(to) {
            self.waiting.insert(to, car);
        }
        self.moves.push((car, to));
    }

    /// Empties `target` without moving the car on `fixed`. `None` if there is no gap.
    fn clear(&mut self, target: Place, fixed: Place) -> Option<()> {
        let mut towards_target = BTreeMap::from([(target, target), (fixed, fixed)]);
        let mut queue = VecDeque::new();
        let mut gap = target;
        while self.waiting.contains_key(&gap) {
            let (row, column) = gap;
            for next in [(5 - row, column), (row, column - 1), (row, column + 1)] {
                if (1..=self.columns).contains(&next.1) && !towards_target.contains_key(&next) {
                    towards_target.insert(next, gap);
                    queue.push_back(next);
                }
            }
            gap = queue.pop_front()?;
        }
        while gap != target {
            self.drive(towards_target[&gap], gap);
            gap = towards_target[&gap];
        }
        Some(())
    }

    fn park(&mut self, mut place: Place, spot: Place) -> Option<()> {
        while place != spot {
            let (row, column) = place;
            let next = if column != spot.1 {
                (row, spot.1.clamp(column - 1, column + 1))
            } else {
                (spot.0.clamp(row - 1, row + 1), column)
            };
            self.clear(next, place)?;
            self.drive(place, next);
            place = next;
        }
        Some(())
    }

    fn shortest_trip(&self) -> Option<(Place, Place)> {
        self.waiting
            .iter()
            .map(|(&place, car)| (place, self.spots[car]))
            .min_by_key(|&(place, spot)| distance(place, spot))
    }
}

fn main() -> io::Result<()> {
    let numbers: Vec<usize> = io::read_to_string(io::stdin())?
        .split_whitespace()
        .map(|word| word.parse().expect("the input holds only numbers"))
        .collect();
    let mut lot = Lot {
        columns: numbers[0],
        waiting: BTreeMap::new(),
        spots: BTreeMap::new(),
        moves: Vec::new(),
    };
    for (index, &car) in numbers[2..].iter().enumerate() {
        let place = (index / lot.columns + 1, index % lot.columns + 1);
        if car != 0 && is_lane(place) {
            lot.waiting.insert(place, car);
        } else if car != 0 {
            lot.spots.insert(car, place);
        }
    }

    while let Some((place, spot)) = lot.shortest_trip() {
        if lot.park(place, spot).is_none() {
            println!("-1");
            return Ok(());
        }
    }
    let mut output = BufWriter::new(io::stdout().lock());
    writeln!(output, "{}", lot.moves.len())?;
    for (car, (row, column)) in lot.moves {
        writeln!(output, "{car} {row} {column}")?;
    }
    output.flush()
}
