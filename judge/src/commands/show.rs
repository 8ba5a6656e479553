//! `judge show` prints a problem's statement, limits and samples.

use std::path::{Path, PathBuf};

use anyhow::Result;
use problem::text::{ExcerptFrom, excerpt};
use problem::{Error, Limits, Markup, Problem};
use serde_json::{Value, json};
use statement::{Document, Sample, read_samples, statements_in};

use super::list::{summary, time_limit};
use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, BOLD, indent, paint, plain, say, sayln};

const MAX_SAMPLE_LINES: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A problem's name or path
    problem: PathBuf,
    /// The language of the statement and the title, such as `zh`
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
}

/// Reads a problem in order to show it. A time limit that cannot be inferred is only a warning.
pub fn timed_problem_to_show(context: &Context, name: &Path) -> Result<Problem> {
    let mut problem = context.problem_to_show(name)?;
    if let Err(error) = context.infer_time_limit(&mut problem) {
        terminal::warning(&Error::new(format!("{error:#}")));
    }
    Ok(problem)
}

fn keep_language(problem: &mut Problem, language: &str) {
    let mut warnings = Vec::new();
    let statements = statements_in(problem, Some(language), &mut warnings);
    problem.metadata.statements = statements.into_iter().cloned().collect();
    problem.metadata.title = problem.metadata.title_in(Some(language)).to_owned();
    for warning in warnings {
        terminal::warning(&Error::new(warning));
    }
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let mut problem = timed_problem_to_show(context, &args.problem)?;
    if let Some(language) = &args.language {
        keep_language(&mut problem, language);
    }
    let statements = &problem.metadata.statements;
    let read = |statement| Document::read(&problem, statement).transpose();
    let statement = statements.iter().find_map(read).transpose()?;
    let pdf = statements.iter().find(|file| file.markup == Markup::Pdf);
    let pdf = pdf.map(|file| {
        // The path names the archive, since the unpacked copy is removed when this command ends.
        let named = context.with_archive_paths(Error::in_file(&file.path, ""));
        named.file.unwrap_or_default().display().to_string()
    });
    let samples = read_samples(&problem)?;
    if context.flags.json {
        let mut object = summary(&problem);
        object["statement"] = json!(statement.map(|document| document.markdown()));
        object["statement_pdf"] = json!(pdf);
        object["samples"] = samples.iter().map(sample_json).collect();
        for language in problem.judging.limits.by_language.keys() {
            let Limits { time, memory, .. } = problem.judging.limits.of(language);
            object["language_limits"][language.as_str()] =
                json!({ "time_limit_ms": time.0.as_millis(), "memory_limit_kib": memory.0 >> 10 });
        }
        terminal::json(&object);
        return Ok(Status::Success);
    }
    show_header(context, &problem);
    if let Some(path) = &pdf {
        sayln!("PDF:     {}", plain(path));
    }
    let body = match &statement {
        Some(document) => document.text(),
        None if pdf.is_some() => "(The statement is in the PDF.)".to_owned(),
        None => "(There is no statement.)".to_owned(),
    };
    say("");
    for line in body.lines() {
        say(line
            .strip_prefix("## ")
            .map_or_else(|| plain(line), |heading| paint(BOLD, heading)));
    }
    for (number, sample) in (1..).zip(samples) {
        show_sample("input", number, &sample.input);
        if let Some(answer) = &sample.answer {
            show_sample("output", number, answer);
        }
    }
    Ok(Status::Success)
}

fn sample_json(sample: &Sample) -> Value {
    json!({ "name": sample.test.name, "input": sample.input, "answer": sample.answer })
}

fn show_sample(part: &str, number: usize, text: &str) {
    let shown = excerpt(text, ExcerptFrom::Start, MAX_SAMPLE_LINES);
    sayln!("\n{}", paint(BOLD, format!("Sample {part} {number}")));
    say(indent(&shown, 0));
}

fn show_header(context: &Context, problem: &Problem) {
    say(paint(BOLD, &problem.metadata.title));
    if let Some(source) = &problem.metadata.source {
        sayln!("Source:  {}", plain(source));
    }
    let Limits { memory, output, .. } = problem.judging.limits.base;
    let time = time_limit(problem);
    sayln!("Limits:  {time}, {memory}, {output} of output");
    for id in problem.judging.limits.by_language.keys() {
        let language = context.languages.get(id);
        let name = language.map_or(id.as_str(), |language| &language.name);
        let Limits { time, memory, .. } = problem.judging.limits.of(id);
        sayln!("         {}: {time}, {memory}", plain(name));
    }
    let has_limits = |test: &&problem::Test| test.settings.limits != Default::default();
    let count = problem.tests.iter().filter(has_limits).count();
    if count > 0 {
        sayln!("         {count} of the tests have limits of their own");
    }
    sayln!("Checker: {}", problem.checker_kind());
    if let Some(name) = &problem.judging.input_file {
        sayln!("Input:   the file {}", plain(name));
    }
    if let Some(name) = &problem.judging.output_file {
        sayln!("Output:  the file {}", plain(name));
    }
    for group in problem.scoring.groups.iter().skip(1) {
        if let Some(max) = group.max_points.filter(|_| problem.scoring.scored) {
            let points = terminal::points(max);
            sayln!("Points:  {points} for {}", plain(&group.name));
        }
    }
}
