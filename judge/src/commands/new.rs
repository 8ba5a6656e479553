//! `judge new` writes a small working problem to edit.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use problem::{Error, TESTLIB_URL};
use serde_json::json;
use setter::{TemplateKind, TemplateLanguage};
use strum::VariantNames;

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, plain, sayln};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to make
    dir: PathBuf,
    /// The language of its validator, generator, checker and solutions
    #[arg(long, short, default_value = "rust", value_parser = one_of::<TemplateLanguage>())]
    language: TemplateLanguage,
    /// One right output, a checker for many, an interactor, or subtasks with points
    #[arg(long, default_value = "batch", value_parser = one_of::<TemplateKind>())]
    kind: TemplateKind,
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// Runs the new problem's generators, and returns the files that this wrote.
fn generate(context: &Context, dir: &Path) -> Result<Vec<String>> {
    let (problem, lock) = context.problem_to_change(&Path::new(".").join(dir))?;
    let report = context.with_setter(&problem, |tools| setter::generate(tools, &lock, false))??;
    let tests = report.written.iter();
    let mut files: Vec<_> = tests
        .flat_map(|name| ["in", "ans"].map(|extension| format!("tests/{name}.{extension}")))
        .collect();
    files.retain(|file| dir.join(file).exists());
    files.push("generated.lock".into());
    Ok(files)
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let written = setter::scaffold(&args.dir, args.language, args.kind)?;
    let mut files: Vec<String> = written.files.into_iter().map(Into::into).collect();
    if written.needs_generating {
        // The problem is worth having even where its language is not installed yet.
        match generate(context, &args.dir) {
            Ok(generated) => files.extend(generated),
            Err(error) => {
                let message = format!("its generated tests are missing: {error:#}");
                let help = "mend that, then run `judge generate`".to_owned();
                terminal::warning(&Error::in_file(&args.dir, message).help(help));
            }
        }
    }
    if context.flags.json {
        terminal::json(&json!({ "path": args.dir.to_string_lossy(), "files": files }));
        return Ok(Status::Success);
    }
    let dir = plain(args.dir.display());
    sayln!("Wrote a problem to {dir}:\n  {}", files.join("\n  "));
    sayln!("Edit it, then run `judge generate {dir}` and `judge verify {dir}`.");
    if args.language == TemplateLanguage::Cpp {
        sayln!(
            "To use testlib, save testlib.h from {TESTLIB_URL}\n\
             in {dir} or the folder above it. Any of the programs can then #include \"testlib.h\"."
        );
    }
    Ok(Status::Success)
}
