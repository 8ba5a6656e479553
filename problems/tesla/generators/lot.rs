//! A lot with random cars and spots.
//!
//! - `--columns N`, `--seed SEED`
//! - `--holes COUNT`: the empty cells in rows 2 and 3, as far as one car leaves room (default: any)
//! - `--layout LAYOUT`: where the spots lie in relation to the cars; see `Layout`

use checker::{Args, Random};
use std::str::FromStr;

#[derive(Clone, Copy)]
enum Layout {
    /// Anywhere. This is the default.
    Random,
    /// No car faces its spot.
    NoneFacing,
    /// Every car faces its spot.
    AllFacing,
    /// Only the car in this corner faces its spot. It needs a full lot of two columns or more.
    Corner { top: bool, left: bool },
    /// Each spot is one cell clockwise of its car, so turning anticlockwise takes longest.
    OneAhead,
    /// Each spot is one cell anticlockwise of its car, so turning clockwise takes longest.
    OneBehind,
    /// As `OneAhead`, but the first car faces its spot, so even a full lot can be parked.
    OneAheadWithExit,
    /// As `OneBehind`, but the first car faces its spot.
    OneBehindWithExit,
    /// Each spot is in its car's column, on the far side.
    Across,
    /// Each spot is half way round the ring from its car.
    Opposite,
}

impl FromStr for Layout {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let corner = |top, left| Self::Corner { top, left };
        Ok(match name {
            "random" => Self::Random,
            "none-facing" => Self::NoneFacing,
            "all-facing" => Self::AllFacing,
            "top-left" => corner(true, true),
            "top-right" => corner(true, false),
            "bottom-left" => corner(false, true),
            "bottom-right" => corner(false, false),
            "one-ahead" => Self::OneAhead,
            "one-behind" => Self::OneBehind,
            "one-ahead-with-exit" => Self::OneAheadWithExit,
            "one-behind-with-exit" => Self::OneBehindWithExit,
            "across" => Self::Across,
            "opposite" => Self::Opposite,
            _ => return Err(()),
        })
    }
}

/// Shuffles until the only car that faces its spot is the one at `facing`, if any.
fn scatter(cars: &[usize], facing: Option<usize>, random: &mut Random) -> Vec<usize> {
    let mut spots = cars.to_vec();
    loop {
        random.shuffle(&mut spots);
        let faces = |&position: &usize| cars[position] != 0 && cars[position] == spots[position];
        if (0..cars.len()).filter(faces).eq(facing) {
            return spots;
        }
    }
}

/// Cars and spots are listed along the ring: row 2 from the left, then row 3 from the right.
fn spots_for(cars: &[usize], layout: Layout, random: &mut Random) -> Vec<usize> {
    let columns = cars.len() / 2;
    let mut spots = cars.to_vec();
    match layout {
        Layout::Random => random.shuffle(&mut spots),
        Layout::NoneFacing => return scatter(cars, None, random),
        Layout::AllFacing => {}
        Layout::Corner { top, left } => {
            assert!(
                columns >= 2 && !cars.contains(&0),
                "a corner layout needs --holes 0 and at least two columns"
            );
            let column = if left { 0 } else { columns - 1 };
            let position = if top { column } else { cars.len() - 1 - column };
            return scatter(cars, Some(position), random);
        }
        Layout::OneAhead => spots.rotate_right(1),
        Layout::OneBehind => spots.rotate_left(1),
        Layout::OneAheadWithExit => spots[1..].rotate_right(1),
        Layout::OneBehindWithExit => spots[1..].rotate_left(1),
        Layout::Across => spots.reverse(),
        Layout::Opposite => spots.rotate_left(columns),
    }
    spots
}

fn print_row<'a>(cells: impl Iterator<Item = &'a usize>) {
    let words: Vec<String> = cells.map(usize::to_string).collect();
    println!("{}", words.join(" "));
}

fn main() {
    let mut args = Args::from_env();
    let mut random = Random::new(args.get("seed"));
    let columns: usize = args.get("columns");
    let ring = 2 * columns;
    let holes = args.get_or("holes", random.range(0..ring)).min(ring - 1);
    let layout = args.get_or("layout", Layout::Random);
    args.finish();

    let mut cars: Vec<usize> = (1..=ring - holes).collect();
    cars.resize(ring, 0);
    random.shuffle(&mut cars);
    let spots = spots_for(&cars, layout, &mut random);

    println!("{columns} {}", ring - holes);
    print_row(spots[..columns].iter());
    print_row(cars[..columns].iter());
    print_row(cars[columns..].iter().rev());
    print_row(spots[columns..].iter().rev());
}
