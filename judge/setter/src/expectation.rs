//! Compares a judgement with the expectation that a submission's folder or package states.

use std::collections::HashSet;

use engine::{Judgement, StopPolicy, TestResult, Verdict};
use problem::{DeclaredExpectation, Expectation, Problem, TestRule};

/// Returns a description of the expectation if the judgement does not meet it.
pub fn unmet_expectation(expectation: &Expectation, judgement: &Judgement) -> Option<String> {
    use Verdict::*;
    let verdict = judgement.verdict;
    let (met, wanted) = match expectation {
        Expectation::Accepted => (judgement.is_perfect(), "AC"),
        Expectation::WrongAnswer => (matches!(verdict, WrongAnswer | PresentationError), "WA"),
        Expectation::TimeLimitExceeded => (verdict == TimeLimit, "TLE"),
        Expectation::MemoryLimitExceeded => (verdict == MemoryLimit, "MLE"),
        Expectation::RunTimeError => (verdict == RuntimeError, "RE"),
        Expectation::Rejected => (
            !judgement.is_perfect() && !matches!(verdict, CompileError | JudgeError),
            "a rejection",
        ),
        Expectation::Declared(declaration) => (
            meets_declaration(declaration, judgement),
            declaration.text.as_str(),
        ),
    };
    (!met).then(|| wanted.to_owned())
}

/// Returns the first test with a verdict that the package does not permit there.
pub fn offending_test<'a>(
    expectation: &Expectation,
    judgement: &'a Judgement,
) -> Option<&'a TestResult> {
    let Expectation::Declared(declaration) = expectation else {
        return None;
    };
    let mut tests = judgement.tests.iter();
    tests.find(|test| declaration.rules.iter().any(|rule| forbids(rule, test)))
}

fn forbids(rule: &TestRule, test: &TestResult) -> bool {
    !rule.permitted.is_empty() && !rule.permitted.contains(&test.verdict) && applies_to(rule, test)
}

fn applies_to(rule: &TestRule, test: &TestResult) -> bool {
    rule.scopes().any(|scope| test.name.is_within(scope))
}

/// Whether a submission counts as accepted only because the package's grader forgives a failure.
pub fn is_forgiven(expectation: &Expectation, judgement: &Judgement) -> bool {
    let Expectation::Declared(declaration) = expectation else {
        return false;
    };
    declaration.overall == [Verdict::Accepted]
        && declaration.full_score.is_none()
        && judgement.verdict != Verdict::Accepted
}

/// Returns the stop policy that judges enough tests to check the expectation.
pub fn stop_policy(expectation: &Expectation, scored: bool) -> StopPolicy {
    let Expectation::Declared(declaration) = expectation else {
        return StopPolicy::AtTimeout;
    };
    // In a scored problem, the tests skipped in a failed group cannot change the overall verdict.
    let by_overall_verdict = scored && !declaration.overall.is_empty();
    let restricts_verdicts = |rule: &TestRule| !rule.permitted.is_empty();
    if !by_overall_verdict && declaration.rules.iter().any(restricts_verdicts) {
        StopPolicy::Never
    } else {
        StopPolicy::AtTimeout
    }
}

/// Whether a skipped test could still supply a required verdict or message.
pub fn depends_on_skipped_tests(expectation: &Expectation) -> bool {
    let has_requirement = |rule: &TestRule| !rule.required.is_empty() || rule.message.is_some();
    matches!(expectation, Expectation::Declared(declaration) if declaration.rules.iter().any(has_requirement))
}

fn rules_of(expectation: &Expectation) -> &[TestRule] {
    match expectation {
        Expectation::Declared(declaration) => &declaration.rules,
        _ => &[],
    }
}

/// Whether the expectation restricts the verdict of a test that was not judged.
pub fn restricts_skipped_test(
    expectation: &Expectation,
    problem: &Problem,
    judgement: &Judgement,
) -> bool {
    let judged = HashSet::<_>::from_iter(judgement.tests.iter().map(|test| &test.name));
    let mut skipped = problem
        .tests
        .iter()
        .filter(|test| !judged.contains(&test.name));
    let rules = rules_of(expectation)
        .iter()
        .filter(|rule| !rule.permitted.is_empty());
    let scopes = Vec::from_iter(rules.flat_map(TestRule::scopes));
    skipped.any(|test| scopes.iter().any(|scope| test.name.is_within(scope)))
}

/// Describes what a submission got on the tests that an expectation of one rule is about.
pub fn describe_result(expectation: &Expectation, judgement: &Judgement) -> String {
    let rule = rules_of(expectation).first();
    let mut tests = judgement.tests.iter();
    let failure =
        tests.find(|test| !test.is_perfect() && rule.is_none_or(|rule| applies_to(rule, test)));
    let verdict = failure.map_or("AC".into(), |test| {
        format!("{} on {}", test.verdict, test.name)
    });
    let scored = rule.filter(|rule| rule.score.is_some());
    match scored.and_then(|rule| {
        judgement
            .groups
            .iter()
            .find(|group| group.name == rule.scope)
    }) {
        Some(group) => format!("{}, with {verdict}", group.score),
        None => verdict,
    }
}

fn meets_declaration(declared: &DeclaredExpectation, judgement: &Judgement) -> bool {
    let verdict = judgement.verdict;
    if matches!(verdict, Verdict::JudgeError | Verdict::CompileError) {
        return declared.overall.contains(&verdict);
    }
    let overall = judgement.groups.first().map_or(verdict, |all| all.verdict);
    let meets_score = match (declared.full_score, judgement.score, judgement.max_score) {
        (Some(is_full), Some(score), Some(max)) => is_full == (score >= max),
        _ => true,
    };
    let is_met = |rule| meets_rule(rule, judgement);
    (declared.overall.is_empty() || declared.overall.contains(&overall))
        && meets_score
        && declared.rules.iter().all(is_met)
}

fn meets_rule(rule: &TestRule, judgement: &Judgement) -> bool {
    let tests = || judgement.tests.iter().filter(|test| applies_to(rule, test));
    let is_printed = |text: &str| tests().any(|test| test.message.contains(text));
    let scores_within = |(min, max): (f64, f64)| {
        rule.scopes().all(|scope| {
            let group = judgement.groups.iter().find(|group| group.name == scope);
            group.is_some_and(|group| (min - 1e-6..=max + 1e-6).contains(&group.score))
        })
    };
    !tests().any(|test| forbids(rule, test))
        && (rule.required.is_empty() || tests().any(|test| rule.required.contains(&test.verdict)))
        && rule.message.as_deref().is_none_or(is_printed)
        && rule.score.is_none_or(scores_within)
}
