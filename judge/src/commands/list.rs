//! `judge list` prints a table of the problems.

use anstyle::Style;
use anyhow::Result;
use problem::{Error, Problem};
use serde_json::{Value, json};

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, BOLD, plain};

const HEADINGS: [&str; 7] = [
    "problem", "title", "time", "memory", "tests", "checker", "source",
];

pub fn time_limit(problem: &Problem) -> String {
    if problem.needs_time_limit() {
        "unstated".into()
    } else {
        problem.judging.limits.base.time.to_string()
    }
}

/// The JSON fields that `list` and `show` share.
pub fn summary(problem: &Problem) -> Value {
    let limits = problem.judging.limits.base;
    json!({
        "problem": problem.id,
        "title": problem.metadata.title,
        "source": problem.metadata.source,
        "time_limit_ms": (!problem.needs_time_limit()).then_some(limits.time.0.as_millis()),
        "memory_limit_kib": limits.memory.0 >> 10,
        "checker": problem.checker_kind(),
        "tests": problem.tests.len(),
    })
}

pub fn run(context: &Context) -> Result<Status> {
    let paths = problem::list(&context.flags.problems)?;
    if paths.is_empty() {
        let help = "start one with `judge new`, or name another folder with --problems".to_owned();
        terminal::warning(&Error::in_file(&context.flags.problems, "holds no problems").help(help));
        return Ok(Status::Success);
    }
    let mut status = Status::Success;
    let mut rows = vec![HEADINGS.map(String::from)];
    let one_line = |text: &str| plain(text.replace('\n', " "));
    for read in paths.iter().flat_map(|path| context.read_problems(path)) {
        match read {
            Ok(problem) if context.flags.json => terminal::json(&summary(&problem)),
            Ok(problem) => rows.push([
                plain(&problem.id),
                one_line(&problem.metadata.title),
                time_limit(&problem),
                problem.judging.limits.base.memory.to_string(),
                problem.tests.len().to_string(),
                problem.checker_kind().to_string(),
                one_line(problem.metadata.source.as_deref().unwrap_or_default()),
            ]),
            Err(error) => {
                terminal::error(&error, context.flags.json);
                status = Status::Usage;
            }
        }
    }
    if rows.len() > 1 {
        let styled = |(index, row): (usize, [String; 7])| {
            let style = if index == 0 { BOLD } else { Style::new() };
            Vec::from(row.map(|text| (style, text)))
        };
        let table = Vec::from_iter(rows.into_iter().enumerate().map(styled));
        terminal::say_table(&table, |_| false);
    }
    Ok(status)
}
