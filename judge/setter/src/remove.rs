//! Removes tests with their files, for `judge remove-test`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::InputSource;
use problem::files::{self, RootDir};
use problem::{CONFIG_FILE, Error, GroupId, Problem, TestName, did_you_mean, is_answer_name, text};
use serde::Serialize;

use crate::error::SetterError;
use crate::generate::planned_tests;
use crate::lockfile;
use crate::skip_list::with_skipped;
use crate::test_data::stored_paths;
use crate::transaction::{ProblemLock, Transaction};

/// The extensions of the files that describe or illustrate a test of the same name.
const ATTACHMENTS: [&str; 8] = [
    "desc",
    "hint",
    "interaction",
    "dialogue",
    "png",
    "jpg",
    "jpeg",
    "svg",
];
/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, Serialize)]
pub struct RemovedTest {
    pub name: TestName,
    /// The deleted files, relative to the problem's folder.
    pub files: Vec<String>,
    /// Whether a `[[generate]]` entry described the test, and now skips it.
    pub generated: bool,
}

/// What `remove_tests` did.
#[derive(Clone, Debug, Serialize)]
pub struct RemoveReport {
    pub removed: Vec<RemovedTest>,
    /// What the problem lacks now, such as a test in some group.
    pub warnings: Vec<String>,
}

/// The files of each test, with the input first.
type TestFiles = BTreeMap<TestName, Vec<PathBuf>>;

/// Removes all of the tests, or none. Each is given by its name or by the path of one of its files.
pub fn remove_tests(
    problem: &Problem,
    lock: &ProblemLock,
    wanted: &[PathBuf],
) -> Result<RemoveReport, SetterError> {
    let mut kept = test_files(problem);
    let names = wanted.iter().map(|word| find_test(problem, &kept, word));
    let names: Vec<TestName> = names.collect::<problem::Result<_>>()?;
    let mut doomed: TestFiles = names.iter().flat_map(|n| kept.remove_entry(n)).collect();
    add_related_files(problem, &mut doomed, &kept)?;
    require_unshared(problem, &doomed, &kept)?;

    let _cleanup_guard = engine::interrupt::CleanupGuard::default();
    let mut transaction = Transaction::new(&problem.root, lock)?;
    let generated = skip_generated(problem, &doomed, &mut transaction)?;
    for path in doomed.values().flatten() {
        transaction.remove(path.clone());
    }
    let mut listed = lockfile::read(problem)?;
    if doomed.keys().any(|name| listed.contains_key(name)) {
        listed.retain(|name, _| !doomed.contains_key(name));
        lockfile::write(problem, &listed, &mut transaction)?;
    }
    transaction.commit()?;
    remove_empty_folders(problem, &doomed);

    let relative = |path: &PathBuf| {
        let inside = path.strip_prefix(&problem.root).unwrap_or(path);
        inside.display().to_string()
    };
    let removed = doomed.iter().map(|(name, paths)| RemovedTest {
        name: name.clone(),
        files: paths.iter().map(relative).collect(),
        generated: generated.contains(name),
    });
    Ok(RemoveReport {
        removed: removed.collect(),
        warnings: describe_gaps(problem, &doomed),
    })
}

/// Lists the tests, the examples for the validator and the checker, and the tests that are yet to
/// be generated.
fn test_files(problem: &Problem) -> TestFiles {
    let planned = planned_tests(problem).into_iter();
    let mut all: TestFiles = planned.map(|test| (test.name, Vec::new())).collect();
    for test in &problem.tests {
        let paths = stored_paths(test).map(Into::into).collect();
        all.insert(test.name.clone(), paths);
    }
    for (name, input) in &problem.validation.invalid_inputs {
        all.insert(name.clone(), vec![input.clone()]);
    }
    for example in &problem.validation.output_examples {
        let paths = stored_paths(&example.test).chain(example.output.path());
        all.insert(example.test.name.clone(), paths.map(Into::into).collect());
    }
    all
}

