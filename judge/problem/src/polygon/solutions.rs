//! A package's solutions, and what their tags promise.

use super::Package;
use super::programs::source_of;
use crate::VerdictClass::{
    Accepted, MemoryLimit, PresentationError, RuntimeError, TimeLimit, WrongAnswer,
};
use crate::xml::{all, attribute, first};
use crate::{Expectation, Problem, Promise, Result, Submission, TestRule};

pub fn read(package: &Package, problem: &mut Problem) -> Result<()> {
    for node in all(package.top, "assets/solutions/solution") {
        let tag = attribute(node, "tag").unwrap_or_default();
        if tag == "do-not-run" {
            continue;
        }
        let source = package.child(node, "source")?;
        let relative = attribute(source, "path").unwrap_or_default();
        let name = relative
            .strip_prefix("solutions/")
            .unwrap_or(relative)
            .to_owned();
        let mut warn = |what: &str| {
            problem
                .warnings
                .push(package.warning(format!("the solution {name} {what}")))
        };
        if package.optional_file(relative)?.is_none() {
            warn("is missing");
            continue;
        }
        let has_exceptions = first(node, "extra-tags/extra-tag").is_some();
        if has_exceptions {
            warn("has tags for single groups or test sets, which are not checked");
        }
        let Some(expectation) = expectation(tag, has_exceptions) else {
            warn(&format!("has the unknown tag `{tag}`, so it is left out"));
            continue;
        };
        let program = source_of(package, node)?;
        if tag == "main" {
            problem.reference = Some(program.clone());
        }
        problem.submissions.push(Submission {
            name,
            program,
            expectation,
        });
    }
    problem.submissions_dir = package.root.optional("solutions")?;
    Ok(())
}

/// A tag names the only ways in which a solution may fail, and it must fail in one of them.
fn expectation(tag: &str, has_exceptions: bool) -> Option<Expectation> {
    let failures = match tag {
        "main" | "accepted" => return Some(Expectation::Accepted),
        "rejected" | "failed" => return Some(Expectation::Rejected),
        "wrong-answer" => vec![WrongAnswer, PresentationError],
        "presentation-error" => vec![PresentationError],
        "time-limit-exceeded" | "time-limit-exceeded-or-accepted" => vec![TimeLimit],
        "memory-limit-exceeded" => vec![MemoryLimit],
        "time-limit-exceeded-or-memory-limit-exceeded" => vec![TimeLimit, MemoryLimit],
        "runtime-error" => vec![RuntimeError],
        _ => return None,
    };
    let mut rule = TestRule::default();
    if !has_exceptions {
        rule.permitted = [&[Accepted][..], &failures].concat();
    }
    if !tag.ends_with("-or-accepted") {
        rule.required = failures;
    }
    Some(Expectation::Declared(Box::new(Promise {
        text: tag.to_owned(),
        rules: vec![rule],
        ..Promise::default()
    })))
}
