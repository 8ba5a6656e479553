//! The files among plain tests that are not tests: checkers, statements, other judges' settings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use checker::Protocol;

use crate::files::{self, Root};
use crate::foreign::{is_file_name, protocol_of, squeezed_source, supply_testlib};
use crate::text::read_config;
use crate::{Checker, Error, Markup, Mode, Problem, ProgramRef, Result, Statement};

/// The files in which other judges keep what decides a verdict.
const UNREAD_SETTINGS: [(&str, &str); 6] = [
    ("init.yml", "DMOJ"),
    ("problem.conf", "UOJ"),
    ("data.yml", "SYZOJ"),
    ("config.ini", "Vijos"),
    ("config.json", "another judge"),
    ("task.yaml", "CMS"),
];
const SOURCES: [&str; 12] = [
    "c", "cc", "cpp", "cxx", "py", "java", "pas", "rs", "go", "js", "rb", "kt",
];

fn lower_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn is_program(ending: &str) -> bool {
    SOURCES.contains(&ending) || ["", "exe", "sh", "php", "jar"].contains(&ending)
}

fn is_named_as_checker(stem: &str) -> bool {
    ["chk", "check", "judge"].contains(&stem)
        || ["spj", "tpj", "upj", "checker", "special"]
            .iter()
            .any(|word| stem.contains(word))
}

fn is_named_as_part_of_task(stem: &str) -> bool {
    stem.starts_with("interact") || ["grader", "prepend", "append", "compile"].contains(&stem)
}

/// Whether a file's name alone says that judging depends on it.
pub fn could_change_verdicts(path: &Path) -> bool {
    let name = lower_name(path);
    let (stem, ending) = name.split_once('.').unwrap_or((&name, ""));
    let is_setting = matches!(
        (stem, ending),
        ("config", "yaml" | "yml") | ("input" | "output", "name")
    ) || UNREAD_SETTINGS.iter().any(|(known, _)| *known == name);
    let is_tool =
        is_program(ending) && (is_named_as_checker(stem) || is_named_as_part_of_task(stem));
    path.is_file() && (is_setting || is_tool)
}

fn unsupported(file: &Path, what: &str) -> Error {
    Error::in_file(
        file,
        format!("{what}, which could change a verdict and is not supported"),
    )
    .help(
        "describe the problem in a problem.toml, or remove the file to judge without it".to_owned(),
    )
}

/// The one Hydro or Luogu configuration among the files. Fails if they are not of one plain problem.
pub fn find_config(folder: &Path, files: &[PathBuf]) -> Result<Option<PathBuf>> {
    let mut config = None;
    for file in files {
        let (name, path) = (lower_name(file), folder.join(file));
        if let Some((_, judge)) = UNREAD_SETTINGS.iter().find(|(known, _)| *known == name) {
            return Err(unsupported(
                &path,
                &format!("holds the settings of {judge}"),
            ));
        }
        match name.as_str() {
            "problem.toml" | "problem.xml" | "problem.yaml" | "domjudge-problem.ini" => {
                let message =
                    "belongs to a package of its own, so the files around it are no plain tests";
                return Err(
                    Error::in_file(path, message).help("name the folder of one problem".to_owned())
                );
            }
            "config.yaml" | "config.yml" if config.is_some() => {
                return Err(Error::in_file(path, "a second configuration")
                    .help("name the folder of one problem".to_owned()));
            }
            "config.yaml" | "config.yml" => config = Some(path),
            _ => {}
        }
    }
    Ok(config)
}

fn statement(path: &Path) -> Option<Statement> {
    let name = lower_name(path);
    let (stem, ending) = name.rsplit_once('.')?;
    let markup = match ending {
        "md" => Markup::Markdown,
        "tex" => Markup::Latex,
        "html" => Markup::Html,
        "pdf" => Markup::Pdf,
        _ => return None,
    };
    let (word, language) = stem
        .split_once(['_', '.'])
        .map_or((stem, None), |(a, b)| (a, Some(b.to_owned())));
    ["problem", "statement"].contains(&word).then(|| Statement {
        path: path.to_owned(),
        markup,
        language,
    })
}

