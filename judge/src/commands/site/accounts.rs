//! `judge user` and `judge token`.

use std::io::{BufRead, IsTerminal, Read};

use anyhow::Result;
use problem::Error;
use problem::text::counted;
use serde_json::json;
use server::manage::Manager;
use server::model::UserName;

use super::Place;
use crate::Context;
use crate::terminal::{self, note, plain, say};

#[derive(Debug, clap::Subcommand)]
pub enum UserCommand {
    /// Make an account
    Add {
        #[command(flatten)]
        account: WithPassword,
        /// Make it an admin
        #[arg(long)]
        admin: bool,
    },
    /// Replace a user's password, and end their sessions and tokens
    Password(WithPassword),
    /// Make a user an admin
    Admin(AdminArgs),
}

#[derive(Debug, clap::Args)]
pub struct WithPassword {
    /// The user's name
    name: UserName,
    /// Read the password from the first line of standard input
    #[arg(long, required = true)]
    password_stdin: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Debug, clap::Args)]
pub struct AdminArgs {
    /// The user's name
    name: UserName,
    /// Make them an ordinary user instead
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Debug, clap::Args)]
pub struct TokenArgs {
    /// A user's name; with --worker, any name for the worker
    name: String,
    /// A token that is good only for judging
    #[arg(long)]
    worker: bool,
    /// Revoke all tokens of this name instead
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    place: Place,
}

fn read_password() -> problem::Result<String> {
    let (stdin, mut line) = (std::io::stdin(), String::new());
    if stdin.is_terminal() {
        note("Type the password, which will be shown, and press Enter:");
    }
    let read = stdin.lock().take(8192).read_line(&mut line);
    read.map_err(|error| Error::io("standard input", &error))?;
    Ok(line.trim_end_matches(['\r', '\n']).to_owned())
}

pub fn user(context: &Context, command: UserCommand) -> Result<()> {
    let (name, done) = match command {
        UserCommand::Add { account, admin } => {
            let (location, password) = (account.place.location()?, read_password()?);
            Manager::open(&location)?.add_user(&account.name, &password, admin)?;
            (
                account.name,
                format!(
                    "is a new {} in {location}",
                    if admin { "admin" } else { "user" }
                ),
            )
        }
        UserCommand::Password(account) => {
            let site = Manager::existing(&account.place.location()?)?;
            site.set_password(account.name.as_str(), &read_password()?)?;
            (account.name, "has a new password".to_owned())
        }
        UserCommand::Admin(AdminArgs {
            name,
            revoke,
            place,
        }) => {
            Manager::existing(&place.location()?)?.set_admin(name.as_str(), !revoke)?;
            (
                name,
                format!("is {} admin", if revoke { "no" } else { "an" }),
            )
        }
    };
    match context.flags.json {
        true => terminal::json(&json!({ "user": name })),
        false => say(plain(format!("{name} {done}"))),
    }
    Ok(())
}

pub fn token(context: &Context, args: &TokenArgs) -> Result<()> {
    let TokenArgs {
        name,
        worker,
        revoke,
        place,
    } = args;
    let worker = worker
        .then(|| name.parse())
        .transpose()
        .map_err(Error::new)?;
    let location = place.location()?;
    let (as_json, as_text) = if *revoke {
        let site = Manager::existing(&location)?;
        let count = worker.as_ref().map_or_else(
            || site.revoke_user(name),
            |worker| site.revoke_worker(worker),
        )?;
        if count == 0 && worker.is_some() {
            return Err(Error::new(format!("no worker called {name} has a token")).into());
        }
        (
            json!({ "revoked": count }),
            format!("Revoked {}", counted(count as usize, "token")),
        )
    } else {
        let token = match &worker {
            Some(worker) => Manager::open(&location)?.worker_token(worker)?,
            None => Manager::existing(&location)?.user_token(name)?,
        };
        (json!({ "token": token }), token)
    };
    match context.flags.json {
        true => terminal::json(&as_json),
        false => say(as_text),
    }
    Ok(())
}
