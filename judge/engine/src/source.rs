//! A program's source, read whole, and its language.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use problem::archive::{Unpacked, is_zip};
use problem::files::{self, Root};
use problem::{Error, LanguageId, Mode, Problem, ProgramRef, Result, Size, Test, text};

use crate::{Language, Languages};

const LARGEST: Size = Size::mib(256);
const MOST_FILES: usize = 2000;
/// Stands for the language of a submission that is only outputs.
const OUTPUTS: &str = "output";
const HEADERS: [&str; 4] = ["h", "hpp", "hh", "hxx"];

/// One file of a [`Source`].
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its relative path.
    pub path: PathBuf,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// All that a program is built from.
#[derive(Clone, Debug)]
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    /// Its language.
    pub language: Arc<Language>,
    /// Its files.
    pub files: Vec<SourceFile>,
    /// Whether the first file is the program, whatever its name, and any others only serve it.
    pub(crate) lone: bool,
    /// What that file is called in the build.
    pub(crate) stem: String,
}

fn language_of<'a>(path: &Path, languages: &'a Languages) -> Option<&'a Arc<Language>> {
    languages.by_extension(path.extension()?.to_str()?)
}

impl Source {
    /// A program of one file.
    pub fn single(name: &str, language: Arc<Language>, bytes: Vec<u8>) -> Self {
        let path = Path::new(name)
            .file_name()
            .unwrap_or("main".as_ref())
            .into();
        Self {
            name: name.to_owned(),
            language,
            files: vec![SourceFile { path, bytes }],
            lone: true,
            stem: "main".into(),
        }
    }

    /// Reads a file or a folder.
    pub fn read(program: &ProgramRef, languages: &Languages) -> Result<Self> {
        let path = &program.path;
        let named = program
            .language
            .as_ref()
            .map(|id| languages.get(id))
            .transpose()?;
        let metadata = path
            .metadata()
            .map_err(|error| files::missing(path, &error))?;
        let name = path.display().to_string();
        if metadata.is_dir() {
            let files = read_folder(path)?;
            let language = named.map_or_else(|| folder_language(path, &files, languages), Ok)?;
            return Self {
                name,
                language: language.clone(),
                files,
                lone: false,
                stem: String::new(),
            }
            .beside(&program.resources);
        }
        let bytes = text::read_bounded(path, LARGEST)?;
        let runnable = metadata.permissions().mode() & 0o111 != 0
            || bytes.starts_with(b"#!")
            || bytes.starts_with(b"\x7fELF");
        let language = match named.or_else(|| language_of(path, languages)) {
            Some(language) => language,
            None if runnable => languages.executable()?,
            None => return Err(unknown_language(path, languages)),
        };
        Self::single(&name, language.clone(), bytes).beside(&program.resources)
    }

    /// Adds these files at the top, where there is none of the same name.
    fn beside(mut self, paths: &[PathBuf]) -> Result<Self> {
        for path in paths {
            let name = PathBuf::from(path.file_name().unwrap_or_default());
            if !self.files.iter().any(|file| file.path == name) {
                self.files.push(SourceFile {
                    path: name,
                    bytes: text::read_bounded(path, LARGEST)?,
                });
            }
        }
        Ok(self)
    }

    /// Reads a submission to a problem. Where outputs are handed in, they may be a file, a folder
    /// or a zip file.
    pub fn read_for(
        problem: &Problem,
        program: &ProgramRef,
        languages: &Languages,
    ) -> Result<Self> {
        let (read, path) = (Self::read(program, languages), &program.path);
        let is_text = |source: &Self| {
            source.language.is_executable()
                && !matches!(source.files[0].bytes[..], [b'#', b'!', ..] | [0x7F, ..])
        };
        let is_program =
            program.language.is_some() || read.as_ref().is_ok_and(|source| !is_text(source));
        if problem.mode != Mode::OutputOnly || is_program || !path.exists() {
            return read;
        }
        let mut language = Language::clone(languages.executable()?);
        (language.id, language.name) = (LanguageId::new(OUTPUTS), "outputs".into());
        let mut source = Self::single(&path.display().to_string(), Arc::new(language), Vec::new());
        if is_zip(path) {
            let unpacked = Unpacked::unzip(path, &std::env::temp_dir())?;
            source.files = read_folder(unpacked.path()).map_err(|error| unpacked.retell(error))?;
        } else if path.is_dir() {
            source.files = read_folder(path)?;
        } else {
            source.files[0].bytes = text::read_bounded(path, LARGEST)?;
        }
        Ok(source)
    }

    /// Whether its files are outputs, and no program.
    pub fn is_outputs(&self) -> bool {
        self.language.id.as_str() == OUTPUTS
    }

