//! `judge statement` writes problems' statements as one HTML file for printing.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use problem::text::pluralize;
use problem::{Error, LanguageId, Problem};
use serde_json::json;
use setter::OutputFile;
use statement::BookletOptions;

use super::show::timed_problem_to_show;
use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, plain, sayln};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The problems' names or paths, in the order of their letters
    #[arg(required = true)]
    problem: Vec<PathBuf>,
    /// The HTML file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The booklet's title, such as the contest's name
    #[arg(long)]
    title: Option<String>,
    /// The language of the statements, such as `sv`
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let path = &args.output;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "html" && extension != "htm" {
        let help = "for a PDF, print the HTML file from a browser".to_owned();
        bail!(Error::in_file(path, "the booklet's name must end in .html").help(help));
    }
    let output = OutputFile::new(path, args.force)?;
    let read = |name: &PathBuf| timed_problem_to_show(context, name);
    let problems = args.problem.iter().map(read).collect::<Result<Vec<_>>>()?;
    if problems.iter().any(|problem| has_statement(problem, path)) {
        let help = "choose another name".to_owned();
        bail!(Error::in_file(path, "is a problem's own statement").help(help));
    }
    let language_name = |id: &LanguageId| match context.languages.get(id) {
        Ok(language) => language.name.clone(),
        Err(_) => id.to_string(),
    };
    let options = BookletOptions {
        title: args.title.as_deref(),
        language: args.language.as_deref(),
        language_name: &language_name,
    };
    let booklet = statement::booklet(&problems, &options)?;
    output.write(|mut file| {
        let written = file.write_all(booklet.html.as_bytes());
        Ok(written.map_err(|error| Error::io(path, &error))?)
    })?;
    if context.flags.json {
        terminal::json(&json!({
            "path": path.to_string_lossy(),
            "problems": Vec::from_iter(problems.iter().map(|problem| &problem.id)),
            "warnings": booklet.warnings,
        }));
        return Ok(Status::Success);
    }
    for warning in &booklet.warnings {
        terminal::warning(&Error::new(warning));
    }
    let count = pluralize(problems.len(), "problem");
    sayln!("Wrote {}, with {count}.", plain(path.display()));
    Ok(Status::Success)
}

fn has_statement(problem: &Problem, path: &Path) -> bool {
    let mut statements = problem.metadata.statements.iter();
    path.canonicalize().is_ok_and(|path| {
        statements.any(|statement| statement.path.canonicalize().is_ok_and(|own| own == path))
    })
}
