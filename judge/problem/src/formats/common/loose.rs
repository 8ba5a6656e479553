//! Finds *loose tests*: those that lie among a contestant's sources, in no package format.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::test_of_pair;
use crate::files::{self, RootDir};
use crate::{LooseTestLayout, Problem, Result, TestFilePair, TestKind, TestName, pair_files};

/// The folders in which people and their tools keep tests.
const TEST_FOLDERS: &str = "test tests testcase testcases testdata cases data sample samples \
    example examples in input inputs";
/// These hold answers only beside a folder of inputs, and build products otherwise.
const ANSWER_FOLDERS: &str = "out output outputs ans answers";

/// A compiler's `a.out` is not the answer to `a.in`.
fn is_binary_program(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && magic == *b"\x7fELF"
}

/// The tests in a folder and in its folders of tests, with paths relative to it.
pub fn loose_tests(root: &RootDir) -> Result<Vec<TestFilePair>> {
    let entries = files::entries(&root.path)?;
    let is_in = |list: &str, path: &Path| {
        let name = files::file_name(path).to_lowercase();
        path.is_dir() && list.split_whitespace().any(|known| known == name)
    };
    let has_input_folder = entries.iter().any(|path| is_in("in input inputs", path));
    let mut names = Vec::new();
    for path in &entries {
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        if is_in(TEST_FOLDERS, path) || (has_input_folder && is_in(ANSWER_FOLDERS, path)) {
            let below = root.files_below(path)?;
            names.extend(below.into_iter().map(|file| name.join(file)));
        } else if path.is_file() {
            names.push(name);
        }
    }
    names.retain(|name| !is_binary_program(&root.path.join(name)));
    let (pairs, _) = pair_files(names);
    for pair in &pairs {
        let mut own = std::iter::once(&pair.input).chain(&pair.answer);
        own.try_for_each(|file| root.check(&root.path.join(file)))?;
    }
    Ok(pairs)
}

/// Names a test, moving those such as `sample1` and `samples/1` below `sample/`.
pub fn plain_test_name(name: String) -> TestName {
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    let first = words.next().unwrap_or_default().to_lowercase();
    let is_sample = ["sample", "samples", "example", "examples"].contains(&first.as_str());
    if is_sample && TestKind::of(&name) != TestKind::Sample {
        return TestName::unchecked(format!("sample/{name}"));
    }
    TestName::unchecked(name)
}

/// Makes these the problem's tests, and has new tests stored like them.
pub fn use_loose_tests(problem: &mut Problem, pairs: Vec<TestFilePair>) {
    let has_extension = |path: &Path, wanted: &str| path.extension() == Some(wanted.as_ref());
    let last = pairs.iter().rfind(|pair| has_extension(&pair.input, "in"));
    let folder = last.and_then(|pair| pair.name.rsplit_once('/'));
    let mut answers = pairs.iter().flat_map(|pair| &pair.answer);
    let uses_ans = answers.any(|answer| has_extension(answer, "ans"));
    problem.package.loose = Some(LooseTestLayout {
        prefix: folder.map_or(String::new(), |(folder, _)| format!("{folder}/")),
        answer_extension: if uses_ans { "ans" } else { "out" },
    });
    let to_test = |pair: TestFilePair| {
        let name = TestName::unchecked(pair.name.clone());
        test_of_pair(problem, name, &problem.root, pair)
    };
    problem.tests = pairs.into_iter().map(to_test).collect();
}
