//! `judge grade` judges a folder or a zip file of students' files, and adds up their points.

mod batch;
mod layout;
mod names;
mod outcome;
mod report;
mod students;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use contest::Roster;
use engine::Engine;
use problem::archive::{UnpackedArchive, is_zip};
use problem::files::open_error;
use problem::text::{pluralize, read_bounded};
use problem::{Error, Problem, Size};

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, plain};
use layout::Layout;
use names::Names;
use outcome::Grader;
use report::StudentGrades;

const MAX_ROSTER_SIZE: Size = Size::mib(8);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The students' files, as STUDENT/PROBLEM.ext or PROBLEM/STUDENT.ext
    #[arg(value_name = "FOLDER_OR_ZIP")]
    path: PathBuf,
    /// Write the grades for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// A CSV file of the class, so that everyone gets a row, with display name and student ID
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The problems to grade, in order [default: those that anyone handed in]
    #[arg(long, value_name = "PROBLEM,...", value_delimiter = ',')]
    only: Vec<String>,
    /// What the folders are named after [default: decided from the problems' names]
    #[arg(long)]
    layout: Option<Layout>,
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let metadata = (args.path.metadata()).map_err(|error| open_error(&args.path, &error))?;
    if !metadata.is_dir() && !is_zip(&args.path) {
        bail!(Error::in_file(&args.path, "not a folder or a zip file"));
    }
    if let Some(csv) = &args.csv {
        require_writable(csv, args)?;
    }
    let roster = args.roster.as_deref().map(read_roster).transpose()?;
    let names = Names::new(&context.flags.problems, &context.languages)?;
    let only = args.only.iter().map(|name| names.require_problem(name));
    let mut chosen = only.collect::<problem::Result<Vec<_>>>()?;

    let engine = context.engine_hiding(Some(&args.path))?;
    let unzip = || UnpackedArchive::unzip_what_is_sound(&args.path, engine.host().work_dir());
    let archive = (!metadata.is_dir()).then(unzip).transpose()?;
    let grader = Grader {
        engine,
        top: archive.as_ref().map_or(&args.path, UnpackedArchive::path),
        archive: archive.as_ref(),
    };
    let as_given = |error| match &archive {
        Some(archive) => archive.with_archive_path(error),
        None => error,
    };
    let mut warnings = Vec::from_iter(archive.iter().flat_map(|it| it.gbk_warning().cloned()));
    let (folder, layout) =
        layout::find(grader.top, args.layout, &names, &mut warnings).map_err(as_given)?;
    let students = students::collect(&folder, layout, &names, roster.as_ref(), &mut warnings)
        .map_err(as_given)?;
    for warning in warnings {
        terminal::warning(&as_given(warning));
    }

    if chosen.is_empty() {
        chosen.extend(students.iter().flat_map(|student| student.files.keys()));
        chosen.sort();
    }
    if chosen.is_empty() {
        bail!(Error::in_file(
            &args.path,
            "holds no submission in this layout"
        ));
    }
    let mut seen = HashSet::new();
    chosen.retain(|id| seen.insert(*id));
    let mut problems = Vec::new();
    for id in chosen {
        let problem = context.problem(names.path(id))?;
        problem.require_tests()?;
        problems.push((id, problem));
    }

    terminal::print_despite_interrupt();
    let is_json = context.flags.json;
    let rows = batch::grade_all(&grader, &students, &problems, context.jobs(), |row| {
        if is_json {
            terminal::json(row);
        }
    });
    let problems = Vec::from_iter(problems.iter().map(|(_, problem)| problem));
    conclude(context, args, engine, &problems, &rows)
}

fn read_roster(path: &Path) -> problem::Result<Roster> {
    let bytes = read_bounded(path, MAX_ROSTER_SIZE)?;
    let roster = Roster::read(&path.to_string_lossy(), &bytes)?;
    for note in &roster.notes {
        terminal::warning(&Error::in_file(path, note));
    }
    Ok(roster)
}

/// Fails before any work is done if the grades could not be saved, and leaves the file as it is.
fn require_writable(csv: &Path, args: &Args) -> problem::Result<()> {
    let real = csv.canonicalize().ok();
    let mut inputs = args.roster.iter().chain([&args.path]);
    if real.is_some() && inputs.any(|input| input.canonicalize().ok() == real) {
        let error = Error::in_file(csv, "the grades would overwrite this input");
        return Err(error.help("give --csv another name".to_owned()));
    }
    let is_new = csv.symlink_metadata().is_err();
    let failed = |error| Error::io(csv, &error);
    (File::options().append(true).create(true).open(csv)).map_err(failed)?;
    if is_new {
        fs::remove_file(csv).map_err(failed)?;
    }
    Ok(())
}

/// Saves and prints the grades. They are printed even if they cannot be saved.
fn conclude(
    context: &Context,
    args: &Args,
    engine: &Engine,
    problems: &[&Problem],
    rows: &[StudentGrades],
) -> Result<Status> {
    let was_interrupted = engine.is_cancelled();
    let saved = args.csv.as_ref().map(|csv| {
        // The grades of an earlier, complete run are worth more than these.
        let path = if was_interrupted {
            csv.with_extension("partial.csv")
        } else {
            csv.clone()
        };
        let written = fs::write(&path, report::csv(problems, rows, args.roster.is_some()));
        written.map_err(|error| Error::io(&path, &error))?;
        Ok::<_, Error>(path)
    });
    if !context.flags.json {
        report::show(problems, rows);
    }
    let incomplete = rows.iter().filter(|row| !row.complete).count();
    if incomplete > 0 {
        let students = pluralize(incomplete, "student");
        let message =
            format!("the grades of {students} are incomplete, through no fault of theirs");
        let help = (!was_interrupted).then(|| "mend the cause of each JE, and grade again".into());
        terminal::warning(&Error::new(message).help(help));
    }
    if let Some(path) = saved.transpose()? {
        terminal::note(format!("Wrote {}", plain(path.display())));
    }
    Ok(if incomplete > 0 {
        Status::JudgeError
    } else {
        Status::Success
    })
}
