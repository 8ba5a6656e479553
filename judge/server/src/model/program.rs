//! What a user hands in.

use std::collections::BTreeMap;

use problem::LanguageId;
use serde::{Deserialize, Serialize};

use super::Bytes;

/// Stands for the language of a submission that is only outputs.
pub const OUTPUTS: &str = "output";

/// Files by their relative paths.
pub type Files = BTreeMap<String, Bytes>;

/// A program, or the outputs to an output-only problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// Its language.
    pub language: LanguageId,
    /// Its files; at least one.
    pub files: Files,
}

impl Program {
    /// The bytes in all of its files.
    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.0.len() as u64).sum()
    }
}