    /// The output that was handed in for a test: named as the test, or as its last part if no
    /// other test shares that. For a problem's only test, any one file will do.
    pub(crate) fn output_for(&self, test: &Test, tests: &[Test]) -> Option<&[u8]> {
        let name = Path::new(test.name.as_str());
        let is_unique = tests
            .iter()
            .filter(|other| Path::new(other.name.as_str()).file_name() == name.file_name())
            .count()
            == 1;
        let outputs = || {
            self.files
                .iter()
                .filter(|file| file.path.extension().is_none_or(|e| e != "in"))
        };
        let found = outputs()
            .find(|file| file.path.with_extension("").ends_with(name))
            .or_else(|| {
                outputs().find(|file| is_unique && file.path.file_stem() == name.file_name())
            })
            .or(self
                .files
                .first()
                .filter(|_| self.files.len() == 1 && tests.len() == 1));
        found.map(|file| &file.bytes[..])
    }

    /// This source with the files that a problem adds in its language, if it adds any.
    pub(crate) fn with_included(&self, problem: &Problem) -> Result<Option<Self>> {
        let included_for = |language| {
            problem
                .included
                .iter()
                .find(|included| included.language.as_ref() == language)
        };
        let Some(included) = included_for(Some(&self.language.id)).or(included_for(None)) else {
            return Ok(None);
        };
        let (mut source, added) = (self.clone(), read_folder(&included.folder)?);
        let is_source = |file: &SourceFile| {
            self.language
                .extensions
                .iter()
                .any(|e| file.path.extension() == Some(e.as_ref()))
        };
        if let Some(own) = source
            .files
            .first()
            .filter(|_| self.lone && added.iter().any(is_source))
        {
            let own = || {
                own.path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
            };
            source.stem = problem.submission_stem.clone().unwrap_or_else(own);
        }
        source
            .files
            .retain(|own| self.lone || !added.iter().any(|file| file.path == own.path));
        source.files.extend(added);
        Ok(Some(source))
    }

    /// Reads one of a problem's own programs, with the headers that lie beside a single file.
    pub fn read_with_headers(program: &ProgramRef, languages: &Languages) -> Result<Self> {
        let mut source = Self::read(program, languages)?;
        let includes = |file: &SourceFile| contains(&file.bytes, "#include");
        if source.lone && !source.language.is_executable() && source.files.iter().any(includes) {
            let folder = files::tidy(program.path.parent().unwrap_or(".".as_ref()));
            let is_header = |path: &PathBuf| {
                HEADERS
                    .iter()
                    .any(|header| path.extension() == Some(header.as_ref()))
            };
            // A link could lead anywhere.
            let is_plain =
                |path: &PathBuf| path.symlink_metadata().is_ok_and(|file| file.is_file());
            let headers: Vec<_> = files::entries(&folder)?
                .into_iter()
                .filter(is_header)
                .filter(is_plain)
                .collect();
            source = source.beside(&headers)?;
        }
        Ok(source)
    }
}

/// Whether the bytes hold this text.
pub(crate) fn contains(bytes: &[u8], text: &str) -> bool {
    text.is_empty()
        || bytes
            .windows(text.len())
            .any(|window| window == text.as_bytes())
}

fn read_folder(folder: &Path) -> Result<Vec<SourceFile>> {
    let mut paths = Root::new(folder)?.files_below(folder)?;
    if paths.len() > MOST_FILES {
        return Err(Error::in_file(
            folder,
            format!("a program may have at most {MOST_FILES} files"),
        ));
    }
    paths.sort();
    let mut room = LARGEST.0;
    let read = |path: PathBuf| {
        let bytes = text::read_bounded(&folder.join(&path), LARGEST)?;
        let too_large = || Error::in_file(folder, format!("larger than the limit of {LARGEST}"));
        room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        Ok(SourceFile { path, bytes })
    };
    paths.into_iter().map(read).collect()
}

fn folder_language<'a>(
    folder: &Path,
    files: &[SourceFile],
    languages: &'a Languages,
) -> Result<&'a Arc<Language>> {
    let mut found: Vec<_> = files
        .iter()
        .filter_map(|file| language_of(&file.path, languages))
        .collect();
    found.sort_by_key(|language| &language.id);
    found.dedup_by_key(|language| &language.id);
    match found[..] {
        [language] => Ok(language),
        [] => Err(unknown_language(folder, languages)),
        _ => {
            let ids: Vec<_> = found.iter().map(|language| language.id.as_str()).collect();
            Err(Error::in_file(
                folder,
                format!("holds several languages: {}", ids.join(", ")),
            )
            .help("choose one with --language".to_owned()))
        }
    }
}

fn unknown_language(path: &Path, languages: &Languages) -> Error {
    let ids: Vec<_> = languages
        .iter()
        .map(|language| language.id.as_str())
        .collect();
    Error::in_file(
        path,
        "its language is unknown: no known extension, and not an executable",
    )
    .help(format!(
        "name it with --language, one of: {}",
        ids.join(", ")
    ))
}
