//! The description of a problem's version, from which the site shows it without reading its files.

use std::collections::BTreeMap;

use problem::CheckerKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Digest, LanguageSet};

/// What anyone who may see a problem may know of one version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProblemMetadata {
    pub title: String,
    /// The title by language, if the package has it in several.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub titles: BTreeMap<String, String>,
    /// The contest or archive that the problem comes from.
    pub source: Option<String>,
    #[serde(rename = "rules")]
    pub judging: JudgingInfo,
    /// The statement in each language and format, the preferred one first.
    pub statements: Vec<StatementInfo>,
    pub samples: Vec<Sample>,
    /// The files that can be downloaded, by their paths in URLs.
    pub public_files: BTreeMap<String, Digest>,
    /// The HTML page that replays an output.
    pub visualizer: Option<Digest>,
    /// What a worker needs for judging, besides the submission's language.
    #[serde(rename = "judging_needs")]
    pub judging_languages: LanguageSet,
    /// What a worker needs to validate a new input and compute its answer too.
    #[serde(rename = "answering_needs")]
    pub answering_languages: LanguageSet,
    /// The languages of the generators, if the release that made the version recorded them.
    #[serde(default)]
    pub generator_languages: Option<LanguageSet>,
    /// Whether the package describes tests that have not been generated.
    #[serde(default)]
    pub lacks_tests: bool,
}

/// How a problem is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Rules)]
pub struct JudgingInfo {
    /// The limits for languages that have none of their own.
    #[serde(flatten)]
    pub limits: LimitsInfo,
    /// The limits of languages that have their own, by language ID.
    pub language_limits: BTreeMap<String, LimitsInfo>,
    /// `tokens`, `lines`, `exact`, `floats`, `tesla`, `program` or `interactor`.
    #[schema(value_type = String)]
    pub checker: CheckerKind,
    /// Whether outputs are judged by more than a comparison with the answer.
    pub special_checker: bool,
    /// How a test is run.
    pub kind: ProblemKind,
    /// How many tests there are, samples included.
    pub tests: usize,
    /// How many of the tests are samples.
    pub sample_tests: usize,
    /// The file that a program reads instead of standard input.
    pub input_file: Option<String>,
    /// The file that a program writes instead of standard output.
    pub output_file: Option<String>,
    /// Whether submissions earn points.
    pub scored: bool,
    /// The maximum score, if there is one.
    pub max_score: Option<f64>,
    /// The groups of tests that are worth points.
    pub groups: Vec<Subtask>,
}

/// What a program may use on one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = Bounds)]
pub struct LimitsInfo {
    /// CPU time.
    pub time_limit_ms: u64,
    /// Peak memory.
    pub memory_limit_kib: u64,
    pub output_limit_kib: u64,
}

/// How a test is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Kind)]
pub enum ProblemKind {
    /// The program reads an input and writes an output.
    Batch,
    /// The program talks to an interactor.
    Interactive,
    /// The program is run several times.
    MultiPass,
    /// The inputs are public, and outputs are handed in.
    OutputOnly,
}

/// A group of tests that is worth points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Subtask {
    pub name: String,
    /// The maximum score.
    pub points: f64,
}

/// A sample test, as the statement shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Sample {
    /// The name of its test.
    pub name: String,
    pub input: String,
    /// Null if the checker needs no answer.
    pub answer: Option<String>,
    /// Whether the input or the answer is truncated. The problem's files have the whole text.
    pub cut: bool,
}

/// What a statement is stored as. LaTeX is stored as Markdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = Markup)]
pub enum StatementFormat {
    Markdown,
    Html,
    Pdf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatementInfo {
    /// A language code such as `en`, if the package states one.
    pub language: Option<String>,
    pub markup: StatementFormat,
    /// The statement's key in `public_files`. The files that it refers to are in the same folder.
    pub path: String,
}
