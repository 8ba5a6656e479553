//! A lot with a single car.
//!
//! - `--columns N`
//! - `--car-row R`, `--car-column C`, `--spot-row R`, `--spot-column C`: the columns default to 1

use checker::Args;

fn main() {
    let mut args = Args::from_env();
    let columns: usize = args.get("columns");
    let car: (usize, usize) = (args.get("car-row"), args.get_or("car-column", 1));
    let spot: (usize, usize) = (args.get("spot-row"), args.get_or("spot-column", 1));
    args.finish();

    println!("{columns} 1");
    for row in 1..=4 {
        let cells: Vec<&str> = (1..=columns)
            .map(|column| [car, spot].contains(&(row, column)))
            .map(|marked| if marked { "1" } else { "0" })
            .collect();
        println!("{}", cells.join(" "));
    }
}
