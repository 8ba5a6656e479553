//! What a job produced, with nothing withheld. The server's `policy` decides who sees which part.

use engine::{Excerpt, Judgement, TestResult, Verdict};
use serde::{Deserialize, Serialize};
use setter::{Severity, VerifyReport};
use utoipa::ToSchema;

use crate::{Digest, HardeningReport, SimilarityReport};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobOutcome {
    /// A program was judged, on all tests or on the samples.
    Judged(JudgedProgram),
    /// A program ran on the user's own input.
    Ran(CustomRun),
    /// The checker gave a verdict on an output.
    Checked {
        verdict: Verdict,
        message: String,
        score: Option<f64>,
    },
    /// A version of the problem was made.
    Revised(RevisionReport),
    /// The request is at fault.
    Refused { message: String },
    /// The judge, or one of the problem's programs, is at fault.
    Failed { message: String },
    /// A program ran on one of the problem's tests, or on an input that it fails.
    Detailed(Box<DetailedRun>),
    /// A search found no small failing input.
    NotFound { message: String },
    /// The search for what the tests miss has ended.
    Hardened(Box<HardeningReport>),
    /// A similarity check has ended.
    Compared(SimilarityReport),
    /// An admin ended the job.
    Cancelled,
}

impl JobOutcome {
    /// The cause, if the outcome is a JE.
    pub fn judge_error(&self) -> Option<&str> {
        match self {
            Self::Judged(JudgedProgram { judgement, .. }) => {
                (judgement.verdict == Verdict::JudgeError).then_some(&judgement.message)
            }
            Self::Failed { message } => Some(message),
            _ => None,
        }
    }
}

/// The engine's judgement of a program, and whether the program compiled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgedProgram {
    #[serde(flatten)]
    pub judgement: Judgement,
    /// If this is set, a CE came from starting the program on a test and not from the compiler.
    pub built: bool,
    /// Whether this is the JE of a job that an admin ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
}

impl JudgedProgram {
    /// The size of the messages and outputs, which the program has a say in.
    pub fn text_bytes(&self) -> u64 {
        let tests = self.judgement.tests.iter();
        let texts = tests.flat_map(|test| test.output.iter().chain([&test.message]));
        let texts = texts.chain([&self.judgement.message]);
        texts.map(|text| text.len() as u64).sum()
    }

    /// A verdict that was reached without running a test.
    pub fn untested(verdict: Verdict, message: String) -> Self {
        Self {
            judgement: Judgement::untested(verdict, message),
            built: false,
            cancelled: false,
        }
    }
}

/// A run on the user's own input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CustomRun {
    pub test: TestResult,
    pub stderr: String,
    /// Why the output was not checked, if it was not.
    pub unchecked: Option<String>,
}

/// A run with its input, output and answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetailedRun {
    pub test: TestResult,
    pub input: Option<RunText>,
    pub output: Option<RunText>,
    pub answer: Option<RunText>,
    pub stderr: String,
}

/// The input, the output or the answer of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunText {
    pub excerpt: Excerpt,
    /// The size of the whole text in bytes.
    pub size: u64,
    /// The whole text, if it is stored.
    pub file: Option<Digest>,
}

/// How a new version of a problem was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Revised)]
pub struct RevisionReport {
    /// The version's number, which the server fills in.
    pub version: Option<u32>,
    /// Whether it became the current version, which the server fills in.
    pub current: bool,
    /// The `verify` report on an upload.
    pub verified: Option<Verification>,
    pub added: Option<AddedTestSummary>,
    /// What became of each test that had been added on the site.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carried: Vec<CarriedTest>,
    /// What became of each test that `harden` found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<CarriedTest>,
}

/// A test that was added to an earlier version, or that `harden` found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CarriedTest {
    pub name: String,
    /// Why it was not added to this version, if it was not.
    pub dropped: Option<String>,
}

/// The part of `judge verify --json` that a site keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Verification {
    /// Whether there is no error.
    pub ok: bool,
    /// Errors come first.
    pub findings: Vec<VerificationFinding>,
    /// The results of the package's own submissions.
    pub submissions: Vec<VerifiedSubmission>,
    /// The checks that were made and found nothing.
    pub passed: Vec<String>,
    /// The time limit's margins, with the arithmetic.
    pub timing: Vec<String>,
}

/// An error or a warning about a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Finding)]
pub struct VerificationFinding {
    /// `error` or `warning`.
    #[schema(value_type = String)]
    pub severity: Severity,
    pub message: String,
}

/// The result of one of a package's submissions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VerifiedSubmission {
    /// The path below the submissions folder.
    pub path: String,
    /// Null if the submission could not be judged.
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
    /// Whether the verdict is the expected one, or the submission was skipped.
    pub ok: bool,
    /// Whether the submission's language is not installed.
    pub skipped: bool,
    /// The test that decided the verdict.
    pub test: Option<String>,
    /// The reason for the verdict, or for skipping the submission.
    pub message: String,
    /// The points earned, on a scored problem.
    pub score: Option<f64>,
}

impl From<VerifyReport> for Verification {
    fn from(report: VerifyReport) -> Self {
        let finding = |finding: setter::VerifyFinding| VerificationFinding {
            severity: finding.severity,
            message: finding.message,
        };
        let submission = |check: setter::SubmissionCheck| VerifiedSubmission {
            path: check.path,
            verdict: check.verdict,
            ok: check.ok,
            skipped: check.skipped,
            test: check.test.map(|name| name.to_string()),
            message: check.message,
            score: check.score,
        };
        Self {
            ok: report.ok,
            findings: report.findings.into_iter().map(finding).collect(),
            submissions: report.submissions.into_iter().map(submission).collect(),
            passed: report.passed,
            timing: report.timing,
        }
    }
}

/// A test that was added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = AddedTest)]
pub struct AddedTestSummary {
    pub name: String,
    /// Warnings about the test.
    pub notes: Vec<String>,
    /// The package's submissions that fail the test.
    pub catches: Vec<SubmissionFailure>,
}

/// One of a package's submissions that fails a new test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Catch)]
pub struct SubmissionFailure {
    /// The path below the submissions folder.
    pub path: String,
    #[schema(value_type = String)]
    pub verdict: Verdict,
    /// Whether the submission is meant to fail some test.
    pub expected: bool,
}

impl From<setter::AddedTest> for AddedTestSummary {
    fn from(test: setter::AddedTest) -> Self {
        let failure = |failing: setter::FailingSubmission| SubmissionFailure {
            path: failing.path,
            verdict: failing.verdict,
            expected: failing.expected,
        };
        Self {
            name: test.name.to_string(),
            notes: test.notes,
            catches: test.catches.into_iter().map(failure).collect(),
        }
    }
}
