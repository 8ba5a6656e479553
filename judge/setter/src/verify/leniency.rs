//! Looks for signs that a problem's own checker accepts outputs that are well-formed but wrong.

use checker::{Builtin, Options};
use engine::{BuildResult, BuiltTools, InputSource, Source, Verdict};
use problem::text::single_line;
use problem::{Checker, Expectation, Format, Problem, Test};

use super::mutation::tests_to_mutate;
use super::report::{CheckResult, VerifyReport};
use super::submissions::Built;
use crate::context::SetterContext;

fn has_own_checker(problem: &Problem) -> bool {
    matches!(problem.judging.checker, Checker::Program(..)) && problem.has_standalone_outputs()
}

/// Warns unless an example shows the checker refusing an output for its content. Damaged outputs
/// cannot show that: only the setter knows what a well-formed but wrong one looks like.
pub fn check_examples(built_tools: &BuiltTools, report: &mut VerifyReport) -> CheckResult {
    let problem = built_tools.problem;
    if problem.package.format != Format::Native || !has_own_checker(problem) {
        return Ok(None);
    }
    let mut checker = built_tools.output_checker();
    let mut examples = problem.validation.output_examples.iter();
    // An invalid example that is accepted has an error of its own.
    if examples.any(|example| {
        let output = InputSource::Answer(problem, &example.output);
        !example.valid && checker.check(&example.test, output).verdict != Verdict::PresentationError
    }) {
        return Ok(None);
    }
    let accepts_without_answer = |test: &Test| {
        let output = InputSource::Answer(problem, test.answer.as_ref()?);
        let unanswered = Test {
            answer: Some(Vec::new().into()),
            ..test.clone()
        };
        Some(checker.check(&unanswered, output).is_perfect())
    };
    let tried = tests_to_mutate(&problem.tests).into_iter();
    let ignores_answer = tried
        .filter_map(accepts_without_answer)
        .reduce(|a, b| a && b);
    let lead = if ignores_answer == Some(true) {
        "the checker ignores the jury's answer, and nothing"
    } else {
        "nothing"
    };
    report.warning(format!(
        "{lead} shows that the checker refuses an output that is well-formed but wrong, such as one that is not optimal; put one in tests/invalid_output/"
    ));
    Ok(None)
}

/// Points at the checker if a wrong solution passes with an output that is not the answer.
pub fn check_passing_submissions(
    context: SetterContext,
    built_tools: &BuiltTools,
    sources: &[Built],
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    if !has_own_checker(problem) {
        return Ok(None);
    }
    let mut warnings = Vec::new();
    let submissions = problem.programs.submissions.iter().zip(sources);
    for ((submission, source), row) in submissions.zip(&report.submissions) {
        let must_be_wrong = matches!(
            submission.expectation,
            Expectation::WrongAnswer | Expectation::Rejected | Expectation::Declared(_)
        );
        let passes = row
            .judged
            .as_ref()
            .is_some_and(|judged| judged.judgement.is_perfect());
        if must_be_wrong
            && passes
            && !row.ok
            && let Ok(source) = source
            && let Some(difference) = first_difference(context, built_tools, source)
        {
            warnings.push(format!(
                "the checker may be too lenient: it accepts the output of {}, which differs from the answer {difference}",
                single_line(&submission.name)
            ));
        }
    }
    warnings
        .into_iter()
        .for_each(|warning| report.warning(warning));
    Ok(None)
}

/// Describes the first test on which a program's tokens are not those of the answer.
fn first_difference(
    context: SetterContext,
    built_tools: &BuiltTools,
    source: &Source,
) -> Option<String> {
    let problem = context.problem;
    let BuildResult::Ready(program) = context.engine.build_submission(problem, source).ok()? else {
        return None;
    };
    let mut runner = built_tools.test_runner(&program, program.language.limits_for(problem));
    problem.tests.iter().find_map(|test| {
        let mut answer = problem.open_answer(test.answer.as_ref()?).ok()?;
        let output = runner.answer(test, &program.name).ok()?;
        let tokens = Builtin::Tokens(Options::default());
        let outcome = tokens.check(
            &mut std::io::empty(),
            &mut output.reader(),
            Some(&mut answer),
        );
        let differs = outcome.verdict == checker::Verdict::WrongAnswer;
        differs.then(|| format!("on {}: {}", test.name, outcome.message))
    })
}
