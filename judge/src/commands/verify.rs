//! `judge verify` checks problems, and shows a grid of their submissions by tests.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use engine::{JudgeReport, RunCacheMode, Verdict, lock, map_in_threads};
use problem::text::{ExcerptFrom, excerpt, pluralize};
use problem::{Error, Problem, Test, Time};
use setter::{SetterContext, Severity, SubmissionCheck, VerifyReport};

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{
    self, BAD, BOLD, DIM, GOOD, Progress, WARN, indent, paint, plain, say, sayln,
};

/// With more tests than this, one cell of the grid stands for several.
const MAX_GRID_COLUMNS: usize = 100;
/// The next problems use the cores that one leaves idle. They all share `--jobs`.
const CONCURRENT_PROBLEMS: usize = 3;
/// Problems are read in batches, since each may hold an unpacked archive and generated tests.
const BATCH_SIZE: usize = 24;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Problems' names or paths [default: this folder if it is a problem, or else all problems]
    #[arg(value_name = "PROBLEM")]
    names: Vec<PathBuf>,
    /// Repeat every run, even one whose result is known from an earlier `verify`
    #[arg(long)]
    fresh: bool,
    /// CPU time for each test, such as 2s or 500ms, instead of the problem's
    #[arg(long, value_name = "TIME", value_parser = Time::limit, allow_hyphen_values = true)]
    time_limit: Option<Time>,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let names = match args.names {
        named if !named.is_empty() => named,
        _ if problem::is_problem(".".as_ref()) && !context.flags.problems.is_dir() => {
            vec![".".into()]
        }
        _ => problem::list(&context.flags.problems)?,
    };
    if names.is_empty() {
        return Err(Error::in_file(&context.flags.problems, "holds no problems").into());
    }
    let mode = if args.fresh {
        RunCacheMode::Fresh
    } else {
        RunCacheMode::Stored
    };
    let read = names.iter().flat_map(|name| context.read_problems(name));
    let with_limit = |mut problem: Problem| {
        if let Some(time) = args.time_limit {
            problem.set_time_limit(time);
        }
        problem
    };
    let mut read = read
        .map(|read| read.and_then(|problem| context.with_pending_tests(problem)))
        .map(|read| read.map(with_limit))
        .peekable();
    let mut status = Status::Success;
    while read.peek().is_some() && !engine::interrupt::requested() {
        let batch = Vec::from_iter(read.by_ref().take(BATCH_SIZE).enumerate());
        status = status.max(verify_batch(context, &batch, mode)?);
    }
    Ok(status)
}

/// Verifies numbered problems side by side, and prints their reports in order.
fn verify_batch(
    context: &Context,
    batch: &[(usize, problem::Result<Problem>)],
    mode: RunCacheMode,
) -> Result<Status> {
    let is_json = context.flags.json;
    let jobs = context.jobs();
    let engine = &context.engine()?.with_job_limit(jobs);
    let bar = Progress::new("");
    let progress = &|activity: &str| bar.set(activity);
    // The number of the next report to print, and the finished ones that wait for it.
    let unprinted = Mutex::new((0, HashMap::new()));
    let statuses = map_in_threads(CONCURRENT_PROBLEMS, batch, |&(number, _)| {
        let read = &batch[number].1;
        let verify = |problem| {
            (
                problem,
                setter::verify(
                    SetterContext {
                        engine,
                        problem,
                        jobs,
                        progress,
                    },
                    mode,
                ),
            )
        };
        let result = read.as_ref().map(verify);
        let status = result
            .as_ref()
            .map_or(Status::Usage, |(_, report)| Status::success_if(report.ok));
        let (next, finished) = &mut *lock(&unprinted);
        finished.insert(number, result);
        while let Some(result) = finished.remove(next) {
            bar.suspend(|| match result {
                Ok((_, report)) if is_json => terminal::json(&report),
                Ok((problem, report)) => show(problem, &report),
                Err(error) => terminal::error(error, is_json),
            });
            *next += 1;
        }
        status
    });
    Ok(statuses.into_iter().max().unwrap_or(Status::Success))
}

