//! The input and the result of a contest's similarity check.

use problem::text::normalize_text;
use serde::{Deserialize, Serialize};
use similarity::Mark;

use crate::{SubmissionId, SubmittedProgram};

/// The job's only file, as JSON. It is too large for a job's specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarityInput {
    /// For each problem, at most one submission of each team.
    pub problems: Vec<Vec<(SubmissionId, SubmittedProgram)>>,
    /// The texts of the starter code, in any languages.
    pub starter: Vec<String>,
    /// How many submissions were too large to be included.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimilarityReport {
    pub compared: usize,
    /// The submissions that were too large, or in a language that cannot be compared.
    pub left_out: usize,
    /// The likeliest first.
    pub pairs: Vec<SimilarPair>,
    /// How many more pairs were found.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimilarPair {
    pub submissions: [SubmissionId; 2],
    pub score: f64,
    /// The marks in the [`texts`](SubmittedProgram::texts) of each.
    pub marks: [Vec<Mark>; 2],
}

/// A source without its byte order mark and CRs, or `None` if it is binary.
pub fn source_text(bytes: &[u8]) -> Option<String> {
    let bytes = normalize_text(bytes)
        .ok()
        .filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

impl SubmittedProgram {
    /// The names and contents of the files that are text.
    pub fn texts(&self) -> Vec<(&str, String)> {
        let files = self.files.iter();
        files
            .filter_map(|(name, file)| Some((name.as_str(), source_text(&file.0)?)))
            .collect()
    }
}
