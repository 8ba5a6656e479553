//! Reads the submissions in folders. A file that cannot be compared is left out with a warning.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use engine::Languages;
use problem::files::{entries, open_error};
use problem::text::{normalize_text, read_bounded};
use problem::{Error, Result, Size};
use similarity::{MAX_SOURCE_BYTES, SourceFile, knows_language};

use crate::terminal;

const MAX_SIZE: Size = Size(MAX_SOURCE_BYTES as u64);
const HEADER_EXTENSIONS: [&str; 4] = ["h", "hh", "hpp", "hxx"];
/// Folders that tools fill with other people's sources.
const TOOL_FOLDERS: [&str; 5] = [
    "node_modules",
    "venv",
    "target",
    "CMakeFiles",
    "site-packages",
];

pub struct File {
    pub path: PathBuf,
    pub text: String,
    language: String,
}

/// A source file, or a folder of them.
pub struct Submission {
    /// Its path.
    pub name: String,
    pub files: Vec<File>,
}

impl Submission {
    pub fn sources(&self) -> Vec<SourceFile<'_>> {
        let files = self.files.iter();
        files
            .map(|File { text, language, .. }| SourceFile { text, language })
            .collect()
    }
}

fn warn_left_out(mut error: Error) {
    error.message += "; it is left out";
    terminal::warning(&error);
}

fn language_of(languages: &Languages, path: &Path) -> Option<String> {
    let extension = path.extension()?.to_str()?;
    if HEADER_EXTENSIONS.contains(&extension) {
        return Some("cpp".to_owned());
    }
    let language = languages.by_extension(extension)?.base.to_string();
    knows_language(&language).then_some(language)
}

fn read_file(languages: &Languages, path: &Path) -> Result<File> {
    let refuse = |message| Err(Error::in_file(path, message));
    if !path
        .metadata()
        .map_err(|error| open_error(path, &error))?
        .is_file()
    {
        return refuse("not a regular file");
    }
    let Some(language) = language_of(languages, path) else {
        return refuse("not named as a source in a known language");
    };
    let bytes =
        normalize_text(&read_bounded(path, MAX_SIZE)?).map_err(|error| Error::io(path, &error))?;
    if bytes.contains(&0) {
        return refuse("not text");
    }
    if bytes.trim_ascii().is_empty() {
        return refuse("empty");
    }
    // Bytes of another encoding are nearly always in comments, which do not count.
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(File {
        path: path.to_owned(),
        text,
        language,
    })
}

/// The sources below a folder. Links to folders are not followed, since they may form a circle.
fn sources_below(languages: &Languages, folder: &Path, sources: &mut Vec<PathBuf>) -> Result<()> {
    for path in entries(folder)? {
        if path.is_dir() {
            if !path.is_symlink() && !TOOL_FOLDERS.iter().any(|name| path.ends_with(name)) {
                sources_below(languages, &path, sources).unwrap_or_else(warn_left_out);
            }
        } else if language_of(languages, &path).is_some() {
            sources.push(path);
        }
    }
    Ok(())
}

fn read_submission(languages: &Languages, path: &Path) -> Result<Submission> {
    let name = path.to_string_lossy().into_owned();
    if !path.is_dir() {
        return Ok(Submission {
            name,
            files: vec![read_file(languages, path)?],
        });
    }
    let mut sources = Vec::new();
    sources_below(languages, path, &mut sources)?;
    let mut files = Vec::new();
    let mut size = 0;
    for source in sources {
        match read_file(languages, &source) {
            Ok(file) if size + file.text.len() > MAX_SOURCE_BYTES => {
                warn_left_out(Error::in_file(
                    source,
                    format!("takes its submission over {MAX_SIZE}"),
                ));
            }
            Ok(file) => {
                size += file.text.len();
                files.push(file);
            }
            Err(error) => warn_left_out(error),
        }
    }
    if files.is_empty() {
        return Err(Error::in_file(path, "has no source in a known language"));
    }
    Ok(Submission { name, files })
}

/// The starter code. Unlike a student's file, it has to be readable, or every score would be wrong.
pub fn starter(languages: &Languages, paths: &[PathBuf]) -> Result<Vec<Submission>> {
    paths
        .iter()
        .map(|path| read_submission(languages, path))
        .collect()
}

/// The submissions of each folder, without the starter code if that lies among them.
pub fn problems(
    languages: &Languages,
    folders: &[PathBuf],
    starter: &[PathBuf],
) -> Result<Vec<Vec<Submission>>> {
    let starter: HashSet<_> = starter
        .iter()
        .flat_map(|path| path.canonicalize())
        .collect();
    let is_starter = |path: &Path| {
        !starter.is_empty()
            && path
                .canonicalize()
                .is_ok_and(|path| starter.contains(&path))
    };
    let mut seen = HashSet::new();
    let mut problems = Vec::new();
    for folder in folders {
        let real = folder
            .canonicalize()
            .map_err(|error| open_error(folder, &error))?;
        if !real.is_dir() {
            let help = "name the folder that holds a problem's solutions".to_owned();
            return Err(Error::in_file(folder, "not a folder").help(help));
        }
        if seen.insert(real) {
            let paths = entries(folder)?
                .into_iter()
                .filter(|path| !is_starter(path));
            let read = paths.filter_map(|path| {
                read_submission(languages, &path)
                    .map_err(warn_left_out)
                    .ok()
            });
            problems.push(read.collect());
        }
    }
    Ok(problems)
}
