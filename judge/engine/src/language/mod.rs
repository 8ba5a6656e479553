//! The configured languages: a built-in table, which a user's file can extend or override.

mod config;
mod debug;
mod dialect;
mod pattern;
pub mod template;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use problem::{Error, LanguageId, Limits, Problem, Result, Size, Time, Verdict, did_you_mean};

use crate::source::file::is_runnable;
use debug::DebugSettings;
pub(crate) use dialect::Dialect;
use pattern::Pattern;

/// The word of a build command that stands for the flags of the standard.
const STANDARD_PLACEHOLDER: &str = "{standard}";
/// A command that starts with this word is a script, whose tools are listed in `needs`.
const SYSTEM_SHELL: &str = "/bin/sh";
pub const SCRIPTS_ID: &str = "scripts";
/// Toolchains are cached by language ID, so the toolchain with `rustc` needs an ID of its own.
pub const SCRIPTS_ID_WITH_RUST: &str = "scripts-with-rust";

/// How programs in one language are built and run. `docs/languages.md` explains each field.
#[derive(Clone, Debug)]
pub struct Language {
    pub id: LanguageId,
    /// The ID of the language of which this is a dialect, or else the same as `id`.
    pub base: LanguageId,
    pub name: String,
    pub extensions: Vec<String>,
    /// Whether its extensions count only for files that nothing else can judge.
    pub secondary: bool,
    /// The memory that the runtime may use on top of a problem's limit.
    pub memory_allowance: Size,
    /// The limit on a program's threads and processes.
    pub threads: u32,
    /// Instructions for installing the toolchain.
    pub install: String,
    pub(crate) build: Vec<String>,
    pub(crate) run: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) needs: Vec<String>,
    pub(crate) readable: Vec<String>,
    pub(crate) locate: Vec<String>,
    pub(crate) locate_depends: Vec<String>,
    pub(crate) version: Vec<String>,
    pub(crate) entry: Option<String>,
    pub(crate) quick_start: Vec<String>,
    pub(crate) build_time: Time,
    pub(crate) build_memory: Size,
    pub(crate) out_of_memory: Vec<String>,
    pub(crate) out_of_threads: Vec<String>,
    pub(crate) crash: Vec<String>,
    pub hello: Option<String>,
    pub(crate) support: Option<Support>,
    pub(crate) standard: Vec<String>,
    /// The dialects in which a failed build may be retried. A dialect lists the default one last.
    pub(crate) dialects: Arc<Vec<Dialect>>,
    pub(crate) hints: Arc<[Hint]>,
    pub(crate) warning: Option<Pattern>,
    pub(crate) ignored_output: Vec<String>,
    pub(crate) tool_run: Vec<String>,
    pub(crate) crash_status: Vec<u32>,
    pub(crate) debug: DebugSettings,
    /// Whether the `debug` settings have been applied.
    pub is_debug_build: bool,
    /// Whether a failed build's message is all that the compiler printed, instead of an excerpt.
    pub keeps_whole_message: bool,
}

/// A likely cause of some verdicts, in a source that matches a pattern.
#[derive(Clone, Debug)]
pub(crate) struct Hint {
    pub source: Pattern,
    pub verdicts: Vec<Verdict>,
    pub text: String,
}

/// A precompiled header or a library, which is built once and used by many builds. Its `Debug` form
/// is part of their cache keys.
#[derive(Clone, Debug)]
pub(crate) struct Support {
    pub needed_by: String,
    /// The text of the header, or `None` for the `checker` library.
    pub file: Option<String>,
    pub build: Vec<String>,
    pub folder: String,
    pub flags: Vec<String>,
}

impl Language {
    fn with_defaults(id: &str) -> Self {
        Self {
            id: LanguageId::new(id),
            base: LanguageId::new(id),
            name: id.to_owned(),
            extensions: Vec::new(),
            secondary: false,
            memory_allowance: Size(0),
            threads: 64,
            install: "see its own documentation".into(),
            build: Vec::new(),
            run: Vec::new(),
            env: Vec::new(),
            needs: Vec::new(),
            readable: Vec::new(),
            locate: Vec::new(),
            locate_depends: Vec::new(),
            version: Vec::new(),
            entry: None,
            quick_start: Vec::new(),
            build_time: Time(Duration::from_secs(20)),
            build_memory: Size::mib(2048),
            out_of_memory: Vec::new(),
            out_of_threads: Vec::new(),
            crash: Vec::new(),
            hello: None,
            support: None,
            standard: Vec::new(),
            dialects: Arc::default(),
            hints: Arc::default(),
            warning: None,
            ignored_output: Vec::new(),
            tool_run: Vec::new(),
            crash_status: Vec::new(),
            debug: DebugSettings::default(),
            is_debug_build: false,
            keeps_whole_message: false,
        }
    }

    /// The IDs under which a problem's rules apply to this language, the most specific first.
    pub fn rule_ids(&self) -> impl Iterator<Item = &LanguageId> {
        std::iter::once(&self.id).chain(self.is_dialect().then_some(&self.base))
    }

    /// The limits for a program in this language on a problem's tests.
    pub fn limits_for(&self, problem: &Problem) -> Limits {
        let limits = &problem.judging.limits;
        let own = self
            .rule_ids()
            .find(|id| limits.by_language.contains_key(id));
        own.map_or(limits.base, |id| limits.of(id))
    }

