//! `judge submit`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use engine::Judgement;
use problem::Error;
use problem::files::{self, RootDir};
use problem::text::read_bounded;
use protocol::{
    Base64Bytes, FileMap, JobProgress, JobStatus, MAX_FILES, MAX_SUBMISSION_SIZE, ProgramUpload,
    Slug, SubmissionId,
};
use serde::Deserialize;
use serde_json::{Value, json};
use worker::{Backoff, ClientError, HttpClient};

use super::contest_client::{self, Contest};
use super::environment::client;
use crate::commands::results::{say_conclusion, test_line};
use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, BOLD, DIM, Progress, paint, plain, say};

/// How long the server may be unreachable before this stops watching.
const MAX_OUTAGE: Duration = Duration::from_secs(120);
const NAME_WIDTH: usize = 18;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The server's address
    #[arg(long, env = "JUDGE_SERVER", value_name = "URL")]
    server: String,
    /// Submit in this contest
    #[arg(long, value_name = "ID")]
    contest: Option<Slug>,
    /// The problem's name on the server, or its label in the contest
    problem: Slug,
    /// A source file, a folder of sources, an executable, or outputs
    file: PathBuf,
    /// The language's ID [default: by the file's extension]
    #[arg(long, short, value_name = "ID")]
    language: Option<String>,
}

#[derive(Deserialize)]
struct ProblemResponse {
    title: String,
    tests: usize,
}

#[derive(Deserialize)]
struct SubmissionResponse {
    status: JobStatus,
    progress: Option<JobProgress>,
    no_worker: bool,
    stamp: String,
}

fn read_files(path: &Path) -> problem::Result<FileMap> {
    let metadata = (path.metadata()).map_err(|error| files::open_error(path, &error))?;
    let paths: Vec<_> = if metadata.is_dir() {
        let names = RootDir::new(path)?.files_below(path)?.into_iter();
        names.map(|name| (path.join(&name), name)).collect()
    } else {
        vec![(path.to_owned(), path.file_name().unwrap_or_default().into())]
    };
    let mut files = FileMap::new();
    let mut size = 0;
    for (file, name) in paths {
        let bytes = read_bounded(&file, MAX_SUBMISSION_SIZE)?;
        size += bytes.len() as u64;
        files.insert(name.to_string_lossy().into_owned(), Base64Bytes(bytes));
        if size > MAX_SUBMISSION_SIZE.0 || files.len() > MAX_FILES {
            let message = format!("over the limit of {MAX_SUBMISSION_SIZE} or {MAX_FILES} files");
            return Err(Error::in_file(path, message));
        }
    }
    Ok(files)
}

pub(super) fn explain(error: ClientError) -> anyhow::Error {
    match error {
        ClientError::Refused(why) => Error::new(format!("the server says: {why}")).into(),
        other => anyhow!("cannot use the server {other}"),
    }
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let help = "make a token on your account's page, and put it there";
    let client = client(std::slice::from_ref(&args.server), help)?;
    let as_text = !context.flags.json;
    let mut request = json!(ProgramUpload {
        language: args.language.clone(),
        source: None,
        files: Some(read_files(&args.file)?)
    });
    let (title, total, created) = match &args.contest {
        Some(id) => {
            let (title, created) =
                Contest::get(&client, id)?.submit(&client, &args.problem, request)?;
            (title, None, created)
        }
        None => {
            request["problem"] = json!(args.problem);
            let path = format!("/problems/{}", args.problem.url_encoded());
            let problem: ProblemResponse = client.get(&path).map_err(explain)?;
            let created = client.post("/submissions", &request);
            (
                problem.title,
                Some(problem.tests),
                created.map_err(contest_client::suggest_flag)?,
            )
        }
    };
    let id = SubmissionId::deserialize(&created["id"]).context("the server gave no ID")?;
    let page = format!("{}/submissions/{id}", client.server());
    if as_text {
        let title = paint(BOLD, format!("{}:", plain(title)));
        say(format!("{title} {}", plain(args.file.display())));
        say(paint(DIM, &page));
    }
    let spinner = Progress::new("queued");
    let mut printed = 0;
    let mut has_warned = false;
    let last = watch(&client, id, &mut |response| {
        if response.no_worker && !std::mem::replace(&mut has_warned, true) {
            let warning = "no running worker can judge this; it waits until one can";
            terminal::warning(&Error::new(warning));
        }
        let Some(JobProgress { activity, tests }) = response.progress.filter(|_| as_text) else {
            return;
        };
        // A contest may withhold the secret tests, so a count of those that are shown would mislead.
        spinner.set(match total {
            Some(total) => format!("{activity}: {}/{total}", tests.len()),
            None => activity,
        });
        // A failed test is printed with the result, which has the reason for the failure.
        while let Some(test) = tests.get(printed).filter(|test| test.is_perfect()) {
            spinner.say(test_line(
                test,
                &terminal::verdict_cell(test.verdict),
                NAME_WIDTH,
            ));
            printed += 1;
        }
    });
    drop(spinner);
    let last = last
        .with_context(|| format!("the submission is stored, and its verdict will be at {page}"))?;
    if last["too_late"] == true {
        terminal::warning(&Error::new(
            "this came after the end, so it does not count in the contest",
        ));
    }
    if args.contest.is_some() && last["verdict"].is_null() {
        if as_text {
            say("Judged; this contest gives no verdicts until its results are out");
        } else {
            terminal::json(&last);
        }
        return Ok(Status::Success);
    }
    let judgement = Judgement::deserialize(&last).context("the server's answer cannot be read")?;
    if as_text {
        for test in judgement.tests.iter().skip(printed) {
            say(test_line(
                test,
                &terminal::verdict_cell(test.verdict),
                NAME_WIDTH,
            ));
        }
        say_conclusion(&judgement, total);
    } else {
        terminal::json(&last);
    }
    Ok(Status::of(judgement.verdict, judgement.is_perfect()))
}

/// Long-polls a submission until it is done, through restarts of the server.
fn watch(
    client: &HttpClient,
    id: SubmissionId,
    on_change: &mut dyn FnMut(SubmissionResponse),
) -> Result<Value> {
    let mut stamp = String::new();
    let mut last_response = Instant::now();
    let mut backoff = Backoff::up_to(Duration::from_secs(3));
    loop {
        let body: Value = match client.get(&format!("/submissions/{id}?after={stamp}")) {
            Err(ClientError::Unavailable(_)) if last_response.elapsed() < MAX_OUTAGE => {
                std::thread::sleep(backoff.next_delay());
                continue;
            }
            body => body.map_err(explain)?,
        };
        let response = SubmissionResponse::deserialize(&body)?;
        if response.status == JobStatus::Done {
            return Ok(body);
        }
        stamp.clone_from(&response.stamp);
        last_response = Instant::now();
        on_change(response);
    }
}
