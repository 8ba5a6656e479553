//! Tells which problem or student a file is named after.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use engine::Languages;
use problem::{Error, Result, did_you_mean};
use unicode_normalization::UnicodeNormalization;

/// A problem's position in the folder of problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemIndex(usize);

struct KnownProblem {
    name: String,
    key: String,
    path: PathBuf,
}

pub struct Names<'a> {
    problems: Vec<KnownProblem>,
    languages: &'a Languages,
}

/// What is the same in two spellings of a name: in any case, in full-width letters, or decomposed
/// as macOS stores it.
pub fn key(name: &str) -> String {
    String::from_iter(name.trim().nfkc()).to_lowercase()
}

/// A name as text. Invalid bytes are spelled out, so that two such names never become one.
pub fn text(name: &OsStr) -> String {
    let chunks = name.as_encoded_bytes().utf8_chunks();
    let parts = chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
    String::from_iter(parts).trim().nfc().collect()
}

/// Whether the path is a folder, and not a link to one.
pub fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

/// Whether the path has the extension of a language.
pub fn is_source(path: &Path, languages: &Languages) -> bool {
    let extension = path.extension().and_then(OsStr::to_str);
    extension.is_some_and(|extension| languages.by_extension(extension).is_some())
}

impl<'a> Names<'a> {
    pub fn new(folder: &Path, languages: &'a Languages) -> Result<Self> {
        let mut names = Self {
            problems: Vec::new(),
            languages,
        };
        for path in problem::list(folder)? {
            let name = names.base_name(&path);
            let key = key(&name);
            names.problems.push(KnownProblem { name, key, path });
        }
        if names.problems.is_empty() {
            let help = "name the folder that holds the problems' folders with --problems";
            return Err(Error::in_file(folder, "holds no problems").help(help.to_owned()));
        }
        Ok(names)
    }

    /// A folder's name, or a file's without its extension. Notepad's `a.cpp.txt` gives `a`.
    pub fn base_name(&self, path: &Path) -> String {
        let name = Path::new(path.file_name().unwrap_or_default());
        if path.is_dir() {
            return text(name.as_os_str());
        }
        let stem = Path::new(name.file_stem().unwrap_or_default());
        let has_two = is_source(stem, self.languages) && !is_source(name, self.languages);
        let inner = stem.file_stem().filter(|_| has_two);
        text(inner.unwrap_or(stem.as_os_str()))
    }

    /// Whether the path is a source or a folder, and so may be a program.
    pub fn may_be_program(&self, path: &Path) -> bool {
        is_folder(path) || is_source(path, self.languages)
    }

    fn problem(&self, name: &str) -> Option<ProblemIndex> {
        let key = key(name);
        let exact = self.problems.iter().position(|known| known.name == name);
        let alike = || self.problems.iter().position(|known| known.key == key);
        exact.or_else(alike).map(ProblemIndex)
    }

    /// The problem that a file or a folder is named after.
    pub fn problem_of(&self, path: &Path) -> Option<ProblemIndex> {
        self.problem(&self.base_name(path))
    }

    pub fn require_problem(&self, name: &str) -> Result<ProblemIndex> {
        let unknown = || Error::new(format!("no problem is called `{name}`"));
        (self.problem(name)).ok_or_else(|| unknown().help(self.suggestion(name)))
    }

    /// The problem's name that is nearest to `name`, or else a list of them.
    pub fn suggestion(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.problems.iter().map(|known| known.name.as_str()))
    }

    pub fn path(&self, problem: ProblemIndex) -> &Path {
        &self.problems[problem.0].path
    }
}
