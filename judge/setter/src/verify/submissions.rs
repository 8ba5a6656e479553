//! Checks that each submission gets the verdict that is expected of it.

use engine::{EngineError, JudgeReport, Judgement, Source, StopPolicy, Verdict, map_in_threads};
use problem::text::{pluralize, single_line};
use problem::{Expectation, Format, Mode, Submission};

use super::report::{CheckResult, SubmissionCheck, VerifyReport, with_help};
use super::timing;
use crate::context::{SetterContext, check_interrupt};
use crate::expectation::{
    depends_on_skipped_tests, describe_result, is_forgiven, offending_test, restricts_skipped_test,
    stop_policy, unmet_expectation,
};

fn unjudged(submission: &Submission, skipped: bool, message: String) -> Box<SubmissionCheck> {
    Box::new(SubmissionCheck {
        path: submission.name.clone(),
        ok: skipped,
        skipped,
        message,
        ..SubmissionCheck::default()
    })
}

/// Adds the findings on one judged submission. `wanted` describes the expectation that it missed.
fn add_findings(
    name: &str,
    expectation: &Expectation,
    judgement: &Judgement,
    wanted: Option<&str>,
    report: &mut VerifyReport,
) {
    let offending = offending_test(expectation, judgement).filter(|_| wanted.is_some());
    let test = offending.or(judgement.deciding_test());
    let (verdict, message) = match offending {
        Some(test) => (test.verdict, &test.message),
        None => (judgement.verdict, &judgement.message),
    };
    let location = test.map(|test| format!(" on {}", single_line(test.name.as_str())));
    let location = location.unwrap_or_default();
    if let Some(wanted) = wanted {
        let score = judgement.score.map(|n| format!(", with a score of {n}"));
        let score = score.unwrap_or_default();
        let summary =
            format!("{name} must get {wanted}, but gets {verdict}{location}{score}: {message}");
        let mut text = summary.trim_end_matches([':', ' ']).to_owned();
        for note in &judgement.notes {
            text += &format!("\nnote: {note}");
        }
        report.error(text);
    } else if is_forgiven(expectation, judgement) {
        report.warning(format!(
            "{name} gets {verdict}{location}, which the package's grader forgives"
        ));
    } else if verdict == Verdict::Accepted {
        // The only note on an accepted program is that it needed another dialect.
        for note in &judgement.notes {
            report.warning(format!("{name}: {note}"));
        }
    }
}

/// A submission's source, or its row in the report if it cannot be judged.
pub type Built = Result<Source, Box<SubmissionCheck>>;

/// More threads than cores keep those busy while some threads wait for a shared build.
fn thread_count(context: SetterContext) -> usize {
    context.jobs.get() + 2
}

/// Builds every submission.
pub fn build(context: SetterContext) -> Vec<Built> {
    let SetterContext {
        engine, problem, ..
    } = context;
    map_in_threads(
        thread_count(context),
        &problem.programs.submissions,
        |submission| {
            (context.progress)(&format!("building {}", submission.name));
            if problem.package.format != Format::Native
                && problem.judging.mode != Mode::OutputOnly
                && let Some(why) = Source::unknown_language(&submission.program, engine.languages())
            {
                return Err(unjudged(submission, true, why));
            }
            let source = context.read_submission(&submission.program);
            let source = source.map_err(|error| unjudged(submission, false, error.message))?;
            match engine.build_submission(problem, &source) {
                Err(EngineError::MissingTool { message }) => {
                    Err(unjudged(submission, true, message))
                }
                _ => Ok(source),
            }
        },
    )
}

fn judge(context: SetterContext, submission: &Submission, source: &Source) -> JudgeReport {
    let problem = context.problem;
    (context.progress)(&format!("judging {}", submission.name));
    timing::run_with_margin(context, submission, source);
    let expectation = &submission.expectation;
    let judged = context.judge(source, stop_policy(expectation, problem.scoring.scored));
    let stopped_early = (1..problem.tests.len()).contains(&judged.judgement.tests.len());
    let is_unmet = |expectation| unmet_expectation(expectation, &judged.judgement).is_some();
    let is_in_doubt =
        |further| is_unmet(further) || restricts_skipped_test(further, problem, &judged.judgement);
    if stopped_early
        && ((depends_on_skipped_tests(expectation) && is_unmet(expectation))
            || submission.further_expectations.iter().any(is_in_doubt))
    {
        return context.judge(source, StopPolicy::Never);
    }
    judged
}

pub fn check(context: SetterContext, sources: &[Built], report: &mut VerifyReport) -> CheckResult {
    let problem = context.problem;
    if let Err(error) = problem.any_solution() {
        report.error(with_help(&error));
    }
    // A timeout cannot be split between cores, so those submissions must not come last.
    let mut queue = Vec::from_iter(problem.programs.submissions.iter().zip(sources).enumerate());
    queue.sort_by_key(|(_, (submission, _))| submission.expectation == Expectation::Accepted);
    let mut results = map_in_threads(
        thread_count(context),
        &queue,
        |&(index, (submission, source))| {
            (
                index,
                source
                    .as_ref()
                    .map(|source| judge(context, submission, source)),
            )
        },
    );
    check_interrupt()?;
    results.sort_by_key(|(index, _)| *index);
    for (submission, (_, result)) in problem.programs.submissions.iter().zip(results) {
        let name = single_line(&submission.name);
        let judged = match result {
            Ok(judged) => judged,
            Err(row) => {
                if row.skipped {
                    report.warning(format!("{name} is skipped: {}", row.message));
                } else {
                    report.error(format!("{name}: {}", row.message));
                }
                report.submissions.push(SubmissionCheck::clone(row));
                continue;
            }
        };
        let expectation = &submission.expectation;
        let judgement = &judged.judgement;
        let test = judgement.deciding_test().map(|test| test.name.clone());
        let wanted = unmet_expectation(expectation, judgement);
        add_findings(&name, expectation, judgement, wanted.as_deref(), report);
        let mut ok = wanted.is_none();
        // A submission that could not run already has its error.
        let has_run = !matches!(
            judgement.verdict,
            Verdict::CompileError | Verdict::JudgeError
        );
        for further in submission.further_expectations.iter().filter(|_| has_run) {
            if let Some(wanted) = unmet_expectation(further, judgement) {
                let found = describe_result(further, judgement);
                report.error(format!("{name} must get {wanted}, but gets {found}"));
                ok = false;
            }
        }
        report.submissions.push(SubmissionCheck {
            path: submission.name.clone(),
            verdict: Some(judgement.verdict),
            ok,
            skipped: false,
            test,
            message: judgement.message.clone(),
            score: judgement.score,
            judged: Some(judged),
        });
    }
    let judged = report.submissions.iter().filter(|row| !row.skipped).count();
    let submissions = pluralize(judged, "submission");
    Ok((judged > 0).then(|| format!("{submissions} with the expected verdict")))
}
