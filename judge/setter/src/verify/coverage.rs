//! Checks that there are wrong and partial solutions to show what the tests and subtasks catch.

use std::collections::HashSet;

use engine::{Judgement, TestResult};
use problem::text::single_line;
use problem::{Expectation, Format, GroupId, Problem, Submission};

use super::groups::{list_groups, subtasks};
use super::report::{SubmissionCheck, VerifyReport};

/// Whether a submission is meant to fall short of the full score.
fn is_wrong(submission: &Submission, row: &SubmissionCheck) -> bool {
    let is_perfect = row
        .judged
        .as_ref()
        .is_some_and(|judged| judged.judgement.is_perfect());
    match &submission.expectation {
        Expectation::Accepted => false,
        Expectation::Declared(_) => !(row.ok && is_perfect),
        _ => true,
    }
}

/// Needs a row in the report for each of the problem's submissions.
pub fn check(problem: &Problem, report: &mut VerifyReport) {
    let format = problem.package.format;
    // The other formats have no place for a wrong solution.
    if !matches!(format, Format::Native | Format::Icpc | Format::Polygon)
        || report.submissions.is_empty()
    {
        return;
    }
    let all = problem.programs.submissions.iter().zip(&report.submissions);
    let wrong = Vec::from_iter(all.filter(|(submission, row)| is_wrong(submission, row)));
    if wrong.is_empty() {
        let fix = if format == Format::Polygon {
            ""
        } else {
            "; put one in the submissions' folder wrong_answer"
        };
        return report.warning(format!(
            "there is no wrong solution, so nothing shows that the tests catch a mistake{fix}"
        ));
    }
    let judged = wrong
        .into_iter()
        .filter_map(|(submission, row)| Some((submission, &row.judged.as_ref()?.judgement)));
    for warning in partial_score_warnings(problem, &Vec::from_iter(judged)) {
        report.warning(warning);
    }
}

/// Returns the tests of a group on which a submission falls short.
fn failures<'a>(
    problem: &Problem,
    judgement: &'a Judgement,
    group: GroupId,
) -> Vec<&'a TestResult> {
    let members = problem.tests.iter().filter(|test| test.group == group);
    let names = HashSet::<_>::from_iter(members.map(|test| &test.name));
    let results = judgement.tests.iter();
    results
        .filter(|result| !result.is_perfect() && names.contains(&result.name))
        .collect()
}

fn partial_score_warnings(problem: &Problem, wrong: &[(&Submission, &Judgement)]) -> Vec<String> {
    let subtasks = Vec::from_iter(subtasks(problem).into_keys());
    // The last subtask is usually the whole problem, which only a full solution earns.
    let Some((_, easier @ [first, ..])) = subtasks.split_last() else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    for (submission, judgement) in wrong {
        // A wrong answer or a crash often deserves nothing, but a slow solution has a subtask.
        let is_partial = matches!(
            submission.expectation,
            Expectation::TimeLimitExceeded
                | Expectation::MemoryLimitExceeded
                | Expectation::Rejected
        );
        if is_partial
            && problem.package.format == Format::Native
            && submission.further_expectations.is_empty()
            && judgement.score == Some(0.0)
        {
            let failure = failures(problem, judgement, *first)
                .first()
                .map(|test| format!(": it gets {} on {}", test.verdict, test.name));
            warnings.push(format!(
                "{} scores 0, so it solves no subtask{}; if that is meant, declare `score = 0` in a [[submission]]",
                single_line(&submission.name),
                failure.unwrap_or_default()
            ));
        }
    }
    for &group in easier {
        let earns = |judgement: &Judgement| {
            judgement
                .groups
                .get(group.0)
                .is_some_and(|result| result.score > 0.0)
        };
        if wrong.iter().any(|(_, judgement)| earns(judgement)) {
            continue;
        }
        // The submission that gets furthest is probably the one that was written for the group.
        let first_failure = |&(submission, judgement): &(&Submission, &Judgement)| {
            let test = *failures(problem, judgement, group).first()?;
            let position = problem.tests.iter().position(|own| own.name == test.name);
            let name = single_line(&submission.name);
            Some((
                position,
                format!(
                    "; the closest, {name}, gets {} on {}",
                    test.verdict, test.name
                ),
            ))
        };
        let closest = wrong.iter().filter_map(first_failure).max();
        warnings.push(format!(
            "no partial solution scores in {}, so nothing shows that it is easier than the whole problem{}",
            list_groups(problem, &[group]),
            closest.unwrap_or_default().1
        ));
    }
    warnings
}
