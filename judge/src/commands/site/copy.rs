//! `judge backup` and `judge transfer`.

use std::path::PathBuf;

use anyhow::Result;
use problem::text::counted;
use serde_json::json;
use server::manage::Manager;
use server::store::Location;

use super::Place;
use crate::Context;
use crate::terminal::{self, plain, say};

#[derive(Debug, clap::Args)]
pub struct BackupArgs {
    /// The file to write, which must not exist. It is an SQLite database of the whole site
    file: PathBuf,
    #[command(flatten)]
    place: Place,
}

#[derive(Debug, clap::Args)]
pub struct TransferArgs {
    /// The empty database to copy to, as postgres://USER:PASSWORD@HOST/NAME or sqlite:FILE
    #[arg(long, value_name = "URL")]
    to: String,
    #[command(flatten)]
    place: Place,
}

pub fn backup(context: &Context, args: &BackupArgs) -> Result<()> {
    let location = args.place.location()?;
    Manager::existing(&location)?.backup(&args.file)?;
    match context.flags.json {
        true => terminal::json(&json!({ "backup": args.file.to_string_lossy() })),
        false => say(plain(format!(
            "Wrote the site in {location} to {}",
            args.file.display()
        ))),
    }
    Ok(())
}

pub fn transfer(context: &Context, args: &TransferArgs) -> Result<()> {
    let (from, to) = (
        args.place.location()?,
        Location::new(&args.place.data, Some(&args.to))?,
    );
    let site = Manager::existing(&from)?;
    let _unserved = from.keep_unserved()?;
    let copied = site.copy_to(&to)?;
    let counts = ["user", "problem", "submission", "result"].map(|noun| {
        let rows = copied
            .iter()
            .find(|(table, _)| table.strip_suffix('s') == Some(noun));
        (noun, rows.map_or(0, |(_, rows)| *rows as usize))
    });
    if context.flags.json {
        let fields = counts.map(|(noun, count)| (format!("{noun}s"), json!(count)));
        terminal::json(&serde_json::Map::from_iter(fields));
    } else {
        let counts = counts.map(|(noun, count)| counted(count, noun));
        say(plain(format!(
            "Copied the site to {to}: {}",
            counts.join(", ")
        )));
        say(plain(format!(
            "{from} is unchanged. Serve the copy with --database."
        )));
    }
    Ok(())
}
