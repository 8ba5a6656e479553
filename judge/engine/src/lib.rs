//! Builds programs and judges them against a problem.
//!
//! [`Engine::judge`] is the only way to reach a verdict. A contestant's fault is a value: a
//! [`Verdict`] or a [`BuildResult::Failed`]. Every `Err` is the fault of the problem, the toolchain
//! or the host, and can only become JE. An [`EngineError`] says whose fault it is.

mod blob;
mod build;
mod built_tools;
mod cache;
mod checker_protocol;
mod checker_score;
mod compile;
mod crash_report;
mod diagnose;
mod difference;
mod elf;
mod engine;
mod env_paths;
mod error;
mod execute;
mod interactive;
mod judging;
mod language;
mod limits;
mod notes;
mod output_checker;
mod permits;
mod program;
mod protocol_variant;
mod result;
mod reuse;
mod run_files;
mod score;
mod source;
mod test_runner;
mod testlib;
mod threads;
mod time_limit;
mod toolchain;
mod toolchain_check;
mod warm;
mod working_files;

pub use problem::{TOOL_LIMITS, Verdict};
pub use sandbox::{
    Accounting, Host, Isolation, RunReport, Termination, advice, interrupt, run_if_helper,
};

pub use blob::Blob;
pub use built_tools::BuiltTools;
pub use difference::{Excerpt, ExcerptSize, comparator};
pub use engine::{CacheWriter, Engine, EngineConfig};
pub use error::EngineError;
pub use execute::{Executor, InputSource, RunRequest, RunResult};
pub use judging::{JudgeEvent, JudgeOptions, KeptRuns, StopPolicy, default_jobs};
pub use language::{Language, Languages};
pub use limits::stack_hard_limit;
pub use output_checker::OutputChecker;
pub use program::{BuildResult, Program, ProgramRole};
pub use result::{GroupResult, JudgeReport, Judgement, TestOutcome, TestResult, TestRun};
pub use reuse::RunCacheMode;
pub use run_files::RunFiles;
pub use source::Source;
pub use source::file::SourceFile;
pub use test_runner::TestRunner;
pub use threads::{lock, map_in_threads, run_in_threads};
pub use warm::{WarmExecutor, WarmRequest, WarmRun, suits_warm_box};
