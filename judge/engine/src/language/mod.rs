//! Languages are data: a built-in table, and a file with which users extend or override it.

pub mod template;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use problem::config::{Document, Table, Value};
use problem::{Error, LanguageId, Result, Size, Time, did_you_mean};

const BUILT_IN: &str = include_str!("languages.toml");
const EXECUTABLE: &str = "executable";
const KEYS: &[&str] = &[
    "name",
    "extensions",
    "build",
    "run",
    "env",
    "needs",
    "readable",
    "locate",
    "locate_depends",
    "version",
    "install",
    "entry",
    "quick_start",
    "build_time",
    "build_memory",
    "memory_allowance",
    "threads",
    "out_of_memory",
    "crash",
    "hello",
    "support",
];

/// How programs in one language are built and run. `docs/languages.md` explains each field.
#[derive(Clone, Debug)]
pub struct Language {
    /// Its ID.
    pub id: LanguageId,
    /// Its name for people.
    pub name: String,
    /// The endings of its source files.
    pub extensions: Vec<String>,
    /// What its runtime may hold on top of a problem's memory limit.
    pub memory_allowance: Size,
    /// The threads and processes that a program may have.
    pub threads: u32,
    /// How to get its toolchain.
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
    pub(crate) crash: Vec<String>,
    pub(crate) hello: Option<String>,
    pub(crate) support: Option<Support>,
}

/// Something that is built once and then used by many builds: a header or a library.
#[derive(Clone, Debug)]
pub(crate) struct Support {
    pub needed_by: String,
    /// Its one source file; otherwise it is the `checker` library.
    pub file: Option<String>,
    pub build: Vec<String>,
    pub folder: String,
    pub flags: Vec<String>,
}

impl Language {
    fn blank(id: &str) -> Self {
        Self {
            id: LanguageId::new(id),
            name: id.to_owned(),
            extensions: Vec::new(),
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
            crash: Vec::new(),
            hello: None,
            support: None,
        }
    }

    /// This language with the flags that make its programs start sooner, if it has such flags.
    pub fn quick_starting(&self) -> Option<Self> {
        let build = [&self.build[..], &self.quick_start].concat();
        (!self.quick_start.is_empty()).then(|| Self {
            build,
            ..self.clone()
        })
    }

    /// Whether this stands for a ready binary or script.
    pub fn is_executable(&self) -> bool {
        self.id.as_str() == EXECUTABLE
    }

    /// The programs that it needs installed, the main one first.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &str> {
        let commands = [self.build.first(), self.run.first()].into_iter().flatten();
        commands
            .chain(&self.needs)
            .map(String::as_str)
            .filter(|word| !word.contains('{'))
    }

    pub(crate) fn runs_with(&self, placeholder: &str) -> bool {
        self.run.iter().any(|word| word.contains(placeholder))
    }

    /// Replaces the fields that the table has keys for.
    fn update(&mut self, table: &Table) -> Result<()> {
        table.allow(KEYS)?;
        for value in table.entries() {
            match value.key {
                "name" => self.name = value.string()?,
                "extensions" => {
                    self.extensions =
                        value.list(|e| Ok(e.string()?.trim_start_matches('.').into()))?;
                }
                "build" => {
                    self.build = command(value)?;
                    // A precompiled header is only good for the flags that it was built with.
                    self.support.take_if(|support| support.file.is_some());
                }
                "run" => self.run = command(value)?,
                "env" => {
                    let assign =
                        |entry: Value| Ok((entry.key.to_owned(), checked(entry, entry.string()?)?));
                    self.env = value
                        .table()?
                        .entries()
                        .into_iter()
                        .map(assign)
                        .collect::<Result<_>>()?;
                }
                "needs" => self.needs = value.strings()?,
                "readable" => self.readable = value.strings()?,
                "locate" => self.locate = value.words()?,
                "locate_depends" => self.locate_depends = value.strings()?,
                "version" => self.version = value.words()?,
                "install" => self.install = value.string()?,
                "quick_start" => self.quick_start = command(value)?,
                "entry" => self.entry = Some(value.string()?),
                "build_time" => self.build_time = value.parsed(Time::limit)?,
                "build_memory" => self.build_memory = value.parsed(Size::memory_limit)?,
                "memory_allowance" => {
                    self.memory_allowance =
                        value.parsed(|s| if s == "0" { Ok(Size(0)) } else { s.parse() })?;
                }
                "threads" => self.threads = value.integer(1..=2048)?,
                "out_of_memory" => self.out_of_memory = value.strings()?,
                "crash" => self.crash = value.strings()?,
                "hello" => self.hello = Some(value.string()?),
                _ => {}
            }
        }
        if let Some(support) = table.get("support", |value| support(&value.table()?))? {
            self.support = Some(support);
        }
        Ok(())
    }
}

