//! Converts a problem to our own format (import), or to an ICPC package (export).
//!
//! A feature that the target cannot express is an error if it could change a verdict or a score,
//! and otherwise a warning.

mod export;
mod import;
mod names;
mod output_file;
mod package;
mod submissions;
mod subtasks;
mod unsupported;

pub use export::{ExportOptions, IcpcVersion, export};
pub use import::import;
pub use output_file::OutputFile;
pub use package::ConversionReport;
