//! The submissions that come with a problem, and what is expected of them.

use std::path::Path;

use crate::files::{Root, entries};
use crate::{Error, ProgramRef, Result, did_you_mean};

/// The verdict that a submission's folder promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// AC, with the full score.
    Accepted,
    /// WA or PE.
    WrongAnswer,
    /// TLE.
    TimeLimitExceeded,
    /// MLE.
    MemoryLimitExceeded,
    /// RE.
    RunTimeError,
    /// Any failure on a test, or less than the full score.
    Rejected,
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
    /// Its path below the submissions folder.
    pub name: String,
    /// Its source.
    pub program: ProgramRef,
    /// What it must get.
    pub expectation: Expectation,
}

/// The submissions below `folder`. What is not in a folder of a known name goes to `warnings`.
pub(crate) fn read(folder: &Path, warnings: &mut Vec<Error>) -> Result<Vec<Submission>> {
    let root = Root::new(folder)?;
    let mut submissions = Vec::new();
    for (name, expectation) in Expectation::FOLDERS {
        let Some(group) = root.optional(name)? else {
            continue;
        };
        for path in entries(&group)? {
            root.check(&path)?;
            let name = format!("{name}/{}", path.file_name().unwrap_or_default().display());
            submissions.push(Submission {
                name,
                program: ProgramRef::new(path),
                expectation,
            });
        }
    }
    let known = Expectation::FOLDERS.map(|(name, _)| name);
    for path in entries(folder)?.into_iter().filter(|path| path.is_dir()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !known.contains(&&*name) {
            let message = "not the name of an expected verdict, so its submissions are ignored";
            warnings.push(Error::in_file(&path, message).help(did_you_mean(&name, known)));
        }
    }
    Ok(submissions)
}