fn show(problem: &Problem, report: &VerifyReport) {
    let title = &problem.metadata.title;
    say(paint(BOLD, format!("{title} ({})", problem.id)));
    for check in &report.passed {
        sayln!("  {} {}", paint(GOOD, "ok"), plain(check));
    }
    if !report.submissions.is_empty() {
        show_grid(problem, &report.submissions);
        show_times(&report.submissions);
    }
    if !report.timing.is_empty() {
        sayln!("\n{}", paint(BOLD, "Time limit"));
        say(indent(&report.timing.join("\n"), 2));
    }
    if report.reused > 0 {
        let runs = pluralize(report.reused, "run");
        sayln!(
            "\n{}",
            paint(
                DIM,
                format!("Reused {runs} from an earlier `verify`; --fresh repeats them.")
            )
        );
    }
    say("");
    for finding in &report.findings {
        let label = match finding.severity {
            Severity::Error => paint(BAD, "error"),
            Severity::Warning => paint(WARN, "warning"),
        };
        sayln!("{label}: {}", indent(&finding.message, 4).trim_start());
    }
    let result = if report.ok {
        paint(GOOD, "is sound")
    } else {
        paint(BAD, "is not sound")
    };
    let severities = || report.findings.iter().map(|finding| finding.severity);
    let count = |wanted| severities().filter(|&severity| severity == wanted).count();
    let errors = pluralize(count(Severity::Error), "error");
    let warnings = pluralize(count(Severity::Warning), "warning");
    sayln!("{} {result}: {errors}, {warnings}\n", plain(&problem.id));
}

fn show_grid(problem: &Problem, rows: &[SubmissionCheck]) {
    let tests_in_cell = problem.tests.len().div_ceil(MAX_GRID_COLUMNS).max(1);
    let tests = pluralize(tests_in_cell, "test");
    let legend = format!("({tests} a column: . AC, a verdict's first letter, - not run)");
    sayln!("\n{} {}", paint(BOLD, "Submissions"), paint(DIM, legend));
    let width = terminal::column_width(rows.iter().map(|row| row.path.as_str()));
    for row in rows {
        show_row(problem, row, width, tests_in_cell);
    }
}

/// Shows what each submission used on the tests that it ran.
fn show_times(rows: &[SubmissionCheck]) {
    let width = terminal::column_width(rows.iter().map(|row| row.path.as_str()));
    let line = |row: &SubmissionCheck| {
        let judgement = &row.judged.as_ref()?.judgement;
        let tests = judgement.tests.iter();
        let slowest = tests.clone().max_by_key(|test| test.cpu_time())?;
        let over = if slowest.verdict == Verdict::TimeLimit {
            ">"
        } else {
            ""
        };
        let max = format!("{over}{:.0} ms", slowest.time_ms?);
        let total = format!(
            "{:.0} ms",
            tests.filter_map(|test| test.time_ms).sum::<f64>()
        );
        let memory = format!("{:.1} MiB", judgement.max_memory_kib()? as f64 / 1024.0);
        let (path, test) = (terminal::pad(&row.path, width), plain(&slowest.name));
        Some(format!(
            "     {path} {max:>9} {total:>9} {memory:>11}  {test}"
        ))
    };
    let lines = Vec::from_iter(rows.iter().filter_map(line));
    if !lines.is_empty() {
        let header = format!(
            "{:width$} {:>9} {:>9} {:>11}  slowest test",
            "", "slowest", "total", "memory"
        );
        sayln!("\n{}{}", paint(BOLD, "Times"), paint(DIM, header));
        say(lines.join("\n"));
    }
}

fn show_row(problem: &Problem, row: &SubmissionCheck, width: usize, tests_in_cell: usize) {
    let mark = match (row.skipped, row.ok) {
        (true, _) => paint(DIM, "--"),
        (_, true) => paint(GOOD, "ok"),
        _ => paint(BAD, "!!"),
    };
    let head = format!("  {mark} {}", terminal::pad(&row.path, width));
    let Some(JudgeReport { judgement, .. }) = &row.judged else {
        let reason = if row.skipped { "skipped" } else { "not judged" };
        return sayln!("{head} {reason}");
    };
    let results = judgement.tests.iter();
    let verdicts: HashMap<_, _> = results.map(|test| (&test.name, test.verdict)).collect();
    let cell = |tests: &[Test]| {
        let known = || tests.iter().filter_map(|test| verdicts.get(&test.name));
        match known().find(|&&verdict| verdict != Verdict::Accepted) {
            Some(&verdict) => paint(terminal::style_of(verdict), &verdict.code()[..1]),
            None if known().next().is_some() => paint(GOOD, "."),
            None => paint(DIM, "-"),
        }
    };
    let grid: String = problem.tests.chunks(tests_in_cell).map(cell).collect();
    let verdict = terminal::verdict_cell(judgement.verdict);
    match row.score {
        Some(score) => sayln!("{head} {verdict} {grid} {} points", terminal::points(score)),
        None => sayln!("{head} {verdict} {grid}"),
    }
    if let Some(test) = &row.test {
        let first_line = row.message.lines().next().unwrap_or_default();
        let reason = excerpt(first_line, ExcerptFrom::Start, 1);
        let colon = if reason.is_empty() { "" } else { ": " };
        sayln!("       {}", paint(DIM, format!("{test}{colon}{reason}")));
    }
}
