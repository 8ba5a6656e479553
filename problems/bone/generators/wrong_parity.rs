//! Open 6 by 6 mazes whose T has the wrong parity, yet is not too long for the floor. The parity
//! test answers each at once; a search without it tries millions of walks.
//!
//! - `--mazes COUNT`, `--seed SEED`

use checker::{Args, Random};

const SIDE: usize = 6;

fn main() {
    let mut args = Args::from_env();
    let mut random = Random::new(args.get("seed"));
    let mazes: usize = args.get("mazes");
    args.finish();

    let colour = |cell: usize| (cell / SIDE + cell % SIDE) % 2;
    for _ in 0..mazes {
        let mut cells: Vec<usize> = (0..SIDE * SIDE).collect();
        random.shuffle(&mut cells);
        let (start, door) = (cells[0], cells[1]);
        let odd = usize::from(colour(start) == colour(door));
        let steps = 2 * random.range(15..=17_usize) + odd;

        let mut marks = ['.'; SIDE * SIDE];
        marks[start] = 'S';
        marks[door] = 'D';
        println!("{SIDE} {SIDE} {steps}");
        for row in marks.chunks(SIDE) {
            println!("{}", String::from_iter(row));
        }
    }
    println!("0 0 0");
}
