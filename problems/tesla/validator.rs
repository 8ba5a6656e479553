//! Accepts exactly the inputs that the statement allows, in exactly its layout.

fn main() {
    checker::validate(|input| {
        let columns: usize = input.int("n", 1..=50)?;
        input.space()?;
        let cars: usize = input.int("k", 1..=2 * columns)?;
        input.newline()?;

        let mut has_spot = vec![false; cars + 1];
        let mut stands = vec![false; cars + 1];
        for row in 1..=4 {
            let (name, rows, seen) = match row {
                1 | 4 => ("a spot's car", "rows 1 and 4", &mut has_spot),
                _ => ("a standing car", "rows 2 and 3", &mut stands),
            };
            for column in 0..columns {
                if column > 0 {
                    input.space()?;
                }
                let car = input.int(name, 0..=cars)?;
                let repeated = car != 0 && std::mem::replace(&mut seen[car], true);
                input.ensure(!repeated, format!("car {car} appears twice in {rows}"))?;
            }
            input.newline()?;
        }
        for car in 1..=cars {
            input.ensure(
                has_spot[car],
                format!("car {car} has no spot in row 1 or 4"),
            )?;
            input.ensure(stands[car], format!("car {car} is not in row 2 or 3"))?;
        }
        Ok(())
    })
}
