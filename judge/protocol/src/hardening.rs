//! `judge harden` as a job: its request, its report, and what it keeps when it is preempted.

use engine::Verdict;
use serde::{Deserialize, Serialize};
use setter::{AcceptedOutput, Gap, MutantDiff};
use utoipa::ToSchema;

use crate::{Digest, SubmissionId, SubmittedProgram, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HardeningSpec {
    pub seconds: u32,
    pub seed: u64,
    /// The number of the problem's version.
    pub version: u32,
    /// The latest first.
    pub submissions: Vec<AcceptedSubmission>,
    /// Whether the site has accepted submissions beyond the bounds on their number and size.
    pub submissions_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptedSubmission {
    pub id: SubmissionId,
    pub user: UserName,
    pub program: SubmittedProgram,
}

/// What the tests of a problem miss.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HardeningReport {
    /// For each accepted solution, the smallest valid input on which it is wrong or crashes.
    pub disagreements: Vec<DisputedInput>,
    /// For each accepted solution, a valid input on which it exceeds a limit.
    pub over_limits: Vec<DisputedInput>,
    /// The mutants that were tried on the tests. After several rounds this is a lower bound.
    pub mutants: usize,
    pub caught_before: usize,
    /// The mutants that the problem's tests or the found ones catch.
    pub caught_after: usize,
    /// The mutants for which the time did not suffice.
    pub untried: usize,
    /// The valid inputs that the search tried.
    pub inputs: usize,
    pub found: Vec<ProposedTest>,
    /// The group for which the found tests are valid, in a scored problem.
    pub group: Option<String>,
    /// The mutants that nothing caught, as in `judge harden --json`. They may well be right.
    #[schema(value_type = Vec<Object>)]
    pub survivors: Vec<MutantDiff>,
    /// Outputs of mutants that the checker accepts, although they differ from the answer.
    #[schema(value_type = Vec<Object>)]
    pub accepted_outputs: Vec<AcceptedOutput>,
    /// The package's submissions that are declared wrong, and pass the found tests too.
    pub uncaught_submissions: Vec<String>,
    pub submissions: SubmissionImpact,
    pub warnings: Vec<String>,
    /// The version of the problem that was examined.
    pub version: u32,
    pub seed: u64,
    /// The search is split into rounds once it has had to make way for other jobs.
    pub rounds: u32,
}

impl HardeningReport {
    /// The stored files that the report refers to.
    pub fn files(&self) -> impl Iterator<Item = Digest> {
        let disputed = self.disagreements.iter().chain(&self.over_limits);
        let found = (self.found.iter()).flat_map(|test| test.answer.iter().chain([&test.input]));
        let texts = disputed.map(|disputed| &disputed.input).chain(found);
        texts.map(|text| text.file)
    }
}

/// A text that may be long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StoredText {
    /// The text, or the start of a long one.
    pub text: String,
    /// The size of the whole in bytes.
    pub size: u64,
    /// The name of the whole among the task's files.
    #[schema(value_type = String)]
    pub file: Digest,
}

/// A valid input on which all accepted solutions agree, and which closes some gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProposedTest {
    pub input: StoredText,
    pub answer: Option<StoredText>,
    /// The generator call that gave the input, or that it is a variation of others.
    pub origin: String,
    /// The gaps, as in `judge harden --json`.
    #[schema(value_type = Vec<Object>)]
    pub closes: Vec<Gap>,
}

/// A valid input that one of the package's accepted solutions fails. It is never added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DisputedInput {
    /// The solution's path below the submissions folder.
    pub path: String,
    #[schema(value_type = String)]
    pub verdict: Verdict,
    pub message: String,
    pub input: StoredText,
    /// The start of the solution's output.
    pub output: Option<String>,
    /// The start of the reference solution's output.
    pub answer: Option<String>,
}

/// What the found tests would do to the site's accepted submissions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SubmissionImpact {
    /// How many pass all found tests. None is run if no test was found.
    pub passing: usize,
    pub failing: Vec<FailingAcceptedSubmission>,
    /// Those that the worker could not build or judge.
    pub unjudged: Vec<SubmissionId>,
    /// Whether some were left out, because of the bounds on their number and size.
    pub cut: bool,
}

impl SubmissionImpact {
    pub fn tried(&self) -> usize {
        self.passing + self.failing.len() + self.unjudged.len()
    }
}

/// An accepted submission that fails a found test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailingAcceptedSubmission {
    pub id: SubmissionId,
    pub user: UserName,
    #[schema(value_type = String)]
    pub verdict: Verdict,
    /// The number of the first found test that it fails, from 1.
    pub test: usize,
    pub message: String,
}

/// The finished rounds of a search, and the submissions that have been judged since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HardeningCheckpoint {
    pub report: HardeningReport,
    pub seconds_left: u32,
    /// The length of the next round.
    pub round_seconds: u32,
}
