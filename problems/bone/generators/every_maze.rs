//! Every maze of one small size, each with every T up to its number of cells.
//!
//! - `--rows N`, `--columns M`
//! - `--open`: only the mazes without walls

use checker::Args;

fn main() {
    let mut args = Args::from_env();
    let height: usize = args.get("rows");
    let width: usize = args.get("columns");
    let open = args.flag("open");
    args.finish();

    let cells = height * width;
    let wall_sets = if open { 1 } else { 1_u64 << cells };
    for walls in 0..wall_sets {
        let is_wall = |cell: usize| (walls >> cell) & 1 == 1;
        let floor = || (0..cells).filter(|&cell| !is_wall(cell));
        for start in floor() {
            for door in floor().filter(|&door| door != start) {
                let mut marks = vec!['X'; cells];
                floor().for_each(|cell| marks[cell] = '.');
                marks[start] = 'S';
                marks[door] = 'D';
                let rows: Vec<String> = marks.chunks(width).map(String::from_iter).collect();
                for steps in 1..=cells {
                    println!("{height} {width} {steps}\n{}", rows.join("\n"));
                }
            }
        }
    }
    println!("0 0 0");
}
