//! `judge similar` lists the pairs of solutions that share unusual code.

mod html;
mod sources;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use engine::map_in_threads;
use problem::Error;
use problem::text::pluralize;
use serde::Serialize;
use setter::OutputFile;
use similarity::{CAUTION, Corpus, DEFAULT_MIN_SCORE, Pair, Program, Selection};

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, DIM, paint, plain, say, sayln};
use sources::Submission;

/// How many pairs the terminal shows without `--all`.
const MAX_LISTED: usize = 50;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// For each problem, a folder with a file or a sub-folder for each student
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// A file or a folder of code that everyone was given, which does not count
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// Write the likeliest pairs side by side to this HTML file, replacing it
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// List every pair, however low its score
    #[arg(long)]
    all: bool,
    /// List the pairs with at least this score, from 0 to 1
    #[arg(long, value_name = "SCORE", default_value_t = DEFAULT_MIN_SCORE, value_parser = score, conflicts_with = "all")]
    min_score: f64,
}

#[derive(Serialize)]
struct PairJson<'a> {
    a: &'a str,
    b: &'a str,
    score: f64,
}

fn score(text: &str) -> Result<f64, &'static str> {
    let score = text
        .parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("a score is a number from 0 to 1, such as 0.5")
}

/// Reads and indexes everything. The submissions are in the order of the corpus.
fn index(context: &Context, args: &Args) -> Result<(Vec<Submission>, Corpus)> {
    let starter = sources::starter(&context.languages, &args.starter)?;
    let starter = Vec::from_iter(starter.iter().map(|it| Program::starter(&it.sources())));
    let problems = sources::problems(&context.languages, &args.folders, &args.starter)?;
    if problems.iter().all(|submissions| submissions.len() < 2) {
        let help = "name a folder for each problem, with a file or a sub-folder for each student";
        bail!(Error::new("no folder has two solutions to compare").help(help.to_owned()));
    }
    let programs = problems.iter().map(|submissions| {
        map_in_threads(context.jobs().get(), submissions, |it| {
            Program::new(&it.sources())
        })
    });
    let corpus = Corpus::new(programs.collect(), &starter);
    let submissions = Vec::from_iter(problems.into_iter().flatten());
    for (number, submission) in submissions.iter().enumerate() {
        if !corpus.has_own_code(number) {
            terminal::warning(&Error::in_file(
                &submission.name,
                "has no code of its own, so it matches nothing",
            ));
        }
    }
    Ok((submissions, corpus))
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let mut report = None;
    if let Some(path) = &args.html {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "html" && extension != "htm" {
            bail!(Error::in_file(path, "the report's name must end in .html"));
        }
        report = Some((path, OutputFile::new(path, true)?));
    }
    let (submissions, corpus) = index(context, args)?;
    let pairs = corpus.pairs(if args.all {
        Selection::All
    } else {
        Selection::Closest {
            min_score: args.min_score,
        }
    });
    if context.flags.json {
        for pair in &pairs {
            let [a, b] = [pair.a, pair.b].map(|number| submissions[number].name.as_str());
            terminal::json(&PairJson {
                a,
                b,
                score: pair.score,
            });
        }
    } else {
        print_pairs(args, &submissions, &pairs);
    }
    if let Some((path, output)) = report {
        let page = html::report(&corpus, &submissions, &pairs);
        output.write(|mut file| {
            Ok(file
                .write_all(page.as_bytes())
                .map_err(|error| Error::io(path, &error))?)
        })?;
        if !context.flags.json {
            sayln!("Wrote {}.", plain(path.display()));
        }
    }
    Ok(Status::Success)
}

fn print_pairs(args: &Args, submissions: &[Submission], pairs: &[Pair]) {
    let compared = pluralize(submissions.len(), "solution");
    if pairs.is_empty() {
        return sayln!(
            "No pair among {compared} has a score of {} or more.",
            args.min_score
        );
    }
    let listed = if args.all { pairs.len() } else { MAX_LISTED };
    for pair in pairs.iter().take(listed) {
        let [a, b] = [pair.a, pair.b].map(|number| plain(&submissions[number].name));
        sayln!("{:.2}  {a}  {b}", pair.score);
    }
    if pairs.len() > listed {
        sayln!("... and {} more, which --json lists.", pairs.len() - listed);
    }
    sayln!("{} among {compared}.", pluralize(pairs.len(), "pair"));
    say(paint(DIM, CAUTION));
    if args.html.is_none() {
        say(paint(DIM, "--html FILE shows the pairs side by side."));
    }
}
