//! CLICS, the ICPC's Contest API (<https://ccs-specs.icpc.io>).
//!
//! The objects are read leniently, from any system and any version since 2020-03, and the server
//! writes the same types. [`read`] folds an event feed or a contest package into a [`ContestData`],
//! which computes its scoreboard.

mod data;
mod feed;
mod objects;
mod package;
mod standings;
mod values;
mod written;

pub use data::{ContestData, Endpoint};
pub use objects::*;
pub use package::read;
pub use standings::{Standings, View};
pub use values::{Id, Minutes, RelTime};
pub use written::*;
