//! Replies to the submission's questions, and checks its answer.

use std::fs::File;
use std::process::ExitCode;

use checker::{Layout, Reader, Rejection, Role, Verdict};

fn interact(input: &mut Reader, output: &mut Reader) -> Result<(), Rejection> {
    let count: usize = input.int("n", 1..)?;
    let numbers: Vec<i64> = input.ints("number", count, ..)?;
    println!("{count}");
    let mut questions = 0;
    loop {
        let command = output.token("`?` or `!`")?;
        output.ensure(command == "?" || command == "!", "expected `?` or `!`")?;
        let first = numbers[output.int("i", 1..=count)? - 1];
        if command == "!" {
            let is_largest = numbers.iter().all(|&other| other <= first);
            output.ensure(is_largest, "that number is not a largest one")?;
            return output.eof();
        }
        questions += 1;
        output.ensure(questions < count, "too many questions")?;
        let second = numbers[output.int("j", 1..=count)? - 1];
        println!("{}", if first < second { "yes" } else { "no" });
    }
}

fn main() -> ExitCode {
    let file = File::open(std::env::args().nth(1).unwrap()).unwrap();
    let mut input = Reader::new(file, Role::Input, Layout::Free);
    let mut output = Reader::new(std::io::stdin(), Role::Output, Layout::Free);
    let Err(rejection) = interact(&mut input, &mut output) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{}", rejection.message());
    match rejection.verdict() {
        Verdict::JudgeError => ExitCode::from(3),
        _ => ExitCode::from(1),
    }
}
