//! A submission, built by its problem's rules.

use std::sync::Arc;

use anyhow::Result;
use problem::{BuildRules, Problem, Size};

use super::{Built, Role};
use crate::{Engine, Language, Source};

/// Why the rules do not admit a submission.
fn objection(rules: &BuildRules, source: &Source) -> Option<String> {
    let language = &source.language;
    if !rules.languages.is_empty() && !rules.languages.contains(&language.id) {
        let allowed: Vec<_> = rules.languages.iter().map(|id| id.as_str()).collect();
        return Some(format!(
            "the problem does not allow {}, only: {}",
            language.name,
            allowed.join(", ")
        ));
    }
    let size = Size(
        source
            .files
            .iter()
            .map(|file| file.bytes.len() as u64)
            .sum(),
    );
    let limit = rules
        .largest_source
        .filter(|&limit| size > limit && !language.is_executable())?;
    Some(format!(
        "the source has {size}, over the problem's limit of {limit}"
    ))
}

impl Engine {
    /// Builds a submission with the files that the problem adds to it.
    pub fn build_for(&self, problem: &Problem, source: &Source) -> Result<Built> {
        let rules = &problem.build_rules;
        if let Some(why) = objection(rules, source) {
            return Ok(Built::Failed(problem::text::harmless(&why)));
        }
        let treated = source.treated(problem)?;
        let mut source = treated.as_ref().unwrap_or(source).with_included(problem)?;
        let own = &source.language;
        source.language = Arc::new(Language {
            build_time: rules
                .compiler
                .time
                .map_or(own.build_time, |time| time.max(own.build_time)),
            build_memory: rules
                .compiler
                .memory
                .map_or(own.build_memory, |size| size.max(own.build_memory)),
            ..Language::clone(own)
        });
        let mut built = self.build(&source, Role::Submission, &problem.secrets())?;
        if let Built::Ready(program) = &mut built
            && rules.data_at_hand
        {
            let others = source.files.into_iter().skip(usize::from(source.lone));
            program.data = others
                .filter(|file| !super::stage::in_language(&file.path, &source.language))
                .collect();
        }
        Ok(built)
    }
}
