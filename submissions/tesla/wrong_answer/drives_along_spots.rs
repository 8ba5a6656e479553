//! Drives each car into its spot's row at once and then along that row, over cells that are not
//! its own.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<usize> = input.split_whitespace().flat_map(str::parse).collect();
    let (columns, cars, lot) = (numbers[0], numbers[1], &numbers[2..]);
    let find = |car, rows: [usize; 2]| {
        let places = (0..lot.len()).map(|index| (index / columns + 1, index % columns + 1));
        let mut cells = places.zip(lot);
        let found = cells.find(|((row, _), &cell)| cell == car && rows.contains(row));
        found.unwrap().0
    };

    let mut moves = Vec::new();
    for car in 1..=cars {
        let (mut row, mut column) = find(car, [2, 3]);
        let (spot_row, spot_column) = find(car, [1, 4]);
        while (row, column) != (spot_row, spot_column) {
            if row != spot_row {
                row = spot_row.clamp(row - 1, row + 1);
            } else {
                column = spot_column.clamp(column - 1, column + 1);
            }
            moves.push(format!("{car} {row} {column}"));
        }
    }
    println!("{}\n{}", moves.len(), moves.join("\n"));
}
