//! The submissions that come with a problem, and what is expected of them.

use crate::{ProgramRef, Verdict};

/// The verdict that a submission is expected to get, usually by its folder's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Accepted,
    /// WA or PE.
    WrongAnswer,
    TimeLimitExceeded,
    MemoryLimitExceeded,
    RunTimeError,
    /// Any failure on a test, or less than the full score.
    Rejected,
    /// What another package format declares.
    Declared(Box<DeclaredExpectation>),
}

/// What a package declares of a submission. All of it must hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeclaredExpectation {
    /// The declaration in the package's words, for messages.
    pub text: String,
    /// The verdict by the package's rules must be one of these. An empty list allows any.
    pub overall: Vec<Verdict>,
    /// Whether the submission earns the full score, if that is declared.
    pub full_score: Option<bool>,
    pub rules: Vec<TestRule>,
}

/// A requirement on the results of some of the tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestRule {
    /// The test or the folder of tests that the rule covers. It is empty for all.
    pub scope: String,
    /// Further tests and folders that the rule covers.
    pub more_scopes: Vec<String>,
    /// Each test must get one of these verdicts. An empty list allows any.
    pub permitted: Vec<Verdict>,
    /// Some test must get one of these verdicts, unless the list is empty.
    pub required: Vec<Verdict>,
    /// The least and the most that the tests may earn.
    pub score: Option<(f64, f64)>,
    /// Some test's message must contain this text.
    pub message: Option<String>,
}

impl TestRule {
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.scope)
            .chain(&self.more_scopes)
            .map(String::as_str)
    }
}

impl Submission {
    /// A submission that is named after its folder and its program's file.
    pub(crate) fn in_folder(folder: &str, program: ProgramRef, expectation: Expectation) -> Self {
        Self {
            name: format!("{folder}/{}", crate::files::file_name(&program.path)),
            program,
            expectation,
            further_expectations: Vec::new(),
        }
    }
}

impl Expectation {
    /// Each expectation with the name of its folder.
    pub const FOLDERS: [(&str, Self); 6] = [
        ("accepted", Self::Accepted),
        ("wrong_answer", Self::WrongAnswer),
        ("time_limit_exceeded", Self::TimeLimitExceeded),
        ("memory_limit_exceeded", Self::MemoryLimitExceeded),
        ("run_time_error", Self::RunTimeError),
        ("rejected", Self::Rejected),
    ];
}

/// A submission that comes with a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    /// The submission's path below the submissions folder.
    pub name: String,
    pub program: ProgramRef,
    pub expectation: Expectation,
    /// What `problem.toml` declares of its score and its groups, beyond its folder's verdict.
    pub further_expectations: Vec<Expectation>,
}
