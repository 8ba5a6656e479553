//! The commands of the online judge.

mod contest_client;
mod environment;
#[cfg(feature = "server")]
mod manage;
#[cfg(feature = "server")]
mod serve;
mod submit;
mod worker;

use anyhow::Result;

use crate::context::Context;
use crate::status::Status;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Put the problems online
    #[cfg(feature = "server")]
    Serve(serve::Args),
    /// Judge for a server
    Worker(worker::Args),
    /// Submit a program to a server, and watch it being judged
    Submit(submit::Args),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Manage(manage::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Submit(args) => return submit::run(context, &args),
            Self::Worker(args) => worker::run(context, &args)?,
            #[cfg(feature = "server")]
            Self::Serve(args) => serve::run(context, args)?,
            #[cfg(feature = "server")]
            Self::Manage(command) => command.run(context)?,
        }
        Ok(Status::Success)
    }
}
