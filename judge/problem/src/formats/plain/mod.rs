//! A folder of input and answer files, with any settings that Hydro, Luogu or HUSTOJ left there.

mod auxiliary;
mod config;
mod hydro;
mod luogu;
mod package;
mod statements;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use checker::{Builtin, Options};
use serde_json::Value;

use crate::files::{self, RootDir};
use crate::formats::common::loose::plain_test_name;
use crate::formats::common::testlib::find_testlib;
use crate::formats::common::{Package, hustoj, test_of_pair};
use crate::{Checker, Error, Format, Problem, Result, pair_files};
use config::YamlConfig;
use package::{PlainPackage, input_name};

/// Whether there is an input with its answer in a folder, or one or two folders further down.
/// A folder that holds other packages is not a problem itself.
pub fn holds_tests(folder: &Path, is_package: fn(&Path) -> bool) -> bool {
    const MAX_ENTRIES: usize = 10_000;
    let mut files = Vec::new();
    let mut level = vec![folder.to_owned()];
    for _ in 0..3 {
        let entries = level
            .iter()
            .flat_map(|folder| files::entries(folder).unwrap_or_default());
        let (folders, unpaired): (Vec<_>, Vec<_>) =
            entries.take(MAX_ENTRIES).partition(|path| path.is_dir());
        if folders.iter().any(|inner| is_package(inner)) {
            return false;
        }
        let relative = |path: &PathBuf| Some(path.strip_prefix(folder).ok()?.to_owned());
        files.extend(unpaired.iter().filter_map(relative));
        level = folders;
    }
    // A configuration may list inputs that have no answers.
    let has_config = files.iter().any(|file| auxiliary::is_config(file));
    let (pairs, _) = pair_files(files);
    pairs.iter().any(|pair| has_config || pair.answer.is_some())
}

/// Whether a folder's `problem.yaml` is Hydro's, and not the ICPC format's.
pub fn is_hydro_export(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    let has_config = ["config.yaml", "data/config.yaml", "testdata/config.yaml"].map(has);
    (folder.join("testdata").is_dir() && !has("data"))
        || (has_config.contains(&true) && !has("data/secret") && !has("data/sample"))
}

/// Whether a folder has Hydro's or Luogu's configuration, beside its tests or in `testdata/`.
pub fn has_config(folder: &Path) -> bool {
    let entries =
        [folder.to_owned(), folder.join("testdata")].map(|folder| files::entries(&folder));
    (entries.into_iter().flatten().flatten()).any(|path| auxiliary::is_config(&path))
}

/// Whether a checker or another judge's settings lie in a folder or in its `tests/`, where the
/// native format would ignore them.
pub fn has_other_judges_settings(folder: &Path) -> bool {
    let entries = [folder.to_owned(), folder.join("tests")].map(|folder| files::entries(&folder));
    let mut paths = entries.into_iter().flatten().flatten();
    paths.any(|path| auxiliary::could_change_verdicts(&path))
}

/// Warns of the checkers and settings that counted in a plain folder until it got a `problem.toml`.
pub fn warn_of_superseded_files(problem: &mut Problem) {
    if problem.tests.is_empty() || problem.root.join("tests").exists() {
        return;
    }
    let has_programs = problem.judging.programs().next().is_some();
    let folders = [problem.root.clone(), problem.root.join("testdata")];
    let paths = folders.iter().flat_map(|f| files::entries(f)).flatten();
    for path in paths.filter(|path| auxiliary::could_change_verdicts(path)) {
        if !has_programs || auxiliary::is_config(&path) {
            let message = "is ignored, since only problem.toml says how to judge here";
            let help = "say it there, such as under [checker], or remove the file".to_owned();
            problem.warn(Error::in_file(path, message).help(help).ignored_file());
        }
    }
}

