//! The commands that work on a site's database.

mod accounts;
mod class;
mod contest;
mod copy;
pub mod database;

use anyhow::Result;

use crate::context::Context;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Manage a site's accounts
    #[command(subcommand)]
    User(accounts::UserCommand),
    /// Add a contest from its files, or list the contests
    #[command(subcommand)]
    Contest(contest::Command),
    /// Make a class from a roster, or name its teachers
    #[command(subcommand)]
    Class(class::Command),
    /// Print a new token for a user or a worker, or revoke theirs
    Token(accounts::TokenArgs),
    /// Write a whole site to one file, while it runs
    Backup(copy::BackupArgs),
    /// Copy a whole site to an empty database, such as from SQLite to PostgreSQL
    Transfer(copy::TransferArgs),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::User(command) => accounts::user(context, command),
            Self::Contest(command) => command.run(context),
            Self::Class(command) => command.run(context),
            Self::Token(args) => accounts::token(context, &args),
            Self::Backup(args) => copy::backup(context, &args),
            Self::Transfer(args) => copy::transfer(context, &args),
        }
    }
}
