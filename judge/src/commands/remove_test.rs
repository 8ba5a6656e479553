//! `judge remove-test` deletes tests, and keeps generated ones from coming back.

use std::path::PathBuf;

use anyhow::Result;
use problem::Error;
use serde_json::json;

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, plain, say, sayln};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A problem's name or path
    problem: PathBuf,
    /// A test's name, such as secret/07, or the path of its input or answer
    #[arg(value_name = "TEST", required = true)]
    tests: Vec<PathBuf>,
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let (problem, lock) = context.problem_to_extend(Some(&args.problem))?;
    let report = setter::remove_tests(&problem, &lock, &args.tests)?;
    if context.flags.json {
        let mut object = json!(report);
        object["problem"] = json!(problem.id);
        terminal::json(&object);
        return Ok(Status::Success);
    }
    for test in &report.removed {
        sayln!("Removed {}", plain(&test.name));
        for file in &test.files {
            sayln!("  deleted {}", plain(file));
        }
        if test.generated {
            say("  its [[generate]] entry in problem.toml now skips it");
        }
    }
    for warning in report.warnings {
        terminal::warning(&Error::new(warning));
    }
    Ok(Status::Success)
}
