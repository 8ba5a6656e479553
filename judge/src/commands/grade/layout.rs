//! Finds the folder that holds the class's work, and whether that is by student or by problem.

use std::path::{Path, PathBuf};

use problem::files::entries;
use problem::{Error, Result};

use super::names::{Names, is_folder, key};

/// The names, without extension, that mark a folder as one program rather than many students'.
const PROGRAM_PARTS: [&str; 4] = ["main", "__main__", "index", "src"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// STUDENT/PROBLEM.ext
    Student,
    /// PROBLEM/STUDENT.ext
    Problem,
}

/// The entries of a folder. An unreadable one is reported later, in its student's row.
fn readable_entries(folder: &Path) -> Vec<PathBuf> {
    entries(folder).unwrap_or_default()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut folders = readable_entries(folder);
    folders.retain(|path| is_folder(path));
    folders
}

/// The entries of a student's folder, below any folders that only wrap them.
pub fn student_entries(folder: &Path, names: &Names) -> Result<Vec<PathBuf>> {
    let mut found = entries(folder)?;
    while let [only] = &found[..]
        && is_folder(only)
        && names.problem_of(only).is_none()
    {
        found = entries(only)?;
    }
    Ok(found)
}

/// The paths two levels below a folder, by the layout that they fit.
#[derive(Default)]
struct Evidence {
    by_student: Vec<PathBuf>,
    by_problem: Vec<PathBuf>,
    either: Vec<PathBuf>,
}

impl Evidence {
    fn of(folder: &Path, names: &Names) -> Self {
        let mut evidence = Self::default();
        let folders = subfolders(folder);
        for outer in &folders {
            let is_problem = names.problem_of(outer).is_some();
            let inner = if is_problem || folders.len() == 1 {
                entries(outer)
            } else {
                student_entries(outer, names)
            };
            for path in inner.unwrap_or_default() {
                match (is_problem, names.problem_of(&path).is_some()) {
                    (true, true) => evidence.either.push(path),
                    (true, false) if names.may_be_program(&path) => evidence.by_problem.push(path),
                    (false, true) => evidence.by_student.push(path),
                    _ => {}
                }
            }
        }
        evidence
    }
}

fn ambiguous(folder: &Path, why: String) -> Error {
    let help = "choose with `--layout student` for STUDENT/PROBLEM.ext, or `--layout problem` for PROBLEM/STUDENT.ext";
    Error::in_file(folder, format!("the layout is ambiguous: {why}")).help(help.to_owned())
}

/// Whether `only`, the only folder in `folder`, is neither a student's nor a problem's.
fn is_wrapper(folder: &Path, only: &Path, layout: Option<Layout>, names: &Names) -> Result<bool> {
    let inner = Evidence::of(only, names);
    if let Some(problem) = names.problem_of(only) {
        let is_other = |path: &PathBuf| names.problem_of(path) != Some(problem);
        return Ok(match layout {
            Some(Layout::Student) => !inner.by_student.is_empty(),
            _ => !inner.by_problem.is_empty() || inner.by_student.iter().any(is_other),
        });
    }
    let own = Evidence::of(folder, names).by_student;
    if own.is_empty() || inner.by_student.len() > own.len() || layout == Some(Layout::Problem) {
        return Ok(true);
    }
    if layout == Some(Layout::Student) || inner.by_problem.len() <= own.len() / 2 {
        return Ok(false);
    }
    // `x/sum/a.c` is student a's file in a wrapper, or a part of student x's program.
    let is_one_program = |path: &PathBuf| {
        let marks = |part: &PathBuf| PROGRAM_PARTS.contains(&key(&names.base_name(part)).as_str());
        !is_folder(path) || readable_entries(path).iter().any(marks)
    };
    if own.iter().all(is_one_program) {
        let name = names.base_name(only);
        let why = format!("{name} may be one student's folder, or hold the whole class's work");
        return Err(ambiguous(folder, why));
    }
    Ok(true)
}

/// The folder at or below `top` whose subfolders are the students' or the problems', and which.
pub fn find(
    top: &Path,
    layout: Option<Layout>,
    names: &Names,
    warnings: &mut Vec<Error>,
) -> Result<(PathBuf, Layout)> {
    entries(top)?;
    let mut folder = top.to_owned();
    while let [only] = &subfolders(&folder)[..]
        && is_wrapper(&folder, only, layout, names)?
    {
        let beside = readable_entries(&folder).into_iter();
        warnings.extend(beside.filter(|path| path != only).map(ownerless));
        folder = only.clone();
    }
    let evidence = Evidence::of(&folder, names);
    let shown = |path: &Path| path.strip_prefix(top).unwrap_or(path).display().to_string();
    let examples = [evidence.by_student, evidence.by_problem, evidence.either];
    let layout = match (
        layout,
        examples.map(|paths| paths.first().map(|it| shown(it))),
    ) {
        (_, [None, None, None]) => {
            let known = names.suggestion("").unwrap_or_default();
            let message = "nothing here is STUDENT/PROBLEM.ext or PROBLEM/STUDENT.ext";
            let help = format!("--problems names the folder of problems; for PROBLEM {known}");
            return Err(Error::in_file(top, message).help(help));
        }
        (Some(layout), _) => layout,
        (None, [Some(_), None, _]) => Layout::Student,
        (None, [None, Some(_), _]) => Layout::Problem,
        (None, [Some(a), Some(b), _]) => {
            return Err(ambiguous(top, format!("there are both {a} and {b}")));
        }
        (None, [None, None, Some(path)]) => {
            return Err(ambiguous(
                top,
                format!("both names in {path} are problems'"),
            ));
        }
    };
    Ok((folder, layout))
}

/// The warning for a file that is in nobody's row.
pub fn ownerless(path: PathBuf) -> Error {
    Error::in_file(
        path,
        "ignored, since it is in no student's or problem's folder",
    )
}
