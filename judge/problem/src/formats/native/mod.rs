//! The native format: `problem.toml`, `statement.md` and `tests/`.

mod checkers;
mod expectations;
mod judging;
mod output_examples;
mod plain_tests;
mod scoring;
mod settings;
mod submissions;
mod values;

use std::path::Path;

use crate::config::{CONFIG_FILE, Document};
use crate::files::{RootDir, entries, file_name};
use crate::formats::common::testlib::share_testlib;
use crate::formats::common::{Package, test_of_pair};
use crate::text::read_config;
use crate::{
    Error, Format, Markup, OutputExample, Problem, Result, Statement, TestName, pair_files,
};

pub fn read(package: &Package) -> Result<Problem> {
    let root = &package.root;
    let mut problem = Problem::in_folder(root, Format::Native);
    let document = match root.optional(CONFIG_FILE)? {
        Some(path) => Document::read(&path)?,
        None => Document::new(root.path.join(CONFIG_FILE), ""),
    };
    problem.metadata.statements = statements(root)?;
    if let Some(folder) = root.optional("tests")? {
        read_tests(root, &folder, &mut problem)?;
    } else {
        let is_setters = document.with_root(|table| Ok(plain_tests::is_setters(&table)))?;
        plain_tests::read(root, is_setters, &mut problem)?;
    }
    document.with_root(|table| settings::apply(&table, package, &mut problem))?;
    read_titles(&mut problem);
    output_examples::drop_uncheckable(&mut problem);
    share_testlib(package, &mut problem);
    Ok(problem)
}

/// `statement.md`, and any others such as `statement.sv.tex`.
fn statements(root: &RootDir) -> Result<Vec<Statement>> {
    let mut found = Vec::new();
    for path in entries(&root.path)? {
        let name = file_name(&path);
        let (language, extension) = match name.split('.').collect::<Vec<_>>()[..] {
            ["statement", extension] => (None, extension),
            ["statement", language, extension] => (Some(language.to_owned()), extension),
            _ => continue,
        };
        if let Some(markup) = Markup::from_extension(extension) {
            root.check(&path)?;
            found.push(Statement::new(path, markup, language));
        }
    }
    found.sort_by_key(|s| (s.language.is_some(), !s.is_english(), s.markup as u8));
    Ok(found)
}

/// `title` belongs to the preferred statement, and each translation has its own as its heading.
fn read_titles(problem: &mut Problem) {
    let metadata = &mut problem.metadata;
    for (index, statement) in metadata.statements.clone().into_iter().enumerate() {
        let title = match (index, statement.markup) {
            (0, _) => Some(metadata.title.clone()),
            (_, Markup::Markdown) => read_config(&statement.path)
                .ok()
                .and_then(|it| heading(&it)),
            _ => None,
        };
        if let Some((language, title)) = statement.language.zip(title)
            && !metadata.titles.contains_key(&language)
        {
            metadata.add_title(&language, &title);
        }
    }
}

/// The heading on the first line, unless others of its level show that it only opens a section.
fn heading(markdown: &str) -> Option<String> {
    let (first, rest) = markdown.trim_start().split_once('\n')?;
    let mut outside_code = rest.split("```").step_by(2).flat_map(str::lines);
    let is_alone = !outside_code.any(|line| line.starts_with("# "));
    Some(first.strip_prefix("# ").filter(|_| is_alone)?.to_owned())
}

fn read_tests(root: &RootDir, folder: &Path, problem: &mut Problem) -> Result<()> {
    let files = root.files_below(folder)?.into_iter();
    let (examples, files) =
        files.partition(|file| OutputExample::is_example_name(&file.to_string_lossy()));
    output_examples::read(folder, examples, problem);
    let (pairs, unpaired) = pair_files(files);
    for file in unpaired {
        let message = "not an input, nor the answer to one, so it is ignored";
        problem.warn(Error::in_file(folder.join(file), message));
    }
    for pair in pairs {
        let name = TestName::unchecked(pair.name.clone());
        if name.as_str().starts_with("invalid/") {
            let input = folder.join(pair.input);
            problem.validation.invalid_inputs.push((name, input));
        } else {
            let test = test_of_pair(problem, name, folder, pair);
            problem.tests.push(test);
        }
    }
    problem.tests.sort_by_key(|test| !test.name.is_sample());
    Ok(())
}
