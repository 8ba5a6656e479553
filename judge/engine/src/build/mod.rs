//! Builds submissions and tools: compiles a source, or prepares a ready-made executable.

mod executable;
mod pypy;
mod rules;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use problem::{Problem, ProgramRef, TESTLIB_URL, Time};

use crate::cache::CacheKey;
use crate::compile::compile;
use crate::engine::Engine;
use crate::error::EngineError;
use crate::program::{BuildResult, Program, ProgramRole};
use crate::reuse::Reuse;
use crate::source::Source;
use executable::prepare_executable;
use pypy::build_with_pypy;
use rules::{language_with_rules, rule_violation};

/// A checker with testlib takes many times as long to compile as a solution.
const MIN_TOOL_BUILD_TIME: Time = Time(Duration::from_secs(60));

/// What to do, if a message of GCC or Clang says that `testlib.h` is missing.
fn missing_testlib_help(message: &str) -> Option<String> {
    let is_missing = |line: &&str| {
        line.contains("testlib.h: No such file") || line.contains("testlib.h' file not found")
    };
    let line = message.lines().find(is_missing)?;
    Some(format!(
        "{line}\nGet testlib.h from {TESTLIB_URL}, put it beside this program, and write \
         #include \"testlib.h\". For the programs that a problem.toml names, one copy in the \
         problem's folder or in the folder of problems serves them all."
    ))
}

impl Engine {
    /// Builds a program, or finds it in the cache. The compiler cannot see the `hidden` paths.
    pub fn build(
        &self,
        source: &Source,
        role: ProgramRole,
        hidden: &[PathBuf],
    ) -> Result<BuildResult> {
        if source.language.is_executable() {
            return prepare_executable(self, source, role);
        }
        if let Some(program) = build_with_pypy(self, source, role, hidden)? {
            return Ok(BuildResult::Ready(program));
        }
        let remembered = self
            .reuse
            .as_deref()
            .map(|reuse| anyhow::Ok((reuse, self.failure_key(reuse, source, role)?)));
        let remembered = remembered.transpose()?;
        let find = |(reuse, key): &(&Reuse, CacheKey)| {
            reuse.cache.find(key, key, |message, _| Some(message))
        };
        if let Some(message) = remembered.as_ref().and_then(find) {
            return Ok(BuildResult::Failed(message));
        }
        let built = compile(self, source, role, hidden, true)?;
        if let BuildResult::Failed(message) = &built {
            self.require_working_compiler(&source.language)?;
            // A compiler that ran into a limit may not do so again.
            if let Some((reuse, key)) = remembered.filter(|_| !message.contains("the compiler ")) {
                reuse.cache.insert(&key, &key, message);
            }
        }
        Ok(built)
    }

    /// The key under which a run cache remembers that a source does not compile.
    fn failure_key(&self, reuse: &Reuse, source: &Source, role: ProgramRole) -> Result<CacheKey> {
        let mut key = reuse.host.clone();
        key.add(self.toolchains.get(&source.language)?.identity.name());
        let layout = (
            &source.stem,
            &source.entry,
            source.driver,
            &source.headers,
            source.is_single_file,
        );
        key.add(format!("{:?}{layout:?}{role:?}", source.language));
        for file in &source.files {
            key.add_path(&file.path).add(&file.bytes);
        }
        Ok(key)
    }

    /// Builds a submission with the files that the problem adds to it.
    pub fn build_submission(
        &self,
        problem: &Problem,
        source: &Source,
    ) -> Result<BuildResult, EngineError> {
        let rules = &problem.build.rules;
        let source = Source {
            language: Arc::new(language_with_rules(problem, source)),
            ..source.clone()
        };
        let source = match rule_violation(rules, &source)
            .map_or_else(|| source.with_wrapper(problem), Err)
        {
            Ok(wrapped) => wrapped.with_included(problem)?,
            Err(reason) => return Ok(BuildResult::Failed(problem::text::escape_controls(&reason))),
        };
        let mut built = self.build(&source, ProgramRole::Submission, &problem.hidden_paths())?;
        if let BuildResult::Ready(program) = &mut built {
            program.source = rules.data_in_working_dir.then(|| Arc::new(source.clone()));
            // A `run` script may name its files relative to the working folder.
            if source.language.has_build_scripts() {
                program.data = source.files.into();
            } else if rules.data_in_working_dir {
                program.data = source.into_data_files().collect();
            }
        }
        Ok(built)
    }

    /// Builds one of a problem's own programs. A compile error is an `Err`.
    pub fn build_tool(&self, program: &ProgramRef, hidden: &[PathBuf]) -> Result<Program> {
        let mut source = Source::read_with_headers(program, &self.languages)?;
        let language = Arc::make_mut(&mut source.language);
        language.build_time = language.build_time.max(MIN_TOOL_BUILD_TIME);
        let mut built = self.build(&source, ProgramRole::Tool, hidden)?;
        if let BuildResult::Failed(message) = &mut built
            && let Some(help) = missing_testlib_help(message)
        {
            *message = help;
        }
        built.require(&source.name)
    }

    /// Builds one of a problem's own solutions. A compile error is an `Err`.
    pub fn build_solution(&self, problem: &Problem, program: &ProgramRef) -> Result<Program> {
        let source = Source::read(program, &self.languages)?;
        self.build_submission(problem, &source)?
            .require(&source.name)
    }
}
