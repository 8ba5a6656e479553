//! `judge contest`.

mod add;
mod clics_files;
mod export;
mod toml_file;

use anyhow::Result;
use serde_json::json;
use server::manage::Manager;

use super::database::DatabaseFlags;
use crate::context::Context;
use crate::terminal::{self, column_width, plain, say};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Add a contest and its problems, which stay hidden until it starts
    Add(add::Args),
    /// List the site's contests
    List(DatabaseFlags),
    /// Write a contest as a CLICS contest package, with its event feed
    Export(export::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Add(args) => add::run(context, &args),
            Self::List(storage) => list(context, &storage),
            Self::Export(args) => export::run(context, &args),
        }
    }
}

fn list(context: &Context, storage: &DatabaseFlags) -> Result<()> {
    let contests = Manager::open_existing(&storage.location()?)?.contests()?;
    if context.flags.json {
        terminal::json(&json!({ "contests": contests }));
        return Ok(());
    }
    let width = column_width(contests.iter().map(|it| it.id.as_str()));
    for contest in &contests {
        let start = contest.start.map_or("no start yet".into(), |it| it.label());
        let id = terminal::pad(contest.id.as_str(), width);
        let phase = contest.phase.to_string();
        say(format!(
            "{id}  {phase:9}  {start:23}  {}",
            plain(&contest.title)
        ));
    }
    if contests.is_empty() {
        say("There is no contest; add one with `judge contest add`");
    }
    Ok(())
}
