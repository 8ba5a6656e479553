//! Reads the samples that are shown with a statement.

use std::io::Read;
use std::path::Path;

use problem::{Problem, Result, Test, TestData};

/// What a statement shows of a sample test.
pub struct Sample<'a> {
    pub test: &'a Test,
    pub input: String,
    pub answer: Option<String>,
}

pub fn read_samples(problem: &Problem) -> Result<Vec<Sample<'_>>> {
    let exists = |data: &TestData| data.path().is_none_or(Path::exists);
    let read_answer = |answer: TestData| read_lossy(problem.open_answer(&answer)?, &answer);
    let mut samples = Vec::new();
    for test in problem.tests.iter().filter(|test| test.name.is_sample()) {
        let shown = test.settings.statement_data.clone();
        let (input, answer) = shown.unwrap_or((test.input.clone(), test.answer.clone()));
        // A sample that could not be generated is skipped. A warning has already said why.
        if exists(&input) {
            samples.push(Sample {
                test,
                input: read_lossy(problem.open_input(&input)?, &input)?,
                answer: answer.filter(exists).map(read_answer).transpose()?,
            });
        }
    }
    Ok(samples)
}

pub fn read_lossy(mut reader: impl Read, data: &TestData) -> Result<String> {
    let mut bytes = Vec::new();
    let read = reader.read_to_end(&mut bytes);
    read.map_err(|error| data.error(&error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
