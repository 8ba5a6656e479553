//! A folder of input and answer files, with whatever its judge of origin left among them.

mod companions;
mod hydro;
mod luogu;
mod subtasks;

use std::path::{Path, PathBuf};

use checker::{Builtin, Options};
use serde_json::Value;

use crate::files::{self, Root};
use crate::text::read_config;
use crate::{Checker, Data, Error, Format, Problem, Result, Test, TestName, pair_files};

/// Whether there is an input with its answer in a folder, or one or two folders further down.
pub fn holds_tests(folder: &Path) -> bool {
    const MOST_SEEN: usize = 10_000;
    let (mut files, mut level) = (Vec::new(), vec![folder.to_owned()]);
    for _ in 0..3 {
        let entries = level
            .iter()
            .flat_map(|folder| files::entries(folder).unwrap_or_default());
        let (folders, others): (Vec<_>, Vec<_>) =
            entries.take(MOST_SEEN).partition(|path| path.is_dir());
        if folders
            .iter()
            .any(|inner| crate::load::is_package_folder(inner))
        {
            return false;
        }
        files.extend(
            others
                .iter()
                .filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned())),
        );
        level = folders;
    }
    pair_files(files).0.iter().any(|pair| pair.answer.is_some())
}

/// Whether a folder is as Hydro exports one, whose `problem.yaml` is not the ICPC format's.
pub fn is_hydro_export(folder: &Path) -> bool {
    folder.join("testdata").is_dir() && !folder.join("data").exists()
}

/// Whether a checker or another judge's settings lie in a folder or in its `tests/`, where our own
/// format would pass them over.
pub fn has_foreign_settings(folder: &Path) -> bool {
    let entries = [folder.to_owned(), folder.join("tests")].map(|folder| files::entries(&folder));
    entries
        .into_iter()
        .flatten()
        .flatten()
        .any(|path| companions::could_change_verdicts(&path))
}

/// Reads a folder that is in no other format.
pub fn read(root: &Root) -> Result<Problem> {
    let mut problem = Problem::blank(&root.name(), &root.path);
    problem.format = Format::Plain;
    // Hydro's exports keep the tests apart from the statement and its attachments.
    let folder = root
        .optional("testdata")?
        .filter(|path| path.is_dir())
        .unwrap_or(root.path.clone());
    let mut files = root.files_below(&folder)?;
    files.sort();
    let config = companions::find_config(&folder, &files)?;
    let (pairs, mut others) = pair_files(files);
    for pair in pairs {
        let answer = pair.answer.map(|answer| Data::File(folder.join(answer)));
        let input = Data::File(folder.join(pair.input));
        problem.tests.push(Test {
            answer,
            ..problem.new_test(test_name(pair.name), input)
        });
    }
    problem.tests.sort_by_key(|test| !test.name.is_sample());
    others = others.into_iter().map(|file| folder.join(file)).collect();
    let testlib = others
        .iter()
        .find(|file| file.ends_with("testlib.h"))
        .cloned();

    let mut declares_checker = false;
    if let Some(file) = &config {
        // Both judges compare lines, and forgive white space only at their ends.
        problem.checker = Checker::Builtin(Builtin::Lines(Options::default()));
        let config = Config {
            file,
            folder: Root::new(&files::tidy(file.parent().unwrap_or(&folder)))?,
            testlib: testlib.clone(),
        };
        let value = config.parse()?;
        if luogu::is_config(&value) {
            luogu::apply(&config, value, &mut problem)?;
        } else {
            declares_checker = hydro::apply(&config, value, &mut problem)?;
        }
    }
    others.retain(|file| Some(file) != config.as_ref() && Some(file) != testlib.as_ref());
    companions::apply(others, testlib, declares_checker, &mut problem)?;
    companions::find_statements(root, &mut problem)?;
    if problem.tests.is_empty() {
        let help = "a problem has pairs of files like 1.in and 1.out, or a problem.toml, problem.yaml or problem.xml";
        return Err(Error::in_file(
            &root.path,
            "holds no tests, and is no package of a known format",
        )
        .help(help.to_owned()));
    }
    Ok(problem)
}

/// `sample1` and `samples/1` are samples too.
fn test_name(name: String) -> TestName {
    let (first, rest) = name.split_at(
        name.find(|c: char| !c.is_ascii_alphabetic())
            .unwrap_or(name.len()),
    );
    let is_sample =
        ["sample", "samples", "example", "examples"].contains(&first.to_lowercase().as_str());
    let is_placed = first == "sample" && rest.starts_with('/');
    TestName::found(if is_sample && !is_placed {
        format!("sample/{name}")
    } else {
        name
    })
}

/// A `config.yaml` or `config.yml`, whose paths start at its own folder.
struct Config<'a> {
    file: &'a Path,
    folder: Root,
    testlib: Option<PathBuf>,
}

impl Config<'_> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::in_file(self.file, message)
    }

    fn parse(&self) -> Result<Value> {
        // The parser's own budget bounds nesting, nodes and aliases.
        serde_saphyr::from_str(&read_config(self.file)?)
            .map_err(|error| self.error(format!("cannot be read as YAML: {error}")))
    }

    fn settings<T: serde::de::DeserializeOwned>(&self, value: Value) -> Result<T> {
        serde_json::from_value(value)
            .map_err(|error| self.error(format!("holds a setting that is not supported: {error}")))
    }

    fn file_named(&self, name: &str) -> Result<PathBuf> {
        match self.folder.optional(name)? {
            Some(path) if path.is_file() => Ok(files::tidy(&path)),
            _ => Err(self.error(format!("names the file {name}, which is not there"))),
        }
    }
}
