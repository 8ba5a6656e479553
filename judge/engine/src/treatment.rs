//! What a problem does to a submission's text before it is built.

use anyhow::{Result, bail, ensure};
use problem::{Problem, Treatment, text};

use crate::Source;

impl Source {
    /// This source between the code that the problem puts around it, if it puts any.
    pub(crate) fn treated(&self, problem: &Problem) -> Result<Option<Self>> {
        let (before, after) = match problem.treatments.get(&self.language.id) {
            None => return Ok(None),
            Some(Treatment::Refuse(reason)) => bail!("{reason}"),
            Some(Treatment::Wrap(before, after)) => (before, after),
        };
        let mut own = problem.submissions.iter().map(|own| &own.program.path);
        if own.any(|path| path.as_os_str() == self.name.as_str()) {
            return Ok(None);
        }
        ensure!(
            self.lone,
            "this problem puts code around a submission, which must be one file"
        );
        let mut source = self.clone();
        for file in source.files.iter_mut().take(1) {
            let parts = [before.as_bytes(), &file.bytes, after.as_bytes()];
            let cleaned: std::io::Result<Vec<_>> = parts.into_iter().map(text::clean).collect();
            file.bytes = cleaned?.concat();
        }
        Ok(Some(source))
    }
}
