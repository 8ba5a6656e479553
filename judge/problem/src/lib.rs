//! The one model of a problem (`model`), and the package formats that read into it (`formats`).
//! The other modules are the file, text and archive handling that both rest on, and `locate`, which
//! finds a problem by its name.

#[macro_use]
mod error;

pub mod archive;
mod columns;
pub mod config;
mod encoding;
mod escape;
pub mod files;
mod formats;
mod links;
mod locate;
mod model;
pub mod natural_language;
mod pairing;
pub mod text;
mod trim;
mod units;
pub mod yaml;

pub use config::CONFIG_FILE;
pub use error::{Error, Result, WarningKind, did_you_mean, is_resource_exhausted};
pub use formats::LoadOptions;
pub use links::LinkPolicy;
pub use locate::{is_bare_folder, is_problem, list, locate};
pub use model::*;
pub use pairing::{TestFilePair, is_answer_name, pair_files};
pub use units::{Size, Time};
