//! Grades what one student handed in for one problem.

use std::path::{Path, PathBuf};

use contest::Points;
use engine::{Engine, JudgeOptions, Judgement, Source, Verdict};
use problem::archive::UnpackedArchive;
use problem::files::entries;
use problem::text::{ExcerptFrom, excerpt, normalize_text};
use problem::{Error, Mode, Problem, ProgramRef, Result, Size};

use super::names::{is_folder, is_source, text};
use super::report::{GradeStatus, ProblemGrade};
use super::students::is_archive;

const MAX_SOURCE_SIZE: Size = Size::mib(1);
/// How far into a source a zero byte makes it binary, as in Git.
const BINARY_TEST_BYTES: usize = 8000;

pub struct Grader<'a> {
    pub engine: &'a Engine,
    /// The folder that the teacher named, or the unpacked archive.
    pub top: &'a Path,
    pub archive: Option<&'a UnpackedArchive>,
}

/// The points for a perfect solution, if there is a maximum.
pub fn max_score(problem: &Problem) -> Option<Points> {
    if problem.scoring.scored {
        problem.scoring.groups[0].max_points.map(Points::from)
    } else {
        Some(Points::PASS)
    }
}

/// One line on why a submission did not earn all points.
fn reason(judgement: &Judgement) -> Option<String> {
    let mut lines = judgement.message.lines();
    let error = lines.clone().find(|line| line.contains("error"));
    let error = error.filter(|_| judgement.verdict == Verdict::CompileError);
    let line = error.or(lines.next()).unwrap_or_default();
    let line = excerpt(line, ExcerptFrom::Start, 1);
    let test = judgement.deciding_test().map(|test| test.name.to_string());
    let parts = test.into_iter().chain((!line.is_empty()).then_some(line));
    parts.reduce(|test, line| format!("{test}: {line}"))
}

/// Fails if the sources are not text that is worth compiling.
fn require_text(path: &Path, source: &Source) -> Result<()> {
    let mut texts = Vec::new();
    for file in &source.files {
        if source.language.is_source_file(&file.path) {
            let own = if path.is_dir() {
                path.join(&file.path)
            } else {
                path.to_owned()
            };
            if file.bytes.len() as u64 > MAX_SOURCE_SIZE.0 {
                let message = format!("larger than the limit of {MAX_SOURCE_SIZE}");
                return Err(Error::in_file(own, message));
            }
            let text = normalize_text(&file.bytes).map_err(|error| Error::io(&own, &error))?;
            if text.iter().take(BINARY_TEST_BYTES).any(|&byte| byte == 0) {
                return Err(Error::in_file(own, "a binary file, not source code"));
            }
            texts.push(text);
        }
    }
    if !texts.is_empty() && texts.iter().all(|text| text.trim_ascii().is_empty()) {
        return Err(Error::in_file(path, "empty"));
    }
    Ok(())
}

impl Grader<'_> {
    /// A path as the teacher finds it in the folder or the archive.
    pub fn relative(&self, path: &Path) -> String {
        text(path.strip_prefix(self.top).unwrap_or(path).as_os_str())
    }

    /// The submission among the files that are named after a problem. An editor leaves others
    /// beside it, such as `a.exe`, which count only if nothing else is there.
    fn choose<'p>(&self, files: &'p [PathBuf]) -> Result<&'p Path> {
        let is_program = |path: &&PathBuf| {
            if is_folder(path) {
                entries(path).map_or(true, |found| !found.is_empty())
            } else {
                is_source(path, self.engine.languages())
            }
        };
        match Vec::from_iter(files.iter().filter(is_program))[..] {
            [] => Ok(&files[0]),
            [only] => Ok(only),
            ref several => {
                let paths = Vec::from_iter(several.iter().map(|path| self.relative(path)));
                let message = format!("more than one submission: {}", paths.join(", "));
                Err(Error::new(message))
            }
        }
    }

    fn read(&self, problem: &Problem, path: &Path) -> Result<Source> {
        let refuse = |message: &str| Err(Error::in_file(path, message));
        if let Some(error) = self.archive.and_then(|archive| archive.fault_at(path)) {
            return Err(error);
        }
        // A link could pass another student's file off as one's own.
        if let Ok(target) = path.read_link() {
            let target = target.display();
            return refuse(&format!("a link to {target}, and links are not followed"));
        }
        if !path.is_file() && !path.is_dir() {
            path.metadata().map_err(|error| Error::io(path, &error))?;
            return refuse("not a regular file");
        }
        let languages = self.engine.languages();
        let program = ProgramRef::new(path);
        if problem.judging.mode != Mode::OutputOnly {
            if path.is_file() && is_archive(path) {
                return refuse("an archive; unpack it into a folder");
            }
            if path.is_file() && !is_source(path, languages) {
                return refuse("not a source file: no language has this extension");
            }
            if path.is_dir() && Source::unknown_language(&program, languages).is_some() {
                return refuse("holds no source file");
            }
        }
        let source = Source::read_submission(problem, &program, languages)?;
        require_text(path, &source)?;
        Ok(source)
    }

    pub fn grade(
        &self,
        problem: &Problem,
        files: &[PathBuf],
        options: &JudgeOptions,
    ) -> ProblemGrade {
        let mut grade = ProblemGrade::missing(problem);
        if files.is_empty() {
            return grade;
        }
        let source = self.choose(files).and_then(|path| {
            grade.file = Some(self.relative(path));
            self.read(problem, path)
        });
        let judgement = match source {
            Ok(source) => {
                grade.language = Some(source.language.id.clone());
                let judge = || self.engine.judge(problem, &source, options, &mut |_| {});
                let report = (!self.engine.is_cancelled()).then(judge);
                // A run that was stopped looks like a failure.
                let Some(report) = report.filter(|_| !self.engine.is_cancelled()) else {
                    grade.status = GradeStatus::Interrupted;
                    grade.score = None;
                    return grade;
                };
                report.judgement
            }
            Err(error) if error.is_host_fault => {
                Judgement::untested(Verdict::JudgeError, error.message)
            }
            Err(error) => {
                let file = error.file.map(|file| self.relative(&file) + ": ");
                let top = self.top.join("");
                let message = error.message.replace(&*top.to_string_lossy(), "");
                grade.status = GradeStatus::Invalid;
                grade.note = Some(file.unwrap_or_default() + &message);
                return grade;
            }
        };
        grade.status = GradeStatus::Judged;
        grade.verdict = Some(judgement.verdict);
        grade.note = reason(&judgement);
        grade.score = match (judgement.verdict, judgement.score) {
            (Verdict::JudgeError, _) => None,
            (_, Some(score)) => Some(score.into()),
            (Verdict::Accepted, None) => Some(Points::PASS),
            (_, None) => Some(Points::ZERO),
        };
        grade
    }
}
