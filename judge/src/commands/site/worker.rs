//! `judge worker`.

use std::sync::Arc;

use anyhow::Result;
use server::worker::{Link, Worker};

use super::{CacheFlag, client, worker_setup};
use crate::Context;
use crate::terminal::{self, plain, say};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The server's address. Given more than once, the next is used when one fails
    #[arg(
        long,
        required = true,
        env = "JUDGE_SERVER",
        value_name = "URL",
        value_delimiter = ','
    )]
    server: Vec<String>,
    #[command(flatten)]
    cache: CacheFlag,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    server::serve::start_log(context.flags.json)?;
    let link: Arc<dyn Link> = Arc::new(client(
        &args.server,
        "on the server, `judge token NAME --worker` prints one",
    )?);
    let worker = Worker::new(
        context.engine()?,
        worker_setup(context, context.jobs(), &args.cache),
    )?;
    let offer = worker.offer();
    if context.flags.json {
        terminal::json(offer);
    } else {
        say(plain(format!(
            "Judging for {}, {} at once, with {} isolation",
            args.server.join(" and "),
            offer.slots,
            offer.isolation
        )));
        say(plain(format!("  languages: {}", offer.languages)));
    }
    let worked = worker.run(&link);
    engine::interrupt::settle();
    worked
}
