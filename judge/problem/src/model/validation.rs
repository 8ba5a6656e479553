//! What checks a problem's own inputs and its checker.

use std::path::PathBuf;

use crate::{ProgramRef, Test, TestData, TestName};

/// The programs and cases that check a problem's own inputs and its checker.
#[derive(Clone, Debug, Default)]
pub struct ValidationConfig {
    /// Programs that every input must satisfy.
    pub validators: Vec<Validator>,
    /// Inputs that a validator must refuse.
    pub invalid_inputs: Vec<(TestName, PathBuf)>,
    /// Outputs on which the checker's verdict is known.
    pub output_examples: Vec<OutputExample>,
}

/// A program that says whether an input is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Validator {
    pub program: ProgramRef,
    /// Whether exit status 0 means valid, as 42 always does.
    pub accepts_zero: bool,
}

impl Validator {
    /// A validator that exits with 0 or 42 for a valid input.
    pub fn new(program: ProgramRef) -> Self {
        Self {
            program,
            accepts_zero: true,
        }
    }
}

/// An output with a known verdict, with which a package tests its own checker.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputExample {
    pub test: Test,
    pub output: TestData,
    /// Whether the checker must accept it, or else reject it.
    pub valid: bool,
}

impl OutputExample {
    /// The folder, beside the tests, of the examples that are valid or of those that are not.
    pub fn folder(valid: bool) -> &'static str {
        if valid {
            "valid_output"
        } else {
            "invalid_output"
        }
    }

    /// Whether a test of this name would lie in one of the examples' folders.
    pub fn is_example_name(name: &str) -> bool {
        let top = name.split_once('/').map(|(top, _)| top);
        [true, false]
            .into_iter()
            .any(|valid| top == Some(Self::folder(valid)))
    }
}