/// Reads a folder that is in no other format.
pub fn read(source: &Package) -> Result<Problem> {
    let root = &source.root;
    let mut problem = Problem::in_folder(root, Format::Plain);
    let metadata = root.optional("problem.yaml")?;
    let folder = test_folder(root, metadata.is_some(), &mut problem)?;
    let mut names = root.files_below(&folder)?;
    names.sort();
    let package = PlainPackage {
        files: names.iter().map(|name| folder.join(name)).collect(),
        shared_testlib: find_testlib(source),
        scratch: OnceCell::new(),
        root,
        load_options: source.options,
    };
    let config_file = auxiliary::find_config(&package.files, metadata.as_deref())?;
    let (pairs, unpaired) = pair_files(names);
    for pair in pairs {
        let test = test_of_pair(&problem, plain_test_name(pair.name.clone()), &folder, pair);
        problem.tests.push(test);
    }
    problem.tests.sort_by_key(|test| !test.name.is_sample());
    statements::find(root, &mut problem)?;
    let mut unpaired: Vec<_> = unpaired.iter().map(|file| folder.join(file)).collect();
    let statements = &problem.metadata.statements;
    unpaired.retain(|file| {
        Some(file) != config_file.as_ref()
            && !file.ends_with("testlib.h")
            && statements.iter().all(|found| found.path != *file)
    });

    let is_luogu_interactive = unpaired.iter().any(|file| file.ends_with(luogu::LIBRARY));
    if config_file.is_some() || metadata.is_some() || is_luogu_interactive {
        // Both judges compare lines, and forgive white space only at their ends.
        problem.judging.checker = Checker::Builtin(Builtin::Lines(Options::default()));
        let value = config_file.as_deref().map(config::parse_yaml).transpose()?;
        let value = value.unwrap_or(Value::Null);
        let is_luogu = match &config_file {
            Some(file) => metadata.is_none() && luogu::is_config(file, &value),
            None => metadata.is_none(),
        };
        let default_name = if is_luogu {
            "config.yml"
        } else {
            "config.yaml"
        };
        let config = YamlConfig::new(&package, config_file.unwrap_or(folder.join(default_name)))?;
        if is_luogu {
            luogu::apply(&config, value, unpaired, &mut problem)?;
        } else {
            hydro::apply(&config, value, metadata.as_deref(), &unpaired, &mut problem)?;
        }
    } else {
        auxiliary::apply(&package, unpaired, &mut problem)?;
        score_by_file_names(&mut problem)?;
    }
    if problem.tests.is_empty() {
        let help = "a problem has pairs of files like 1.in and 1.out, or a problem.toml, problem.yaml or problem.xml";
        let message = "holds no tests, and is no package of a known format";
        return Err(Error::in_file(&root.path, message).help(help.to_owned()));
    }
    let scratch = package.scratch.get().cloned();
    problem.package.archives.extend(scratch);
    Ok(problem)
}

/// Hydro's exports keep the tests apart from the statement and its attachments.
fn test_folder(root: &RootDir, has_metadata: bool, problem: &mut Problem) -> Result<PathBuf> {
    let folder = match root.optional("testdata")?.filter(|path| path.is_dir()) {
        Some(folder) => folder,
        None if has_metadata && root.path.join("data/config.yaml").exists() => {
            root.resolve("data")?
        }
        None => return Ok(root.path.clone()),
    };
    let mut beside = files::entries(&root.path)?;
    beside.retain(|path| path.is_file());
    // Unless the folder has its own configuration, one beside it counts, and so may a checker.
    let counts = |file: &PathBuf| {
        auxiliary::is_config(file) || (!has_metadata && auxiliary::could_change_verdicts(file))
    };
    let inside = files::entries(&folder)?;
    if !inside.iter().any(|file| auxiliary::is_config(file)) && beside.iter().any(counts) {
        return Ok(root.path.clone());
    }
    let (pairs, _) = pair_files(beside);
    for pair in pairs.iter().filter(|pair| pair.answer.is_some()) {
        let message = format!("is outside {}, so it is not judged", folder.display());
        problem.warn(Error::in_file(&pair.input, message));
    }
    Ok(folder)
}

fn score_by_file_names(problem: &mut Problem) -> Result<()> {
    let names = problem.tests.iter().map(input_name);
    let names: Vec<_> = names.map(|name| Some(name.into_owned())).collect();
    hustoj::score(&names, problem).map_err(|why| Error::in_file(&problem.root, why))
}
