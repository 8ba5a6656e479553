//! `judge contest export` writes a contest as a CLICS contest package.

use std::path::PathBuf;

use anyhow::Result;
use problem::text::pluralize;
use serde_json::json;
use server::manage::Manager;

use crate::commands::site::manage::database::DatabaseFlags;
use crate::context::Context;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The contest's name in URLs
    id: String,
    /// The zip file to write, which must not exist. It has all results and sources, frozen or not
    zip: PathBuf,
    #[command(flatten)]
    storage: DatabaseFlags,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let site = Manager::open_existing(&args.storage.location()?)?;
    let submissions = site.export_contest(&args.id, &context.languages, &args.zip)?;
    let path = args.zip.to_string_lossy();
    let count = pluralize(submissions, "submission");
    let text = format!("Wrote the contest {} with {count} to {path}", args.id);
    let json = json!({ "contest": args.id, "path": path, "submissions": submissions });
    context.report(&json, text);
    Ok(())
}
