//! Fixed mazes for corners that chance seldom reaches.
//!
//! - `--case NAME`: one of the names in `mazes`

use checker::Args;

/// Each maze is its rows, separated by spaces, and the values of T to ask it with.
fn mazes(case: &str) -> &'static [(&'static str, &'static [u32])] {
    match case {
        "no-mazes" => &[],
        "smallest" => &[("SD ..", &[1])],
        "extreme-t" => &[
            ("SD ..", &[49, 48, 3]),
            ("S. .D", &[1, 48, 49, 2]),
            ("...... ...... ..SD.. ...... ...... ......", &[1, 2, 48]),
            (
                "S..... XXXXX. ...... .XXXXX ...... XXXXXD",
                &[1, 48, 49, 20],
            ),
            ("S..... .X..X. ...... ..X... .X..X. ....D.", &[49]),
        ],
        "walled-in" => &[
            ("SX XD", &[1, 2]),
            ("SX.... X..... ...... ...... ...... .....D", &[10, 12, 32]),
            ("S..... ...... ...... ...... .....X ....XD", &[10, 12]),
            ("S.X... ..X... ..X... ..X... ..X... ..X..D", &[10, 12, 28]),
            ("SXXXXX XXXXXX XXXXXX XXXXXX XXXXXX XXXXXD", &[1, 10]),
            ("XXXXXX XXXXXX XXSXXX XXDXXX XXXXXX XXXXXX", &[1, 3]),
        ],
        // Crossing the door or the start on the way would turn some NO here into YES.
        "no-second-visit" => &[
            ("SD.. XX..", &[1, 3, 7]),
            ("SD. X..", &[1, 3, 5]),
            ("S.D.XX XX..XX ......", &[2, 4, 6]),
            ("DS. X..", &[1, 3, 5]),
            ("...X .X.X ..SD", &[1, 3, 9]),
            ("S.D X.X X.X", &[2, 4]),
        ],
        // Neither the end of a row and the start of the next, nor opposite edges, are adjacent.
        "no-wrapping" => &[
            (".XS DX.", &[1, 2, 3]),
            ("SXXD .XX.", &[1, 3]),
            ("S. XX XX D.", &[1, 3]),
            ("....XS DXXXXX", &[1, 2, 6]),
            ("SXXXXD ...XX. XXXXXX XXXXXX XXXXXX ......", &[1, 3, 5, 7]),
        ],
        "corridors" => &[
            ("S..... XXXXX. ....X. .XDXX. .XXXX. ......", &[4, 22, 24]),
            (
                "S..... XXXXX. ....X. .XXDX. .XXXX. ......",
                &[6, 22, 24, 26],
            ),
            (
                "SD.... .XXXX. .XXXX. .XXXX. .XXXX. ......",
                &[1, 3, 17, 19, 21],
            ),
            ("S..... D.....", &[1, 9, 11, 13]),
            ("SD .. .. .. .. ..", &[1, 9, 11, 13]),
        ],
        // Marks, rows or counts left over from one maze would change a later answer.
        "after-another" => &[
            ("S... .... .... ...D", &[14, 14]),
            ("SX.. .XD.", &[5, 7]),
            ("S..... ...... ...... .....D", &[8]),
            ("S. XX D.", &[4, 6]),
            ("SXXXXX XXXXXX XXXXXD", &[7]),
            ("S.. ... ..D", &[8]),
        ],
        // The longest walks there are, between cells that suit every order of directions.
        "open-longest" => &[
            ("S..... ...... ...D.. ...... ...... ......", &[35]),
            ("...... ...... ..S... ...... .....D ......", &[35]),
            ("..S... ...... ...D.. ...... ...... ......", &[35, 33]),
        ],
        // A search with only the parity test tries every walk here, so one maze is all that fits.
        "every-walk-fails" => &[("...... ...... ..S... ...D.. .X.... ......", &[36])],
        _ => panic!("there is no case named {case}"),
    }
}

fn main() {
    let mut args = Args::from_env();
    let case: String = args.get("case");
    args.finish();

    for (maze, all_steps) in mazes(&case) {
        let rows: Vec<&str> = maze.split(' ').collect();
        for steps in *all_steps {
            println!("{} {} {steps}", rows.len(), rows[0].len());
            println!("{}", rows.join("\n"));
        }
    }
    println!("0 0 0");
}
