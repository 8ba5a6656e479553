//! One module for each command.

mod check;
mod doctor;
mod list;
mod run;
mod show;

use anyhow::Result;
use clap::Subcommand;

use crate::{Context, Status};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Judge programs against a problem
    Run(run::Args),
    /// Say whether an output is valid for an input
    Check(check::Args),
    /// List the problems
    List,
    /// Show a problem's statement, limits and samples
    Show(show::Args),
    /// Show what this host can enforce, which languages work, and how to mend the rest
    Doctor,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Run(args) => run::run(context, args),
            Self::Check(args) => check::run(context, args),
            Self::List => list::run(context),
            Self::Show(args) => show::run(context, &args),
            Self::Doctor => doctor::run(context),
        }
    }
}
