//! Answers the program's questions. In the `icpc` protocol, what it prints arrives as the output.

use checker::{Outcome, Protocol};

const MOST_HOLES: u32 = 20;

fn main() {
    checker::check(Protocol::Icpc, |input, output, _answer| {
        let length: u32 = input.int("n", 1..)?;
        let leak = input.int("the leak", 1..=length)?;
        println!("{length}");
        for holes in 0.. {
            let kind = output.token("`?` or `!`")?;
            output.ensure(kind == "?" || kind == "!", "a line starts with `?` or `!`")?;
            let section = output.int("the section", 1..=length)?;
            if kind == "!" {
                output.ensure(section == leak, format!("the leak is in section {leak}"))?;
                break;
            }
            output.ensure(holes < MOST_HOLES, format!("more than {MOST_HOLES} holes"))?;
            println!("{}", if section <= leak { "wet" } else { "dry" });
        }
        Ok(Outcome::accepted())
    })
}