fn checked(value: Value, word: String) -> Result<String> {
    template::check(&word).map_err(|error| value.error(&error.message).help(error.help))?;
    Ok(word)
}

fn command(value: Value) -> Result<Vec<String>> {
    value
        .words()?
        .into_iter()
        .map(|word| checked(value, word))
        .collect()
}

fn support(table: &Table) -> Result<Support> {
    table.allow(&[
        "needed_by",
        "file",
        "checker_library",
        "build",
        "folder",
        "flags",
    ])?;
    let is_library = table.get("checker_library", Value::boolean)? == Some(true);
    Ok(Support {
        needed_by: table.require("needed_by", Value::string)?,
        file: (!is_library)
            .then(|| table.require("file", Value::string))
            .transpose()?,
        build: table.require("build", command)?,
        folder: table.get("folder", Value::string)?.unwrap_or_default(),
        flags: table.require("flags", command)?,
    })
}

/// Every configured language. Where two share an extension, the earlier one has it.
#[derive(Clone, Debug)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// The user's file: `JUDGE_LANGUAGES`, or `judge/languages.toml` in the configuration folder.
    pub fn config_path() -> Option<PathBuf> {
        let usual = || crate::cache::xdg_dir("XDG_CONFIG_HOME", ".config");
        crate::cache::path_from_env("JUDGE_LANGUAGES")
            .or_else(|| Some(usual()?.join("judge/languages.toml")))
    }

    /// The built-in languages, as changed by the user's file.
    pub fn load() -> Result<Self> {
        let mut documents = vec![Document::new("languages.toml", BUILT_IN)];
        let named = crate::cache::path_from_env("JUDGE_LANGUAGES").is_some();
        if let Some(path) = Self::config_path().filter(|path| named || path.exists()) {
            documents.push(Document::read(&path)?);
        }
        let mut languages: Vec<Language> = Vec::new();
        for document in documents {
            let mut added = 0;
            document.with_root(|root| {
                for entry in root.entries() {
                    if entry.key == EXECUTABLE {
                        return Err(
                            entry.error("`executable` is not a language that can be changed")
                        );
                    }
                    let known = languages
                        .iter()
                        .position(|known| known.id.as_str() == entry.key);
                    let index = known.unwrap_or_else(|| {
                        languages.insert(added, Language::blank(entry.key));
                        added += 1;
                        added - 1
                    });
                    let table = entry.table()?;
                    languages[index].update(&table)?;
                    if languages[index].run.is_empty() || languages[index].extensions.is_empty() {
                        // It may be a misspelt attempt to change another.
                        let id = entry.key;
                        let others = languages.iter().map(|l| l.id.as_str()).filter(|l| *l != id);
                        let message = format!("the language `{id}` needs `extensions` and `run`");
                        return Err(table.error(message).help(did_you_mean(id, others)));
                    }
                }
                Ok(())
            })?;
        }
        // An executable may be in any language, and so may fail in the words of any.
        let mut executable = Language::blank(EXECUTABLE);
        executable.crash = languages
            .iter()
            .flat_map(|language| language.crash.clone())
            .collect();
        executable.out_of_memory = languages
            .iter()
            .flat_map(|l| l.out_of_memory.clone())
            .collect();
        languages.push(executable);
        Ok(Self(languages.into_iter().map(Arc::new).collect()))
    }

    /// All of them, `executable` last.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    /// Their IDs.
    pub fn ids(&self) -> Vec<LanguageId> {
        self.iter().map(|language| language.id.clone()).collect()
    }

    /// The language with this ID.
    pub fn get(&self, id: &LanguageId) -> Result<&Arc<Language>> {
        self.iter()
            .find(|language| language.id == *id)
            .ok_or_else(|| {
                let word = id.as_str();
                let help = match self.by_extension(word) {
                    Some(language) => Some(format!("did you mean `{}`?", language.id)),
                    None => did_you_mean(word, self.iter().map(|language| language.id.as_str())),
                };
                Error::new(format!("unknown language `{id}`")).help(help)
            })
    }

    pub(crate) fn executable(&self) -> Result<&Arc<Language>> {
        self.get(&LanguageId::new(EXECUTABLE))
    }

    /// The language of files with this ending. Case matters only to tell `.C` from `.c`.
    pub fn by_extension(&self, extension: &str) -> Option<&Arc<Language>> {
        let claiming = |wanted: &str| {
            self.iter()
                .find(|l| l.extensions.iter().any(|e| e == wanted))
        };
        claiming(extension).or_else(|| claiming(&extension.to_lowercase()))
    }
}
