//! Compiles a source into a program, through the cache.

mod compiler;
mod fallback;
mod java;
mod layout;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use problem::LanguageId;
use problem::text::{ExcerptFrom, excerpt};
use serde::{Deserialize, Serialize};

use crate::cache::PendingEntry;
use crate::engine::Engine;
use crate::language::Language;
use crate::program::{BuildResult, Program, ProgramRole};
use crate::source::Source;
use crate::source::file::{SourceFile, contains};
use compiler::{CompileStep, CompilerOutput, excerpt_of_failure};
use fallback::{DialectFallback, compile_in_any_dialect};
use layout::SourceLayout;

/// The file in a build that holds its [`BuildLog`], unless that is empty.
const LOG_FILE: &str = ".judge-log";
/// The source of a preloaded library that gives a program the stack which a hard `ulimit -s` denies
/// it.
const STACK_EXTENDER: &str = include_str!("stack.c");

/// What a cached build records about its compilation.
#[derive(Default, Serialize, Deserialize)]
struct BuildLog {
    fallback: Option<DialectFallback>,
    warnings: Vec<String>,
}

impl BuildLog {
    /// Adds the log of a build to its files.
    fn write(
        build: CompilerOutput,
        fallback: Option<DialectFallback>,
        language: &Language,
        layout: &SourceLayout,
    ) -> Result<PendingEntry> {
        let found = language
            .warning
            .iter()
            .flat_map(|warning| warning.find_all(&build.output));
        let own = found.filter(|warning| layout.mentions_own_file(warning));
        let log = Self {
            fallback,
            warnings: own.map(Into::into).collect(),
        };
        if log.fallback.is_some() || !log.warnings.is_empty() {
            let json = serde_json::to_vec(&log)?;
            build.pending.add(LOG_FILE.as_ref(), &mut &json[..])?;
        }
        Ok(build.pending)
    }

    fn read(dir: &std::path::Path) -> Self {
        let bytes = std::fs::read(dir.join(LOG_FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

/// Compiles a source, or with `reuse` finds it in the cache. The caller must rule out a broken
/// toolchain before it blames a failure on the source.
pub fn compile(
    engine: &Engine,
    source: &Source,
    role: ProgramRole,
    hidden: &[PathBuf],
    reuse: bool,
) -> Result<BuildResult> {
    let language = &source.language;
    let toolchain = engine.toolchains.get(language)?;
    let layout = match SourceLayout::new(source) {
        Ok(layout) => layout,
        Err(reason) => return Ok(BuildResult::Failed(reason)),
    };
    let step = CompileStep {
        language,
        toolchain: &toolchain,
        support_command: None,
        layout: &layout,
        support: None,
        hidden,
    };
    let support = language.support.as_ref().filter(|support| {
        let mentions = |file: &SourceFile| contains(&file.bytes, &support.needed_by);
        (support.file.is_some() || role == ProgramRole::Tool) && layout.files.iter().any(mentions)
    });
    let support = support.map(|support| (support, SourceLayout::for_support(language, support)));
    let mut key = step.key();
    key.add(format!("{:?}{:?}", language.dialects, language.warning));
    if let Some((support, layout)) = &support {
        key.add(format!("{support:?}"));
        key.add(step.for_support(layout).key().name());
    }
    let entry = engine.cache.entry_lock(&key);
    let _building = crate::lock(&entry);
    let dir = match engine.cache.find(&key)?.filter(|_| reuse) {
        Some(dir) => dir,
        None => match compile_in_any_dialect(engine, step, support.as_ref())? {
            Ok((build, fallback)) => {
                let pending = BuildLog::write(build, fallback, language, &layout)?;
                engine.cache.commit(&key, pending)?
            }
            Err(mut output) => {
                if !language.keeps_whole_message {
                    output = excerpt_of_failure(&output);
                }
                return Ok(BuildResult::Failed(layout.with_original_name(&output)));
            }
        },
    };
    let log = BuildLog::read(&dir);
    let fallback = log.fallback.and_then(|DialectFallback { dialect, error }| {
        let dialect = language.dialects.iter().find(|known| known.id == dialect)?;
        let error = layout.with_original_name(&excerpt(&error, ExcerptFrom::Start, 1));
        let note = format!(
            "built as {}, since it does not compile as {}: {error}",
            dialect.name, language.name
        );
        Some((Arc::new(language.in_dialect(dialect)), note))
    });
    let (used, dialect_note) = fallback.unzip();
    let run = match role {
        ProgramRole::Tool if !language.tool_run.is_empty() => &language.tool_run,
        _ => &language.run,
    };
    let class = if language.run_uses("{class}") {
        std::fs::read_to_string(dir.join(java::CLASS_FILE)).context("the cache is damaged")?
    } else {
        String::new()
    };
    Ok(BuildResult::Ready(Program {
        name: source.name.clone(),
        language: used.unwrap_or(language.clone()),
        run: run.clone(),
        role,
        dialect_note,
        warnings: log
            .warnings
            .iter()
            .map(|warning| layout.with_original_name(warning))
            .collect(),
        debug_files: if language.is_debug_build {
            Arc::new(layout.debug_files().collect())
        } else {
            Arc::default()
        },
        main: layout.main,
        dir,
        toolchain,
        class,
        data: Arc::default(),
        source: None,
    }))
}

/// Builds one of the judge's own C programs, if there is a C compiler, and returns its path.
pub fn build_helper(engine: &Engine, text: &str, flags: &[&str]) -> Option<PathBuf> {
    let mut language = Language::clone(engine.languages.get(&LanguageId::new("c")).ok()?);
    language.build.extend(flags.iter().map(|&flag| flag.into()));
    let source = Source::single("helper.c", Arc::new(language), text.into());
    let built = compile(engine, &source, ProgramRole::Submission, &[], true).ok()?;
    Some(built.ready()?.dir.join("main"))
}

/// The library that extends a program's stack.
pub fn stack_extender(engine: &Engine) -> Option<PathBuf> {
    build_helper(engine, STACK_EXTENDER, &["-shared", "-fPIC"])
}
