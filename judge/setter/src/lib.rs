//! A problem setter's tools: add and generate tests, prove a problem sound, find and shrink a
//! failing input.
//!
//! A tool that can refuse a test fails with a [`SetterError`], and the others with an
//! [`engine::EngineError`].

mod add;
mod candidates;
mod companion;
mod context;
mod convert;
mod custom_test;
mod error;
mod expectation;
mod generate;
mod harden;
mod lockfile;
mod naming;
mod pasted;
mod pending;
mod remove;
mod scaffold;
mod skip_list;
mod solution;
mod spool;
mod stress;
mod test_data;
mod testlib;
mod tools;
mod transaction;
mod verify;

pub use add::{AddedTest, FailingSubmission, add_tests, require_addable};
pub use candidates::{CandidateCollector, TestCandidate};
pub use companion::{CompanionProblem, ReceivedProblem};
pub use context::SetterContext;
pub use convert::{ConversionReport, ExportOptions, IcpcVersion, OutputFile, export, import};
pub use custom_test::{check_output, validate_input, with_reference_answer};
pub use error::SetterError;
pub use generate::{GenerateReport, generate};
pub use harden::{
    AcceptedOutput, Disagreement, FoundTest, Gap, HardenOptions, HardenReport, MutantDiff, harden,
};
pub use naming::TestNaming;
pub use pasted::split_samples;
pub use pending::generate_pending_tests;
pub use remove::{RemoveReport, RemovedTest, remove_tests};
pub use scaffold::{NewProblem, TemplateKind, TemplateLanguage, scaffold};
pub use spool::Spool;
pub use stress::{
    Counterexample, FailingRun, StressOptions, StressResult, TextShrinking, shrink_test, stress,
};
pub use transaction::{ProblemLock, require_empty};
pub use verify::{Severity, SubmissionCheck, VerifyFinding, VerifyReport, verify};
