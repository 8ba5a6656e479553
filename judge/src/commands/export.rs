//! `judge export` writes a problem as an ICPC or DOMjudge package.

use std::path::PathBuf;

use anyhow::{Result, bail};
use engine::EngineError;
use problem::Error;
use setter::{ExportOptions, IcpcVersion};

use crate::context::Context;
use crate::status::Status;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum FormatFlag {
    #[value(name = "2025-09")]
    Current,
    Legacy,
    Domjudge,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A problem's name or path
    problem: PathBuf,
    /// The file to write
    zip: PathBuf,
    /// A version of the ICPC package format, or what DOMjudge imports
    #[arg(long, default_value = "2025-09")]
    format: FormatFlag,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Give all languages the same limits, instead of refusing a problem where they differ
    #[arg(long)]
    drop_language_limits: bool,
    /// Export a scored problem as a pass-fail one
    #[arg(long)]
    drop_scores: bool,
    /// The language of the one statement that DOMjudge takes, such as `sv`
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let version = match args.format {
        FormatFlag::Current => IcpcVersion::Current,
        FormatFlag::Legacy => IcpcVersion::Legacy,
        FormatFlag::Domjudge => IcpcVersion::Domjudge,
    };
    if args.language.is_some() && version != IcpcVersion::Domjudge {
        bail!(Error::new(
            "--language needs --format domjudge; the other formats keep every statement"
        ));
    }
    let options = ExportOptions {
        version,
        overwrite: args.force,
        drop_language_limits: args.drop_language_limits,
        drop_scores: args.drop_scores,
        language: args.language.as_deref(),
    };
    let problem = context.problem(&args.problem)?;
    let mut result =
        context.with_setter(&problem, |tools| setter::export(tools, &args.zip, &options))?;
    // This refusal's JSON is released, and holds the help, so only the text names the flag.
    if !context.flags.json
        && let Err(EngineError::Invalid { cause, .. }) = &mut result
        && let Some(help) = &mut cause.help
        && help.starts_with("remove [limits.")
    {
        *help += ", or export it with --drop-language-limits";
    }
    let converted = result?;
    super::import::show_report(context, &args.zip, &converted);
    Ok(Status::Success)
}