    /// This language with the flags that make its programs start sooner, if it has such flags.
    pub fn with_fast_startup(&self) -> Option<Self> {
        let build = [&self.build[..], &self.quick_start].concat();
        (!self.quick_start.is_empty()).then(|| Self {
            build,
            ..self.clone()
        })
    }

    /// Whether this is the pseudo-language of ready-made binaries and scripts.
    pub fn is_executable(&self) -> bool {
        self.id == LanguageId::executable()
    }

    /// Whether this is the pseudo-language of a program with its own `build` and `run` scripts.
    pub(crate) fn has_build_scripts(&self) -> bool {
        [SCRIPTS_ID, SCRIPTS_ID_WITH_RUST].contains(&self.id.as_str())
    }

    pub fn is_source_file(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// The programs that must be installed, the main one first.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &str> {
        let commands = [self.build.first(), self.run.first()].into_iter().flatten();
        commands
            .chain(&self.needs)
            .map(String::as_str)
            .filter(|word| !word.contains('{') && *word != SYSTEM_SHELL)
    }

    pub(crate) fn run_uses(&self, placeholder: &str) -> bool {
        self.run.iter().any(|word| word.contains(placeholder))
    }

    pub fn is_dialect(&self) -> bool {
        self.id != self.base
    }

    /// The IDs of the dialects that can be chosen.
    pub fn dialect_ids(&self) -> impl Iterator<Item = &LanguageId> {
        self.dialects
            .iter()
            .filter(|dialect| !dialect.packages_only)
            .map(|dialect| &dialect.id)
    }

    /// The compiler's flags that choose its standard, such as `-std=gnu++20`.
    pub fn standard(&self) -> &[String] {
        &self.standard
    }

    /// This language in one of its dialects.
    pub(crate) fn in_dialect(&self, dialect: &Dialect) -> Self {
        let mut language = self.clone();
        language.id = dialect.id.clone();
        language.name = dialect.name.clone();
        language.standard = dialect.standard.clone();
        // A user's own command may lack the placeholder. With GCC and its like, the last flag wins.
        let placeholder = STANDARD_PLACEHOLDER.to_owned();
        if !language.build.contains(&placeholder) {
            language.build.push(placeholder);
        }
        let is_other = |extension: &String| !dialect.extensions.contains(extension);
        language.extensions.retain(is_other);
        language.extensions.splice(..0, dialect.extensions.clone());
        language
    }

    /// This language as a dialect, so that a build in another dialect can fall back to it.
    pub(crate) fn as_dialect(&self) -> Dialect {
        Dialect {
            id: self.id.clone(),
            name: self.name.clone(),
            standard: self.standard.clone(),
            extensions: Vec::new(),
            explains: Vec::new(),
            packages_only: false,
        }
    }
}

/// Every configured language. If two share an extension, it belongs to the earlier one.
#[derive(Clone, Debug)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// Iterates over the languages, with `executable` last.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    pub fn ids(&self) -> Vec<LanguageId> {
        self.iter().map(|language| language.id.clone()).collect()
    }

    pub fn get(&self, id: &LanguageId) -> Result<&Arc<Language>> {
        if let Some(language) = self.iter().find(|language| language.id == *id) {
            return Ok(language);
        }
        let word = id.as_str();
        let help = match self.by_extension(word) {
            Some(language) => Some(format!("did you mean `{}`?", language.id)),
            None => did_you_mean(word, self.iter().map(|language| language.id.as_str())),
        };
        Err(Error::new(format!("unknown language `{id}`")).help(help))
    }

    pub(crate) fn executable(&self) -> Result<&Arc<Language>> {
        self.get(&LanguageId::executable())
    }

    pub(crate) fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.by_extension(path.extension()?.to_str()?)
    }

    /// The language of a file by its extension, unless that is a secondary language and the file
    /// can run as an executable.
    pub(crate) fn of_source_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.of_file(path)
            .filter(|language| !language.secondary || !is_runnable(path))
    }

    /// Keeps the files that are sources. Those of secondary languages count only if there are no
    /// others.
    pub fn retain_sources(&self, files: &mut Vec<PathBuf>) {
        let is_primary = |file: &PathBuf| self.of_file(file).is_some_and(|it| !it.secondary);
        if files.iter().any(is_primary) {
            files.retain(is_primary);
        } else {
            files.retain(|file| self.of_source_file(file).is_some());
        }
    }

    /// The languages of these files, by extension. A dialect covers its base language too, as when
    /// a Delphi project has Pascal units. Secondary languages count only if there are no others.
    pub fn of_files<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) -> Vec<&Arc<Language>> {
        let mut found: Vec<_> = paths
            .into_iter()
            .filter_map(|path| self.of_file(path))
            .collect();
        if found.iter().any(|language| !language.secondary) {
            found.retain(|language| !language.secondary);
        }
        found.sort_by_key(|language| (&language.base, !language.is_dialect()));
        found.dedup_by_key(|language| &language.base);
        found
    }

    /// The language of files with this extension. Case matters only to tell `.C` from `.c`.
    pub fn by_extension(&self, extension: &str) -> Option<&Arc<Language>> {
        let find_exact = |wanted: &str| {
            let has =
                |extensions: &[String]| extensions.iter().any(|extension| extension == wanted);
            let language = self.iter().find(|language| has(&language.extensions))?;
            let dialect = language
                .dialects
                .iter()
                .find(|dialect| has(&dialect.extensions));
            dialect.map_or(Some(language), |dialect| self.get(&dialect.id).ok())
        };
        find_exact(extension).or_else(|| find_exact(&extension.to_lowercase()))
    }
}
