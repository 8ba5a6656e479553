//! The commands of the online judge.

mod accounts;
mod copy;
mod serve;
mod submit;
mod worker;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use engine::Isolation;
use problem::{Error, Size};
use server::client::Client;
use server::store::Location;
use server::worker::Setup;

use crate::{Context, Status};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Put the problems online
    Serve(serve::Args),
    /// Judge for a server
    Worker(worker::Args),
    /// Submit a program to a server, and watch it being judged
    Submit(submit::Args),
    /// Manage a site's accounts
    #[command(subcommand)]
    User(accounts::UserCommand),
    /// Print a new token for a user or a worker, or revoke theirs
    Token(accounts::TokenArgs),
    /// Write a whole site to one file, while it runs
    Backup(copy::BackupArgs),
    /// Copy a whole site to an empty database, such as from SQLite to PostgreSQL
    Transfer(copy::TransferArgs),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        let done = match self {
            Self::Submit(args) => return submit::run(context, &args),
            Self::Serve(args) => serve::run(context, args),
            Self::Worker(args) => worker::run(context, &args),
            Self::User(command) => accounts::user(context, command),
            Self::Token(args) => accounts::token(context, &args),
            Self::Backup(args) => copy::backup(context, &args),
            Self::Transfer(args) => copy::transfer(context, &args),
        };
        done.map(|()| Status::Success)
    }
}

/// Where a site is kept.
#[derive(Debug, clap::Args)]
struct Place {
    /// The site's folder, which holds its SQLite database
    #[arg(long, env = "JUDGE_DATA", value_name = "DIR", default_value = Self::USUAL)]
    data: PathBuf,
    /// The site's database instead, as postgres://USER:PASSWORD@HOST/NAME or sqlite:FILE
    #[arg(
        long,
        env = "JUDGE_DATABASE",
        value_name = "URL",
        hide_env_values = true
    )]
    database: Option<String>,
}

impl Place {
    const USUAL: &str = "judge-data";

    fn location(&self) -> problem::Result<Location> {
        Location::new(
            &self.data,
            self.database.as_deref().filter(|url| !url.is_empty()),
        )
    }
}

#[derive(Debug, clap::Args)]
struct CacheFlag {
    /// The most that a worker keeps of problems' files
    #[arg(long, value_name = "SIZE", default_value = "4GiB")]
    cache_size: Size,
}

/// Strangers' programs get full isolation, unless the operator has named a weaker one.
fn least_isolation(context: &Context) -> Isolation {
    context.flags.sandbox.isolation().unwrap_or(Isolation::Full)
}

fn worker_setup(context: &Context, slots: NonZeroUsize, cache: &CacheFlag) -> Setup {
    Setup {
        slots,
        cores: context.jobs(),
        cache_size: cache.cache_size,
        least_isolation: least_isolation(context),
    }
}

/// A client with the token from the environment, where no list of processes shows it.
fn client(servers: &[String], how_to_get_one: &str) -> problem::Result<Client> {
    let token = std::env::var("JUDGE_TOKEN")
        .ok()
        .filter(|token| !token.trim().is_empty());
    let token = token
        .ok_or_else(|| Error::new("JUDGE_TOKEN is not set").help(how_to_get_one.to_owned()))?;
    Client::new(servers, &token)
}
