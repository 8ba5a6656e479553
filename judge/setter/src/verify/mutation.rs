//! Feeds mutated inputs to the validators and mutated outputs to the checker, to find what they
//! wrongly accept.

use std::path::Path;

use anyhow::Result;
use engine::{BuiltTools, InputSource, Verdict};
use problem::Test;
use strum::VariantArray;

use super::report::{CheckResult, Severity, VerifyReport};
use crate::context::SetterContext;
use crate::solution::SolutionRunner;
use crate::test_data::{read_input, stored_paths};
use crate::tools::{TestlibFlags, ToolRunner, ToolSet, Validity};

/// The most tests to which each mutation is applied.
const MAX_MUTATED_TESTS: usize = 3;
const MAX_MUTATED_FILE_SIZE: u64 = 4 << 20;

/// The program that gets the mutated files.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum MutationTarget {
    Validator,
    Checker,
}

#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
enum Mutation {
    Empty,
    Truncated,
    ExtraTokens,
    HugeNumbers,
    Junk,
    OtherAnswer,
}

impl Mutation {
    fn describe(self, file_kind: &str) -> String {
        match self {
            Self::Empty => format!("an empty {file_kind}"),
            Self::Truncated => format!("an {file_kind} that is cut short"),
            Self::ExtraTokens => format!("an {file_kind} with extra tokens at its end"),
            Self::HugeNumbers => format!("an {file_kind} with huge numbers"),
            Self::Junk => format!("an {file_kind} of junk bytes"),
            Self::OtherAnswer => "another test's answer".into(),
        }
    }

    /// Returns the mutated text, or `None` if it would have the same tokens as the original.
    fn apply(self, text: &[u8], others: &[&[u8]]) -> Option<Vec<u8>> {
        let differs = |other: &[u8]| tokens(other).ne(tokens(text));
        let mutated = match self {
            Self::Empty => Vec::new(),
            Self::Truncated => {
                let trimmed = text.trim_ascii_end();
                let last_gap = trimmed.iter().rposition(u8::is_ascii_whitespace)?;
                [text[..last_gap].trim_ascii_end(), b"\n"].concat()
            }
            Self::ExtraTokens => [text, b"\n7 extra 7\n"].concat(),
            Self::HugeNumbers => {
                let runs = text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
                let huge: &[u8] = b"98765432109876543210987654321";
                runs.flat_map(|run| if run[0].is_ascii_digit() { huge } else { run })
                    .copied()
                    .collect()
            }
            Self::Junk => b"\x01\xFF\0junk\x80\x1B %s \xC3\x28\n".repeat(3),
            Self::OtherAnswer => others.iter().find(|other| differs(other))?.to_vec(),
        };
        differs(&mutated).then_some(mutated)
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
}

/// Picks a few tests of modest size, spread evenly over the problem.
pub fn tests_to_mutate(tests: &[Test]) -> Vec<&Test> {
    let is_small_file = |path: &Path| {
        path.metadata()
            .is_ok_and(|file| file.len() <= MAX_MUTATED_FILE_SIZE)
    };
    let is_small = |test: &&Test| stored_paths(test).all(is_small_file);
    let small: Vec<_> = tests.iter().filter(is_small).collect();
    let step = small.len().div_ceil(MAX_MUTATED_TESTS).max(1);
    small.into_iter().step_by(step).collect()
}

impl MutationTarget {
    /// Tries each mutation on each original. `accepts` returns whether the program accepts the result,
    /// and fails if the program does. A mutated file can be correct by chance, so a mutation is
    /// reported only if it is accepted on every test.
    fn try_mutations(
        self,
        originals: &[(&Test, Vec<u8>)],
        never_correct: &[Mutation],
        mut accepts: impl FnMut(&Test, Vec<u8>) -> Result<bool>,
        report: &mut VerifyReport,
    ) -> Option<String> {
        let file_kind = match self {
            Self::Validator => "input",
            Self::Checker => "output",
        };
        let others: Vec<&[u8]> = originals
            .iter()
            .map(|(_, text)| &text[..])
            .filter(|_| self == Self::Checker)
            .collect();
        let mut tried = 0;
        for &mutation in Mutation::VARIANTS {
            let description = mutation.describe(file_kind);
            let mut accepted = None;
            let mut refused = false;
            for (test, text) in originals {
                let Some(mutated) = mutation.apply(text, &others) else {
                    continue;
                };
                tried += 1;
                match accepts(test, mutated) {
                    Ok(true) => accepted = accepted.or(Some(&test.name)),
                    Ok(false) => refused = true,
                    Err(error) => {
                        report.error(format!(
                            "the {self} breaks down on {description} (made from {}): {error:#}",
                            test.name
                        ));
                        break;
                    }
                }
            }
            if let Some(name) = accepted.filter(|_| !refused) {
                let severity = if never_correct.contains(&mutation) {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                let message = format!("the {self} accepts {description} (tried on {name})");
                report.add_finding(severity, message);
            }
        }
        (tried > 0).then(|| format!("the {self} withstands {tried} damaged {file_kind}s"))
    }
}

pub fn check_validators(
    context: SetterContext,
    tools: &ToolSet,
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    if problem.validation.validators.is_empty() {
        return Ok(None);
    }
    (context.progress)("attacking the validator");
    let mut originals = Vec::new();
    for test in tests_to_mutate(&problem.tests) {
        originals.push((test, read_input(problem, test)?));
    }
    let mut runner = ToolRunner::new(context, tools);
    let accepts = |test: &Test, input: Vec<u8>| {
        let test = Test {
            input: input.into(),
            ..test.clone()
        };
        // A validator may work only with its group, or only without.
        let is_valid = |validity| matches!(validity, Validity::Valid(_));
        let plain = runner
            .validate_with(&test, TestlibFlags::None)
            .map(is_valid);
        match plain {
            Ok(false) => Ok(false),
            _ => runner.validate(&test).map(is_valid).or(plain),
        }
    };
    let junk = problem.judging.normalize.then_some(Mutation::Junk);
    Ok(MutationTarget::Validator.try_mutations(&originals, junk.as_slice(), accepts, report))
}

pub fn check_checker(
    context: SetterContext,
    built_tools: &BuiltTools,
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    (context.progress)("attacking the checker");
    let mut checker = built_tools.output_checker();
    let build = |source| context.engine.build_solution(problem, source).ok();
    let solution = problem.any_solution().ok().and_then(build);
    let mut runner = SolutionRunner::optional(built_tools, &solution);
    let mut originals = Vec::new();
    for test in tests_to_mutate(&problem.tests) {
        // A solution's output stands in for an answer that is missing or is only a hint to the
        // checker.
        let read = |answer| InputSource::Answer(problem, answer).to_vec().ok();
        let stored = test.answer.as_ref().and_then(read);
        let solved = std::iter::once_with(|| runner.as_mut()?.solve(test).ok()).flatten();
        let is_accepted = |text: &Vec<u8>| {
            checker.check(test, InputSource::Bytes(text)).verdict == Verdict::Accepted
        };
        let output = stored.into_iter().chain(solved).find(is_accepted);
        originals.extend(output.map(|output| (test, output)));
    }
    let accepts = |test: &Test, output: Vec<u8>| {
        let outcome = checker.check(test, InputSource::Bytes(&output));
        anyhow::ensure!(outcome.verdict != Verdict::JudgeError, outcome.message);
        Ok(outcome.is_perfect())
    };
    let never_correct = [Mutation::Junk, Mutation::Empty];
    Ok(MutationTarget::Checker.try_mutations(&originals, &never_correct, accepts, report))
}
