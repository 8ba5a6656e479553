//! Finds the tests of a folder that has a `problem.toml` but no `tests/`, such as a plain folder to
//! which settings were added.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::config::Table;
use crate::files::RootDir;
use crate::formats::common::loose::{loose_tests, plain_test_name, use_loose_tests};
use crate::text::read_config;
use crate::{Error, LOCKFILE, Problem, Result, TestFilePair, is_answer_name, pair_files};

/// Whether the settings name folders of tests, so that they are a setter's.
pub fn is_setters(table: &Table) -> bool {
    table.value("generate").or(table.value("group")).is_some()
}

pub fn read(root: &RootDir, is_setters: bool, problem: &mut Problem) -> Result<()> {
    let folder = if root.path.join("testdata").is_dir() {
        "testdata/"
    } else {
        ""
    };
    let path = root.path.join(folder);
    // A folder that cannot be listed may be a contestant's, with anything in it.
    let (plain, _) = pair_files(root.files_below(&path).unwrap_or_default());
    let answered: Vec<_> = plain.iter().filter(|pair| pair.answer.is_some()).collect();
    let inputs = answered.iter().map(|pair| path.join(&pair.input));

    let loose = loose_tests(root).unwrap_or_default();
    let loose_inputs: HashSet<_> = loose.iter().map(|p| root.path.join(&p.input)).collect();
    let others: Vec<_> = inputs
        .clone()
        .filter(|i| !loose_inputs.contains(i))
        .collect();
    let is_sample = |pair: &TestFilePair| plain_test_name(pair.name.clone()).is_sample();
    let lacks_secret_tests = loose.iter().all(is_sample) && !others.is_empty();
    if !is_setters && !lacks_secret_tests && loose.iter().any(|pair| pair.answer.is_some()) {
        // A contestant's other folders may hold the tests of other problems.
        use_loose_tests(problem, loose);
        warn_of_ignored(&others, problem);
    } else if has_generated_elsewhere(root, &plain) {
        warn_of_ignored(&Vec::from_iter(inputs), problem);
    } else if !answered.is_empty() {
        problem.package.tests_folder = folder;
        super::read_tests(root, &path, problem)?;
        // The problem's other files lie among these tests by right.
        let is_stray_answer = |warning: &Error| warning.file.as_deref().is_some_and(is_answer_name);
        problem.warnings.retain(is_stray_answer);
        for test in &mut problem.tests {
            test.name = plain_test_name(test.name.to_string());
        }
        problem.tests.sort_by_key(|test| !test.name.is_sample());
    }
    Ok(())
}

/// Whether tests were generated, but not among these: a repository may leave its `tests/` out.
fn has_generated_elsewhere(root: &RootDir, pairs: &[TestFilePair]) -> bool {
    let path = root.resolve(LOCKFILE);
    let text = path.and_then(|path| read_config(&path)).unwrap_or_default();
    let listed: toml::Table = text.parse().unwrap_or_default();
    !listed.is_empty() && !pairs.iter().any(|pair| listed.contains_key(&pair.name))
}

fn warn_of_ignored(inputs: &[PathBuf], problem: &mut Problem) {
    let message = match inputs.len() {
        0 => return,
        1 => "is not judged".to_owned(),
        count => format!("is one of {count} tests that are not judged"),
    };
    let help = "to judge them all, move every test into tests/".to_owned();
    problem.warn(
        Error::in_file(&inputs[0], message)
            .help(help)
            .ignored_file(),
    );
}
