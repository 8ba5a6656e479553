//! Formats a judgement for the terminal, whether it comes from this host or from a server.

use std::time::Duration;

use engine::{Judgement, TestResult, Verdict};
use problem::text::pluralize;

use crate::terminal::{BOLD, hanging, headline, indent, pad, paint, plain, points, say, sayln};

pub fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

pub fn mebibytes(kib: u64) -> String {
    format!("{:.1} MiB", kib as f64 / 1024.0)
}

/// Formats a test's result, after its verdict's `code`. Its name gets a column of this width, and
/// the reason for a failure goes below.
pub fn test_line(test: &TestResult, code: &str, width: usize) -> String {
    let mut text = format!("  {code} {}", pad(test.name.as_str(), width));
    if let Some((time, memory)) = test.cpu_time().zip(test.memory_kib) {
        text += &format!(" {:>11} {:>11}", millis(time), mebibytes(memory));
    }
    match (test.points, test.score) {
        (Some(earned), _) => text += &format!("  {} points", points(earned)),
        (None, Some(share)) if share > 0.0 && share < 1.0 => {
            text += &format!("  {}%", points(share * 100.0))
        }
        _ => {}
    }
    if !test.is_perfect() && !test.message.is_empty() {
        text += &format!("\n{}", indent(&test.message, 6));
    }
    text
}

pub fn out_of(score: f64, max: Option<f64>) -> String {
    let max = max.map(|max| format!(" of {}", points(max)));
    points(score) + &max.unwrap_or_default()
}

/// Prints what follows the tests' lines: the groups that are worth points, the verdict and the
/// notes. `total` counts the problem's tests, judged or not; without it, the judgement may lack some.
pub fn say_conclusion(judgement: &Judgement, total: impl Into<Option<usize>>) {
    for group in judgement.groups.iter().skip(1) {
        if group.max_score != Some(0.0) {
            let score = out_of(group.score, group.max_score);
            sayln!("  {}: {score}", plain(&group.name));
        }
    }
    let text = match total.into() {
        Some(total) => summary(judgement, total),
        None => summary_without_counts(judgement),
    };
    say(match judgement.score {
        Some(score) => format!("{text}; {} points", out_of(score, judgement.max_score)),
        None => text,
    });
    say_notes(judgement);
}

pub fn say_notes(judgement: &Judgement) {
    for note in &judgement.notes {
        sayln!("  {}: {}", paint(BOLD, "note"), hanging(note));
    }
}

fn summary(judgement: &Judgement, total: usize) -> String {
    let head = headline(judgement.verdict);
    let is_accepted = |test: &&TestResult| test.verdict == Verdict::Accepted;
    let passed = judgement.tests.iter().filter(is_accepted).count();
    if judgement.verdict == Verdict::Accepted {
        let time = millis(judgement.max_cpu_time().unwrap_or_default());
        let memory = mebibytes(judgement.max_memory_kib().unwrap_or(0));
        let tests = pluralize(passed, "test");
        format!("{head}: {tests}, at most {time} and {memory}")
    } else if let Some(test) = judgement.deciding_test() {
        let name = plain(&test.name);
        let tests = pluralize(total, "test");
        format!("{head} on {name}: {passed} of {tests} passed")
    } else {
        format!("{}\n{head}", indent(&judgement.message, 2))
    }
}

fn summary_without_counts(judgement: &Judgement) -> String {
    let head = headline(judgement.verdict);
    match judgement.deciding_test() {
        Some(test) => format!("{head} on {}", plain(&test.name)),
        None if judgement.message.is_empty() => head,
        None => format!("{}\n{head}", indent(&judgement.message, 2)),
    }
}
