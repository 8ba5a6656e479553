//! Changes a problem's folder atomically, under a lock.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::InputSource;
use problem::files::RootDir;
use problem::{Error, Problem, Test, TestName};
use tempfile::{TempDir, TempPath};

use crate::context::check_interrupt;

/// The prefix of staging folders. It starts with a dot, so that problem readers skip them.
pub const STAGING_PREFIX: &str = ".judge-staging-";

/// An exclusive lock on a problem's folder, which every writer holds.
#[derive(Debug)]
pub struct ProblemLock {
    _folder: File,
}

impl ProblemLock {
    /// Waits for other writers, and removes any staging folder that a killed writer left behind.
    pub fn acquire(root: &Path) -> problem::Result<Self> {
        let folder = File::open(root).map_err(|error| Error::io(root, &error))?;
        // Some file systems have no locks. Even there, a commit overwrites nothing.
        if folder.lock().is_ok() {
            for entry in fs::read_dir(root).into_iter().flatten().flatten() {
                let name = entry.file_name();
                if name.to_string_lossy().starts_with(STAGING_PREFIX) {
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
        }
        Ok(Self { _folder: folder })
    }
}

/// Returns the paths of a test's input and answer.
pub fn test_paths(problem: &Problem, name: &TestName) -> [PathBuf; 2] {
    let loose = problem.package.loose.as_ref();
    let answer = loose.map_or("ans", |layout| layout.answer_extension);
    ["in", answer].map(|extension| problem.tests_dir().join(format!("{name}.{extension}")))
}

/// Fails if the folder exists and holds any file.
pub fn require_empty(folder: &Path) -> problem::Result<()> {
    if folder.exists() && !problem::files::entries(folder)?.is_empty() {
        return Err(Error::in_file(folder, "is not empty").help("name a new folder".to_owned()));
    }
    Ok(())
}

/// Returns the folder and its ancestors as far as they do not exist, innermost first.
pub fn missing_folders(folder: &Path) -> Vec<&Path> {
    let is_missing = |path: &&Path| !path.exists() && *path != "";
    folder.ancestors().take_while(is_missing).collect()
}

/// A file in the staging folder, which a commit moves into place.
pub struct StagedFile(TempPath);

pub struct StagedTest {
    input: StagedFile,
    answer: Option<StagedFile>,
}

enum Step {
    Create(StagedFile, PathBuf),
    Replace(StagedFile, PathBuf),
    Remove(PathBuf),
}

enum Undo {
    RemoveFile(PathBuf),
    RemoveFolder(PathBuf),
    Restore { backup: PathBuf, original: PathBuf },
}

/// A list of files to create and to remove. Nothing changes until [`commit`](Self::commit).
pub struct Transaction {
    root: RootDir,
    steps: Vec<Step>,
    staging: TempDir,
}

impl Transaction {
    pub fn new(root: &Path, _: &ProblemLock) -> Result<Self> {
        let staging = TempDir::with_prefix_in(STAGING_PREFIX, root)
            .map_err(|error| Error::io(root, &error))?;
        Ok(Self {
            root: RootDir::new(root)?,
            steps: Vec::new(),
            staging,
        })
    }

    pub fn stage(&self, contents: InputSource) -> Result<StagedFile> {
        let write = || {
            let (mut file, path) = tempfile::Builder::new()
                .make_in(&self.staging, |path| File::create_new(path))?
                .into_parts();
            io::copy(&mut contents.open()?, &mut file)?;
            file.sync_data()?;
            anyhow::Ok(StagedFile(path))
        };
        write().with_context(|| format!("cannot write to {}", self.root.path.display()))
    }

    pub fn stage_test(&self, problem: &Problem, test: &Test) -> Result<StagedTest> {
        let stage_answer = |answer| self.stage(InputSource::Answer(problem, answer));
        Ok(StagedTest {
            input: self.stage(InputSource::Input(problem, &test.input))?,
            answer: test.answer.as_ref().map(stage_answer).transpose()?,
        })
    }

    /// Schedules a new file. The commit fails if the path exists.
    pub fn create(&mut self, staged: StagedFile, path: PathBuf) {
        self.steps.push(Step::Create(staged, path));
    }

    /// Schedules a file that may exist already. Even after a power cut, one version of it is there.
    pub fn replace(&mut self, staged: StagedFile, path: PathBuf) {
        self.steps.push(Step::Replace(staged, path));
    }

    /// Schedules a removal, which does nothing if the path does not exist.
    pub fn remove(&mut self, path: PathBuf) {
        self.steps.push(Step::Remove(path));
    }

    /// Schedules a new test. The input comes last, because a test exists once its input does, so
    /// even a power cut leaves no test without its answer.
    pub fn create_test(&mut self, [input_path, answer_path]: [PathBuf; 2], test: StagedTest) {
        if let Some(answer) = test.answer {
            self.create(answer, answer_path);
        }
        self.create(test.input, input_path);
    }

    /// Applies the steps in order. If one fails, the earlier ones are rolled back.
    pub fn commit(mut self) -> Result<()> {
        check_interrupt()?;
        let mut undo_log = Vec::new();
        let mut steps = std::mem::take(&mut self.steps).into_iter();
        let outcome = steps.try_for_each(|step| self.apply(step, &mut undo_log));
        if outcome.is_err() {
            for undo in undo_log.into_iter().rev() {
                let _ = match undo {
                    Undo::RemoveFile(path) => fs::remove_file(path),
                    Undo::RemoveFolder(path) => fs::remove_dir(path),
                    Undo::Restore { backup, original } => fs::rename(backup, original),
                };
            }
        }
        Ok(outcome?)
    }

    fn apply(&self, step: Step, undo_log: &mut Vec<Undo>) -> problem::Result<()> {
        match step {
            Step::Create(StagedFile(file), path) => {
                let parent = path.parent().unwrap_or(&path);
                for folder in missing_folders(parent).into_iter().rev() {
                    fs::create_dir(folder).map_err(|error| Error::io(folder, &error))?;
                    undo_log.push(Undo::RemoveFolder(folder.to_owned()));
                }
                self.root.check(parent)?;
                file.persist_noclobber(&path)
                    .map_err(|error| Error::io(&path, &error.error))?;
                undo_log.push(Undo::RemoveFile(path));
            }
            Step::Replace(staged, path) if !path.exists() => {
                self.apply(Step::Create(staged, path), undo_log)?
            }
            Step::Replace(StagedFile(file), original) => {
                let name = format!("replaced-{}", undo_log.len());
                let backup = self.staging.path().join(name);
                let replace = || {
                    fs::copy(&original, &backup)?;
                    fs::set_permissions(&file, backup.metadata()?.permissions())?;
                    Ok(file.persist(&original)?)
                };
                replace().map_err(|error: io::Error| Error::io(&original, &error))?;
                undo_log.push(Undo::Restore { backup, original });
            }
            Step::Remove(original) => {
                let name = format!("removed-{}", undo_log.len());
                let backup = self.staging.path().join(name);
                match fs::rename(&original, &backup) {
                    Ok(()) => undo_log.push(Undo::Restore { backup, original }),
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    Err(error) => return Err(Error::io(original, &error)),
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_step_undoes_the_others() {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("old"), "old").unwrap();
        fs::write(path("taken"), "mine").unwrap();
        let mut transaction =
            Transaction::new(folder.path(), &ProblemLock::acquire(folder.path()).unwrap()).unwrap();
        fs::write(path("edited"), "before").unwrap();
        transaction.remove(path("old"));
        let staged = transaction.stage(InputSource::Bytes(b"after")).unwrap();
        transaction.replace(staged, path("edited"));
        for name in ["a/b/new", "taken"] {
            let staged = transaction.stage(InputSource::Bytes(b"new")).unwrap();
            transaction.create(staged, path(name));
        }
        assert!(transaction.commit().is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        assert_eq!(fs::read(path("edited")).unwrap(), b"before");
        assert_eq!(
            [
                fs::read(path("old")).unwrap(),
                fs::read(path("taken")).unwrap()
            ],
            [&b"old"[..], b"mine"]
        );
    }
}
