//! What `harden` found. The serde form is the command's JSON, and what a worker sends to a site.

use engine::Verdict;
use serde::{Deserialize, Serialize};

/// A mutant, as the lines of a solution that it changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MutantDiff {
    /// The solution's path below the submissions folder.
    pub path: String,
    pub line: usize,
    pub from: String,
    pub to: String,
}

/// A mutant's line, split by words into what stays and what changes.
pub struct DiffParts {
    pub before: String,
    pub removed: String,
    pub added: String,
    pub after: String,
}

impl MutantDiff {
    pub fn parts(&self) -> DiffParts {
        let [from, to] = [&self.from, &self.to].map(|line| Vec::from_iter(line.split(' ')));
        let start = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let ends = from[start..].iter().rev().zip(to[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        DiffParts {
            before: from[..start].join(" "),
            removed: from[start..from.len() - end].join(" "),
            added: to[start..to.len() - end].join(" "),
            after: from[from.len() - end..].join(" "),
        }
    }
}

/// A weakness of the tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gap {
    /// A mutant passes them.
    Mutant(MutantDiff),
    /// A submission that is declared wrong passes them.
    Submission { path: String },
    /// None reaches a bound that the validator reports, such as "the upper bound of `n`, 100".
    Bound { bound: String },
    /// None is half as large as the largest input that the generators make.
    Size,
}

/// A valid input on which all accepted solutions agree, and which closes some gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundTest {
    pub input: String,
    pub answer: Option<String>,
    /// The generator call that gave the input, or that it is a variation of others.
    pub origin: String,
    pub closes: Vec<Gap>,
}

/// A valid input on which an accepted solution fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disagreement {
    pub path: String,
    pub verdict: Verdict,
    pub message: String,
    pub input: String,
    pub output: Option<String>,
    /// The reference solution's output, unless that is the solution which fails.
    pub answer: Option<String>,
}

/// A mutant's output that the checker accepts, although it is neither the answer nor the output of
/// the unchanged solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptedOutput {
    pub mutant: MutantDiff,
    pub input: String,
    pub output: String,
    pub answer: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HardenReport {
    /// The mutants that were built, and run until a test caught them or all tests had passed.
    pub mutants: usize,
    pub caught_before: usize,
    /// The mutants that the problem's tests or the found ones catch.
    pub caught_after: usize,
    /// The mutants that nothing caught. They may well be right.
    pub survivors: Vec<MutantDiff>,
    /// The mutants for which the time did not suffice.
    pub untried: usize,
    /// The valid inputs that the search tried.
    pub inputs: usize,
    pub found: Vec<FoundTest>,
    /// The folder of the test group for which the found tests are valid, in a scored problem.
    pub group: Option<String>,
    /// The submissions that are declared wrong, and pass the found tests too.
    pub uncaught_submissions: Vec<String>,
    /// For each accepted solution, the smallest input on which it is wrong or crashes.
    pub disagreements: Vec<Disagreement>,
    /// For each other accepted solution, an input on which it exceeds a limit.
    pub over_limits: Vec<Disagreement>,
    /// The smallest of these.
    pub accepted_outputs: Vec<AcceptedOutput>,
    pub warnings: Vec<String>,
}

impl HardenReport {
    /// Whether something was found that saving the found tests does not mend.
    pub fn has_open_gap(&self) -> bool {
        !self.disagreements.is_empty() || !self.uncaught_submissions.is_empty()
    }
}
