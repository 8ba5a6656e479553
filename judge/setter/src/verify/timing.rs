//! Whether the time limit leaves room on both sides.

use std::time::Duration;

use anyhow::Result;
use engine::{Judgement, Options, Source, Stop, TestResult, Verdict};
use problem::{Expectation, LimitOverrides, Problem, Submission, Time};

use super::Verified;
use crate::Workshop;

/// The limit should be this many times the slowest accepted run.
const FAST_MARGIN: f64 = 2.0;
/// A solution that is too slow should need this many times the limit.
const SLOW_MARGIN: f64 = 1.5;
const ROUNDING: Duration = Duration::from_millis(500);

fn slowest(judgement: &Judgement) -> Option<(Duration, &TestResult)> {
    judgement
        .tests
        .iter()
        .filter_map(|test| Some((test.report?.cpu, test)))
        .max_by_key(|(cpu, _)| *cpu)
}

pub fn check(shop: Workshop, report: &mut Verified) -> Result<Option<String>> {
    let problem = shop.problem;
    let rows = report.submissions.clone();
    let judged = problem
        .submissions
        .iter()
        .zip(&rows)
        .filter_map(|(s, row)| Some((s, row.judgement.as_ref()?)));
    let limit_of = |judgement: &Judgement| problem.limits.of(&judgement.language).time;

    // Languages with a limit of their own are weighed against that.
    let mut accepted: Vec<_> = (judged.clone())
        .filter(|(submission, judgement)| {
            submission.expectation == Expectation::Accepted
                && judgement.verdict == Verdict::Accepted
        })
        .filter_map(|(submission, judgement)| {
            Some((limit_of(judgement), slowest(judgement)?, &submission.name))
        })
        .collect();
    accepted.sort_by_key(|&(limit, (cpu, _), _)| (limit, std::cmp::Reverse(cpu)));
    accepted.dedup_by_key(|(limit, ..)| *limit);
    for (limit, (cpu, test), name) in accepted {
        let needed = cpu.mul_f64(FAST_MARGIN);
        let relation = if needed <= limit.0 { "<=" } else { ">" };
        let sum = format!(
            "{name} takes {} on {}: {FAST_MARGIN} x {0} = {} {relation} the limit of {limit}",
            Time(cpu),
            test.name,
            Time(needed)
        );
        if needed > limit.0 {
            report.warning(format!("the time limit is tight: {sum}"));
        }
        report.timing.push(sum);
        if limit == problem.limits.base.time {
            let suggested = ROUNDING * needed.div_duration_f64(ROUNDING).ceil().max(1.0) as u32;
            report.suggested_time_limit_ms = Some(suggested.as_millis() as u64);
        }
    }

    for (submission, judgement) in judged {
        if submission.expectation == Expectation::TimeLimitExceeded
            && judgement.verdict == Verdict::TimeLimit
        {
            measure_slow(shop, submission, judgement, limit_of(judgement), report)?;
        }
    }
    if let Some(millis) = report.suggested_time_limit_ms {
        let (suggested, step) = (Time(Duration::from_millis(millis)), Time(ROUNDING));
        report.timing.push(format!("suggested limit: {suggested} ({FAST_MARGIN} x the slowest accepted run, rounded up to {step})"));
    }
    Ok(None)
}

/// Runs a slow solution again with more time, from the test where it first ran out.
fn measure_slow(
    shop: Workshop,
    submission: &Submission,
    first: &Judgement,
    limit: Time,
    report: &mut Verified,
) -> Result<()> {
    let name = &submission.name;
    (shop.progress)(&format!("timing {name}"));
    let from = first.deciding_test().map(|test| &test.name);
    let tests = shop
        .problem
        .tests
        .iter()
        .skip_while(|test| Some(&test.name) != from)
        .cloned()
        .collect();
    let generous = Time(limit.0.mul_f64(SLOW_MARGIN));
    let limits = LimitOverrides {
        time: Some(generous),
        ..LimitOverrides::default()
    };
    let options = Options {
        stop: Stop::AtTimeout,
        jobs: shop.jobs,
        limits,
    };
    let source = Source::read(&submission.program, shop.engine.languages())?;
    let again = shop.engine.judge(
        &Problem {
            tests,
            ..shop.problem.clone()
        },
        &source,
        &options,
        &mut |_| {},
    );
    let wanted = format!("{SLOW_MARGIN} x {limit} = {generous}");
    if let Some(test) = again
        .tests
        .iter()
        .find(|test| test.outcome.verdict == Verdict::TimeLimit)
    {
        report
            .timing
            .push(format!("{name} takes over {wanted} on {}", test.name));
    } else if let Some((cpu, test)) = slowest(&again) {
        let sum = format!(
            "{name} takes only {} on {}, under {wanted}",
            Time(cpu),
            test.name
        );
        report.warning(format!(
            "the time limit is loose, so a faster host may accept it: {sum}"
        ));
        report.timing.push(sum);
    }
    Ok(())
}
