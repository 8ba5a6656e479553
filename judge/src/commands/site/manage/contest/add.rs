//! `judge contest add`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use contest::{Settings, Timestamp};
use problem::archive::{UnpackedArchive, is_zip};
use problem::files::open_error;
use problem::text::pluralize;
use problem::{Error, is_problem};
use serde_json::json;
use server::manage::{self, AddedContest, ContestFiles, ProblemState, contest_id_from};
use server::{Config, DatabaseLocation};

use super::{clics_files, toml_file};
use crate::commands::site::manage::database::DatabaseFlags;
use crate::context::Context;
use crate::terminal::{self, BOLD, column_width, paint, plain, say};

/// The files that describe a contest, in order of precedence.
const CONTEST_FILES: [&str; 3] = ["contest.toml", "contest.yaml", "contest.json"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A contest.toml or its folder, a BAPCtools repository, or a CLICS Contest Package
    path: PathBuf,
    /// The contest's name in URLs [default: the one in its files, or else its folder's]
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    /// When it starts, instead of what its files say: 2030-03-01T09:00:00+01:00, or `manual`
    #[arg(long, value_name = "TIME", value_parser = parse_start)]
    start: Option<Start>,
    #[command(flatten)]
    storage: DatabaseFlags,
}

/// A contest without a time waits until an organiser starts it.
#[derive(Clone, Copy, Debug)]
struct Start(Option<Timestamp>);

fn parse_start(text: &str) -> Result<Start, String> {
    let time = (text != "manual").then(|| text.parse());
    time.transpose().map(Start)
}

fn contest_file_in(folder: &Path) -> Option<PathBuf> {
    let mut files = CONTEST_FILES.iter().map(|name| folder.join(name));
    files.find(|file| file.symlink_metadata().is_ok())
}

/// Reads the contest at a path, which is its main file or that file's folder.
fn read(
    path: &Path,
    context: &Context,
    warnings: &mut Vec<Error>,
) -> problem::Result<ContestFiles> {
    let metadata = path.metadata().map_err(|error| open_error(path, &error))?;
    let file = if metadata.is_dir() {
        contest_file_in(path)
    } else {
        Some(path.into())
    };
    let file = file.ok_or_else(|| {
        let help = if is_problem(path) {
            "this is one problem; "
        } else {
            ""
        };
        let help = format!("{help}write a contest.toml with `title`, `problems` and `duration`");
        Error::in_file(path, "it has no contest.toml, contest.yaml or contest.json").help(help)
    })?;
    let folder = file
        .parent()
        .filter(|it| *it != Path::new(""))
        .unwrap_or(".".as_ref());
    match file.extension().and_then(|it| it.to_str()) {
        Some("yaml" | "yml" | "json") => clics_files::read(&file, folder, warnings),
        _ => toml_file::read(&file, folder, &context.flags.problems),
    }
}

/// The name of the contest's folder, or of its archive.
fn default_id(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let folder = if path.is_dir() {
        Some(&*path)
    } else {
        path.parent()
    };
    let folder = folder
        .and_then(|it| it.canonicalize().ok())
        .unwrap_or_default();
    let name = if is_zip(&path) {
        path.file_stem()
    } else {
        folder.file_name()
    };
    contest_id_from(&name.unwrap_or_default().to_string_lossy())
}

fn past_start_warning(settings: &Settings) -> Option<Error> {
    // Homework is meant to be open at once.
    let schedule = settings.schedule().filter(|_| settings.due.is_none())?;
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis() as u64;
    let state = if schedule.end.unix_ms() <= now {
        "over"
    } else {
        "running"
    };
    let message = format!(
        "the start, {}, is in the past, so the contest is {state} and its problems can be read",
        schedule.start.label()
    );
    let help = "change its start on the site; when adding a contest, --start overrides its files"
        .to_owned();
    (schedule.start.unix_ms() <= now).then(|| Error::new(message).help(help))
}

fn add(
    context: &Context,
    args: &Args,
    root: &Path,
    location: &DatabaseLocation,
) -> Result<AddedContest> {
    let mut warnings = Vec::new();
    let mut files = read(root, context, &mut warnings)?;
    if let Some(id) = &args.id {
        files.settings.id = Some(id.clone());
        files.places.remove("id");
    }
    files
        .settings
        .id
        .get_or_insert_with(|| default_id(&args.path));
    if let Some(Start(start)) = args.start {
        files.settings.start = start;
    }
    let config = Config::for_command(context.languages.clone(), context.flags.links());
    let mut added = manage::add_contest(location, config, files)?;
    added.warnings.extend(warnings);
    added.warnings.extend(past_start_warning(&added.settings));
    Ok(added)
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let location = args.storage.location()?;
    let added = if is_zip(&args.path) {
        let archive = UnpackedArchive::unzip(&args.path, &std::env::temp_dir())?;
        let root = archive.content_root(|folder| contest_file_in(folder).is_some())?;
        let located = |error| archive.with_archive_path(error);
        let mut added = add(context, args, &root, &location).map_err(|error| {
            error
                .downcast()
                .map_or_else(|other| other, |error| located(error).into())
        })?;
        added.warnings = added.warnings.into_iter().map(located).collect();
        added
    } else {
        add(context, args, &args.path, &location)?
    };
    if context.flags.json {
        let settings = &added.settings;
        terminal::json(&json!({
            "id": added.id, "title": settings.title, "start": settings.start,
            "duration": settings.duration, "code": settings.code, "problems": added.problems,
            "warnings": Vec::from_iter(added.warnings.iter().map(Error::to_string)),
        }));
    } else {
        added.warnings.iter().for_each(terminal::warning);
        announce(&added, &location);
    }
    Ok(())
}

fn announce(added: &AddedContest, location: &DatabaseLocation) {
    let AddedContest {
        id,
        settings,
        problems,
        ..
    } = added;
    let title = paint(BOLD, plain(&settings.title));
    say(format!(
        "Added {title} as {id} to the site in {}",
        plain(location)
    ));
    let label_width = column_width(problems.iter().map(|it| it.label.as_str()));
    let name_width = column_width(problems.iter().map(|it| it.problem.as_str()));
    for problem in problems {
        let state = match problem.state {
            ProblemState::Added => "added",
            ProblemState::Updated => "updated on the site",
            ProblemState::Unchanged => "on the site already",
            ProblemState::Pending => "waits for a worker",
        };
        let label = terminal::pad(problem.label.as_str(), label_width);
        let name = terminal::pad(problem.problem.as_str(), name_width);
        say(format!("  {label}  {name}  {state}"));
    }
    let start = match settings.start {
        Some(start) => format!("from {}", start.label()),
        None => "from when an organiser starts it".into(),
    };
    let clock = match settings.due {
        Some(due) => format!("It is open {start}, and due at {}", due.label()),
        None => format!("It lasts {} {start}", settings.duration),
    };
    say(format!("{clock}. `judge serve` has it at /contests/{id}"));
    if let Some(code) = &settings.code {
        say(format!(
            "The code to join with is {}",
            paint(BOLD, plain(code))
        ));
    }
    let pending = problems
        .iter()
        .filter(|it| it.state == ProblemState::Pending);
    if let count @ 1.. = pending.count() {
        say(format!(
            "A worker has yet to make the tests or the time limit of {}, so serve the site well before the start",
            pluralize(count, "problem")
        ));
    }
}