/// The path with its folder resolved. A link keeps its own identity, since removal deletes the link.
fn directory_entry(path: &Path) -> Option<PathBuf> {
    let folder = files::normalize_path(path.parent()?).canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}

fn find_test(problem: &Problem, all: &TestFiles, word: &Path) -> problem::Result<TestName> {
    let text = word.to_string_lossy();
    let name = text.strip_prefix("tests/").unwrap_or(&text);
    let by_name = |name: &str| all.keys().find(|known| known.as_str() == name);
    let by_path = |path: PathBuf| {
        let entry = directory_entry(&path)?;
        let is_same = |file: &PathBuf| {
            file.file_name() == entry.file_name() && directory_entry(file).as_ref() == Some(&entry)
        };
        let owner = all.iter().find(|(_, files)| files.iter().any(is_same));
        owner.map(|(name, _)| name)
    };
    let bases = [Path::new(""), &problem.root, &problem.tests_dir()];
    let found = by_name(&text).or_else(|| by_name(name));
    if let Some(found) = found.or_else(|| bases.iter().find_map(|base| by_path(base.join(word)))) {
        return Ok(found.clone());
    }
    let names = all.keys().map(TestName::as_str);
    let is_related = |known: &&str| {
        let known = Path::new(known);
        !name.is_empty() && (known.ends_with(name) || known.starts_with(name))
    };
    let related: Vec<_> = names.clone().filter(is_related).collect();
    let help = match related[..] {
        [] => did_you_mean(name, names),
        [only] => Some(format!("did you mean `{only}`?")),
        [first, second, ..] => Some(format!("name each test in full: {first} {second} ...")),
    };
    Err(Error::in_file(&problem.root, format!("has no test `{text}`")).help(help))
}

/// Adds the files that are named after a test: a second answer, or an attachment such as `01.desc`.
fn add_related_files(problem: &Problem, doomed: &mut TestFiles, kept: &TestFiles) -> Result<()> {
    let mut owned: HashSet<_> = doomed
        .values()
        .chain(kept.values())
        .flatten()
        .cloned()
        .collect();
    let is_related = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        // A compiler's `a.out` is not an answer to `a.in`.
        let is_data = |file: fs::Metadata| file.permissions().mode() & 0o111 == 0;
        if path.starts_with(problem.root.join("tests")) {
            is_answer_name(path) || ATTACHMENTS.iter().any(|known| extension == *known)
        } else {
            is_answer_name(path) && path.metadata().is_ok_and(is_data)
        }
    };
    let kept_inputs = kept.values().filter_map(|paths| paths.first());
    let kept_stems: HashSet<_> = kept_inputs.map(|input| input.with_extension("")).collect();
    for paths in doomed.values_mut() {
        let stem = paths.first().map(|input| input.with_extension(""));
        let Some(stem) = stem.filter(|stem| !kept_stems.contains(stem)) else {
            continue;
        };
        for path in files::entries(stem.parent().unwrap_or(&stem))? {
            if path.with_extension("") == stem
                && path.is_file()
                && is_related(&path)
                && owned.insert(path.clone())
            {
                paths.push(path);
            }
        }
    }
    Ok(())
}

/// Fails if a file lies outside the problem, or if a test that stays links to it.
fn require_unshared(
    problem: &Problem,
    doomed: &TestFiles,
    kept: &TestFiles,
) -> Result<(), SetterError> {
    let root = RootDir::new(&problem.root)?;
    let mut entries = HashSet::new();
    for path in doomed.values().flatten() {
        if root.check(path.parent().unwrap_or(path)).is_err() {
            let message = "is in a linked folder outside the problem, which others may share";
            return Err(SetterError::Refused(Error::in_file(path, message)));
        }
        entries.extend(directory_entry(path));
    }
    let target = |link: &PathBuf| directory_entry(&link.with_file_name(link.read_link().ok()?));
    for (name, paths) in kept {
        let chains = paths
            .iter()
            .flat_map(|path| std::iter::successors(directory_entry(path), target).take(MAX_LINKS));
        if let Some(shared) = chains.into_iter().find(|entry| entries.contains(entry)) {
            let error = Error::in_file(shared, format!("the test {name} links to this file"));
            let help = format!("remove {name} too, or replace its link with a copy");
            return Err(SetterError::Refused(error.help(help)));
        }
    }
    Ok(())
}

