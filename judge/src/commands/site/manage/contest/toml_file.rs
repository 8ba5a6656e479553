//! Reads a `contest.toml`, and finds its problems.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use contest::Settings;
use problem::config::Document;
use problem::files::{file_name, normalize_path};
use problem::{Error, Result, did_you_mean, is_problem};
use server::manage::{ContestFiles, ProblemFiles};

/// Finds a problem in the first of `folders` that has it. `place` is where it is listed.
fn locate(name: &str, folders: &[PathBuf], place: &Error) -> Result<PathBuf> {
    let paths =
        |folder: &PathBuf| ["", ".zip", ".xml"].map(|end| folder.join(format!("{name}{end}")));
    let candidates = || folders.iter().flat_map(paths).filter(|_| !name.is_empty());
    // A folder that does not look like a problem is better explained by the reader.
    let found = candidates().find(|path| path.exists() && is_problem(path));
    if let Some(path) = found.or_else(|| candidates().find(|path| path.is_dir())) {
        return Ok(normalize_path(&path));
    }
    let known = folders
        .iter()
        .filter_map(|folder| problem::list(folder).ok());
    let known = Vec::from_iter(known.flatten().map(|path| file_name(&path)));
    let places = Vec::from_iter(folders.iter().map(|it| it.display().to_string())).join(", ");
    let missing = Error {
        message: format!("there is no problem `{name}` in {places} or on the site"),
        ..place.clone()
    };
    Err(missing.help(did_you_mean(name, known.iter().map(String::as_str))))
}

/// `problems_folder` is searched after the file's own `folder`, and after `problems` in that.
pub fn read(file: &Path, folder: &Path, problems_folder: &Path) -> Result<ContestFiles> {
    let document = Document::read(file)?;
    let settings: Settings = document.deserialize()?;
    let mut folders = vec![
        folder.to_owned(),
        normalize_path(&folder.join("problems")),
        problems_folder.into(),
    ];
    folders.dedup();
    folders.retain(|folder| folder.is_dir());
    document.with_root(|table| {
        let entries = table.entries().into_iter();
        let places = HashMap::from_iter(entries.map(|it| (it.key.to_owned(), it.error(""))));
        let listed = table.require("problems", |list| list.list(|entry| Ok(entry.error(""))))?;
        let problems = settings
            .problems
            .iter()
            .zip(listed)
            .map(|(entry, place)| ProblemFiles {
                package: locate(entry.problem.trim(), &folders, &place),
                name: None,
                time_limit: None,
                place,
            });
        Ok(ContestFiles {
            problems: problems.collect(),
            settings,
            places,
        })
    })
}
