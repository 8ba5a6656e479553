//! The wire types: what a server, its workers and `judge submit` send to each other as JSON.
//!
//! Sites also store this JSON, so a `serde` name may never change and a new field needs a default.
//! `#[schema(as = ...)]` keeps the released name of a type in `openapi.json`.

mod bytes;
mod comparison;
mod hardening;
mod ids;
mod job;
mod languages;
mod manifest;
mod metadata;
mod outcome;
mod program;
mod schedule;

pub use bytes::*;
pub use comparison::*;
pub use hardening::*;
pub use ids::*;
pub use job::*;
pub use languages::*;
pub use manifest::*;
pub use metadata::*;
pub use outcome::*;
pub use program::*;
pub use schedule::*;

/// The version of this program. A worker's must equal its server's.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
