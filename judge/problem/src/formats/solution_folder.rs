//! Reads a *solution folder*: a contestant's sources with tests beside them, and perhaps a
//! `problem.toml`. Its other files are ignored.

use std::path::Path;

use super::common::loose::{loose_tests, use_loose_tests};
use super::{LoadOptions, icpc, plain, polygon};
use crate::config::CONFIG_FILE;
use crate::files::RootDir;
use crate::{Format, Problem, Result, Test, WarningKind};

/// Whether a test's name starts with a source's stem as a word, as `b1` and `B-2` do with `b`.
fn is_named_after(test: &Test, source: &Path) -> bool {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.to_lowercase();
    let is_same_word = |next: char| match stem.chars().next_back() {
        Some(last) if last.is_numeric() => next.is_numeric(),
        _ => next.is_alphabetic(),
    };
    let name = test.name.as_str().to_lowercase();
    let mut rests = name.split('/').filter_map(|part| part.strip_prefix(&stem));
    rests.any(|rest| !rest.starts_with(is_same_word))
}

impl Problem {
    /// Reads a solution folder. One that turns out to be a setter's package is read as such.
    pub fn load_solution_folder(folder: &Path, options: LoadOptions) -> Result<Self> {
        let root = RootDir::with_links(folder, options.links)?;
        let mut problem = Self::in_folder(&root, Format::Native);
        let has_config = folder.join(CONFIG_FILE).exists();
        let is_foreign = folder.join(polygon::DESCRIPTOR).exists()
            || icpc::is_package(folder)
            || plain::has_config(folder);
        if has_config || is_foreign {
            problem = Self::load(folder, options)?;
            let programs = &problem.programs;
            let is_setters = problem.scoring.groups.len() > 1
                || !programs.generators.is_empty()
                || !programs.submissions.is_empty()
                || !problem.validation.validators.is_empty();
            if !has_config || is_setters {
                return Ok(problem);
            }
            let warnings = &mut problem.warnings;
            warnings.retain(|warning| warning.impact != WarningKind::IgnoredFile);
        }
        use_loose_tests(&mut problem, loose_tests(&root)?);
        Ok(problem)
    }

    /// In a folder for several problems, drops the tests that are named after another source, if
    /// some are named after this one. Returns how many it dropped.
    pub fn keep_tests_of(&mut self, source: &Path, others: &[&Path]) -> usize {
        let count = self.tests.len();
        let is_own = |test: &Test| is_named_after(test, source);
        if self.package.loose.is_some() && self.tests.iter().any(is_own) {
            let is_others = |test: &Test| others.iter().any(|other| is_named_after(test, other));
            self.tests.retain(|test| is_own(test) || !is_others(test));
        }
        count - self.tests.len()
    }
}
