//! Each hole halves the sections that may leak.

fn main() {
    let mut lines = std::io::stdin().lines().map_while(Result::ok);
    let length: u32 = lines.next().unwrap().parse().unwrap();
    let (mut first, mut last) = (1, length);
    while first < last {
        let middle = (first + last).div_ceil(2);
        println!("? {middle}");
        if lines.next().unwrap() == "wet" {
            first = middle;
        } else {
            last = middle - 1;
        }
    }
    println!("! {first}");
}