/// Has the `[[generate]]` entries skip these tests, and returns those that they described. A lower
/// `count` would change the sizes of an entry's other tests.
fn skip_generated(
    problem: &Problem,
    doomed: &TestFiles,
    transaction: &mut Transaction,
) -> Result<HashSet<TestName>> {
    let mut generated = HashSet::new();
    let mut skipped: BTreeMap<usize, BTreeSet<u32>> = BTreeMap::new();
    for (position, entry) in problem.programs.generators.iter().enumerate() {
        for number in entry.numbers() {
            let name = entry.test_name(number);
            if doomed.contains_key(&name) {
                skipped.entry(position).or_default().insert(number);
                generated.insert(name);
            }
        }
    }
    if skipped.is_empty() {
        return Ok(generated);
    }
    let path = problem.root.join(CONFIG_FILE);
    if path.is_symlink() {
        let message = "is a link, so it is not edited to skip generated tests";
        let help = "add `skip` to the [[generate]] entry, and run `judge generate`".to_owned();
        return Err(SetterError::Refused(Error::in_file(path, message).help(help)).into());
    }
    // The file keeps its line ends and byte order mark, unless it is TOML only once normalised.
    let as_saved = fs::read_to_string(&path).unwrap_or_default();
    let new = with_skipped(&as_saved, &skipped)
        .or_else(|_| with_skipped(&text::read_config(&path)?, &skipped))
        .with_context(|| format!("cannot edit {}", path.display()))?;
    let staged = transaction.stage(InputSource::Bytes(new.as_bytes()))?;
    transaction.replace(staged, path);
    Ok(generated)
}

/// The folder of all tests stays, since it marks the problem's layout.
fn remove_empty_folders(problem: &Problem, doomed: &TestFiles) {
    let top = problem.tests_dir();
    for path in doomed.values().flatten() {
        let is_below_top = |folder: &&Path| folder.starts_with(&top) && *folder != top;
        let mut folders = path.ancestors().skip(1).take_while(is_below_top);
        let _ = folders.try_for_each(fs::remove_dir);
    }
}

fn describe_gaps(problem: &Problem, doomed: &TestFiles) -> Vec<String> {
    let tests = problem.tests.iter();
    let (gone, left): (Vec<_>, Vec<_>) = tests.partition(|test| doomed.contains_key(&test.name));
    let loses_all = |is_member: &dyn Fn(&&problem::Test) -> bool| {
        gone.iter().any(is_member) && !left.iter().any(is_member)
    };
    let mut warnings = Vec::new();
    if loses_all(&|_| true) {
        warnings.push("the problem has no tests left".into());
    } else if loses_all(&|test| test.name.is_sample()) {
        warnings.push("the problem has no sample left".into());
    }
    for (index, group) in problem.scoring.groups.iter().enumerate().skip(1) {
        if loses_all(&|test| test.group == GroupId(index)) {
            let name = &group.name;
            warnings.push(format!(
                "the group {name} has no tests left; add one, or delete its [[group]]"
            ));
        }
    }
    for name in doomed.keys() {
        let own_prefix = format!("{name}/");
        let mut overrides = problem.scoring.folders.iter();
        if overrides.any(|(prefix, ..)| *prefix == own_prefix) {
            warnings.push(format!("{CONFIG_FILE} still has settings for {name}"));
        }
    }
    warnings
}
