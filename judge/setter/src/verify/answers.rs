//! Checks that the checker accepts the answers, and is right about the package's example outputs.

use engine::{BuiltTools, InputSource, Verdict};
use problem::text::pluralize;
use problem::{Checker, Format, Test};

use super::report::{CheckResult, VerifyReport};
use crate::context::SetterContext;

pub fn check_answers(
    context: SetterContext,
    built_tools: &BuiltTools,
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    (context.progress)("checking the answers");
    // In the ICPC format, an answer that is not shown as a sample may be only a hint to the
    // checker.
    let may_be_hints = problem.package.format == Format::Icpc
        && matches!(problem.judging.checker, Checker::Program(..));
    let is_output = |test: &&Test| {
        !may_be_hints || (test.name.is_sample() && test.settings.statement_data.is_none())
    };
    let tests = problem.tests.iter().filter(is_output);
    let answered: Vec<_> = tests
        .filter_map(|test| Some((test, test.answer.as_ref()?)))
        .collect();
    let new_checker = || built_tools.output_checker();
    let messages =
        context.parallel_map_with(&answered, new_checker, |checker, (test, answer)| {
            let outcome = checker.check(test, InputSource::Answer(problem, answer));
            let message = format!(
                "the checker gives {} to the answer of {}: {}",
                outcome.verdict, test.name, outcome.message
            );
            // A checker's failure ends the check, since it would repeat on the other tests.
            anyhow::ensure!(outcome.verdict != Verdict::JudgeError, message);
            Ok((outcome.verdict != Verdict::Accepted).then_some(message))
        })?;
    for message in messages.into_iter().flatten() {
        report.error(message);
    }
    let answers = pluralize(answered.len(), "answer");
    Ok((!answered.is_empty()).then(|| format!("the checker accepts {answers}")))
}

pub fn check_example_outputs(built_tools: &BuiltTools, report: &mut VerifyReport) -> CheckResult {
    let problem = built_tools.problem;
    let examples = &problem.validation.output_examples;
    let mut output_checker = built_tools.output_checker();
    for example in examples {
        let output = match problem.package.format {
            Format::Native => InputSource::Answer(problem, &example.output),
            _ => InputSource::Raw(&example.output),
        };
        let outcome = output_checker.check(&example.test, output);
        let accepted = outcome.verdict == Verdict::Accepted;
        if accepted != example.valid || outcome.verdict == Verdict::JudgeError {
            let expected = if example.valid { "accept" } else { "reject" };
            let message = format!(
                "the checker must {expected} {}, but gives {}: {}",
                example.test.name, outcome.verdict, outcome.message
            );
            report.error(message.trim_end_matches([':', ' ']));
        }
    }
    let outputs = pluralize(examples.len(), "example output");
    Ok((!examples.is_empty()).then(|| format!("the checker is right about {outputs}")))
}
