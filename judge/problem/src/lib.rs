//! The one model of a problem, and the package formats that read into it.

pub mod archive;
pub mod config;
mod error;
pub mod files;
mod limits;
mod locate;
mod model;
mod native;
mod pairing;
mod recipe;
mod submissions;
pub mod text;
mod units;

pub use error::{Error, Result, did_you_mean};
pub use limits::{LanguageId, LimitOverrides, LimitTable, Limits};
pub use locate::{is_problem, list, locate};
pub use model::{
    Checker, Data, Group, GroupId, Mode, Problem, ProgramRef, Statement, Test, TestName, Validator,
};
pub use native::CONFIG_FILE;
pub use pairing::{Pair, pair_files};
pub use recipe::{Recipe, SizeRange};
pub use submissions::{Expectation, Submission};
pub use units::{Size, Time};
