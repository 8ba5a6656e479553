//! Sizes its table of spots for 50 cars, the bound on n, and panics when there are more.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<usize> = input.split_whitespace().flat_map(str::parse).collect();
    let columns = numbers[0];
    let lot: Vec<&[usize]> = numbers[2..].chunks(columns).collect();
    let ring = 2 * columns;
    let along_ring = |upper: usize, lower: usize| lot[upper].iter().chain(lot[lower].iter().rev());

    let mut spot_of = [0; 51];
    for (position, &car) in along_ring(0, 3).enumerate() {
        spot_of[car] = position;
    }

    let describe = |car: usize, position: usize, upper_row: usize, lower_row: usize| {
        if position < columns {
            format!("{car} {upper_row} {}", position + 1)
        } else {
            format!("{car} {lower_row} {}", ring - position)
        }
    };
    let mut cars: Vec<usize> = along_ring(1, 2).copied().collect();
    let mut moves = Vec::new();
    for _ in 0..ring {
        for (position, car) in cars.iter_mut().enumerate() {
            if *car != 0 && spot_of[*car] == position {
                moves.push(describe(std::mem::take(car), position, 1, 4));
            }
        }
        let Some(hole) = cars.iter().position(|&car| car == 0) else {
            println!("-1");
            return;
        };
        for from in (1..ring).rev().map(|offset| (hole + offset) % ring) {
            if cars[from] != 0 {
                moves.push(describe(cars[from], (from + 1) % ring, 2, 3));
            }
        }
        cars.rotate_right(1);
    }
    println!("{}\n{}", moves.len(), moves.join("\n"));
}