/// Finds `statement.md`, `problem_zh.md` and the like.
pub fn find_statements(root: &Root, problem: &mut Problem) -> Result<()> {
    for found in files::entries(&root.path)?
        .iter()
        .filter_map(|path| statement(path))
    {
        root.check(&found.path)?;
        problem.statements.push(found);
    }
    problem
        .statements
        .sort_by_key(|s| (s.markup as u8, s.language.as_deref() != Some("en")));
    Ok(())
}

/// Honours, refuses or warns of each file that is no test.
pub fn apply(
    files: Vec<PathBuf>,
    testlib: Option<PathBuf>,
    declares_checker: bool,
    problem: &mut Problem,
) -> Result<()> {
    let data = problem
        .tests
        .iter()
        .flat_map(|test| [Some(&test.input), test.answer.as_ref()]);
    let mut used: HashSet<PathBuf> = data
        .flatten()
        .filter_map(|data| data.path())
        .map(files::tidy)
        .collect();
    if let Checker::Program(program, _) = &problem.checker {
        used.extend(program.resources.iter().chain([&program.path]).cloned());
    }
    if let Mode::Interactive(program, _) = &problem.mode {
        used.insert(program.path.clone());
    }
    let (mut checkers, mut binaries) = (Vec::new(), Vec::new());
    for file in files {
        let name = lower_name(&file);
        let (stem, ending) = name.split_once('.').unwrap_or((&name, ""));
        if used.contains(&files::tidy(&file)) || statement(&file).is_some() {
            continue;
        }
        let is_source = SOURCES.contains(&ending);
        let is_program = is_program(ending);
        let source = if is_source {
            squeezed_source(&file)?
        } else {
            String::new()
        };
        let is_checker = is_named_as_checker(stem) || source.contains("registerTestlibCmd(");
        let is_part_of_task =
            is_named_as_part_of_task(stem) || source.contains("registerInteraction(");
        match (stem, ending) {
            ("input" | "output", "name") => {
                let named = read_config(&file)?.trim().to_owned();
                if !is_file_name(&named) {
                    return Err(Error::in_file(file, "does not hold a file's name"));
                }
                *(if stem == "input" {
                    &mut problem.input_file
                } else {
                    &mut problem.output_file
                }) = Some(named);
            }
            ("info", "") if squeezed_source(&file)?.contains("\"spj\":true") => {
                return Err(unsupported(&file, "asks for a QDUOJ checker"));
            }
            _ if is_checker && is_source && !declares_checker => checkers.push(file),
            _ if is_checker && is_program && !declares_checker => binaries.push(file),
            _ if is_part_of_task && is_program && !is_checker => {
                return Err(unsupported(
                    &file,
                    "seems to be an interactor or a part of each submission",
                ));
            }
            _ => problem.warnings.push(Error::in_file(
                file,
                "not an input, nor the answer to one, so it is ignored",
            )),
        }
    }
    match (&checkers[..], binaries.first()) {
        ([], None) => {}
        ([], Some(binary)) => return Err(unsupported(binary, "is a checker without its source")),
        ([file], _) => {
            let mut program = ProgramRef::new(file);
            supply_testlib(&mut program, testlib, &mut problem.warnings)?;
            let implied = match lower_name(file).split('.').next() {
                Some("spj") => Some(Protocol::Hustoj),
                Some("tpj") => Some(Protocol::Testlib),
                _ => None,
            };
            let protocol = protocol_of(&program, implied)?;
            problem.checker = Checker::Program(program, protocol);
        }
        ([first, second, ..], _) => {
            let message = format!("a second checker, besides {}", first.display());
            return Err(Error::in_file(second, message).help("keep only one".to_owned()));
        }
    }
    Ok(())
}
