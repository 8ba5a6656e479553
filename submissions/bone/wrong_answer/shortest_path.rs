//! Says YES if the shortest walk is short enough and has the parity of T, as if the dog could
//! always waste two steps on a detour.

use std::collections::VecDeque;

fn shortest_walk(mut rows: Vec<Vec<u8>>) -> Option<usize> {
    let width = rows[0].len();
    let start = rows.concat().iter().position(|&cell| cell == b'S')?;
    let mut queue = VecDeque::from([(start / width, start % width, 0)]);
    while let Some((row, column, steps)) = queue.pop_front() {
        let Some(cell) = rows.get_mut(row).and_then(|cells| cells.get_mut(column)) else {
            continue;
        };
        match std::mem::replace(cell, b'X') {
            b'D' => return Some(steps),
            b'X' => {}
            _ => queue.extend([
                (row.wrapping_sub(1), column, steps + 1),
                (row + 1, column, steps + 1),
                (row, column.wrapping_sub(1), steps + 1),
                (row, column + 1, steps + 1),
            ]),
        }
    }
    None
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    loop {
        let [height, _, steps] = [(); 3].map(|()| words.next().unwrap().parse().unwrap());
        if height == 0 {
            return;
        }
        let rows = words.by_ref().take(height).map(Vec::from).collect();
        let escapes = shortest_walk(rows).is_some_and(|n| n <= steps && (steps - n) % 2 == 0);
        println!("{}", if escapes { "YES" } else { "NO" });
    }
}
