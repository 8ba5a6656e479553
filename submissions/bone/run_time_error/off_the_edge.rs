//! Never checks the maze's edges, so it panics on the first step outside.

fn search(rows: &mut [Vec<u8>], row: usize, column: usize, steps: usize) -> bool {
    match rows[row][column] {
        b'D' => steps == 0,
        b'X' => false,
        _ if steps == 0 => false,
        cell => {
            rows[row][column] = b'X';
            let found = search(rows, row + 1, column, steps - 1)
                || search(rows, row, column + 1, steps - 1)
                || search(rows, row.wrapping_sub(1), column, steps - 1)
                || search(rows, row, column.wrapping_sub(1), steps - 1);
            rows[row][column] = cell;
            found
        }
    }
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    loop {
        let [height, width, steps] = [(); 3].map(|()| words.next().unwrap().parse().unwrap());
        if height == 0 {
            return;
        }
        let mut rows: Vec<Vec<u8>> = words.by_ref().take(height).map(Vec::from).collect();
        let start = rows.concat().iter().position(|&cell| cell == b'S').unwrap();
        let escapes = search(&mut rows, start / width, start % width, steps);
        println!("{}", if escapes { "YES" } else { "NO" });
    }
}
