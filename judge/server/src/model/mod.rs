//! The values that the store, the site, the API and the workers share.

mod bytes;
mod facts;
mod ids;
mod manifest;
mod program;
mod report;
mod views;
mod work;

pub use bytes::{Bytes, Digest};
pub use facts::*;
pub use ids::*;
pub use manifest::{FileEntry, Manifest, TreePath};
pub use program::{Files, OUTPUTS, Program};
pub use report::*;
pub use views::*;
pub use work::*;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A part of a list.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    /// The entries.
    pub items: Vec<T>,
    /// Given as `next` in the query, it yields the following part. Null at the end.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// All of a list.
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }

    /// The first `limit` of these entries. Any more show that the list goes on, from the place
    /// that `after` gives for the last one kept.
    pub fn of(mut items: Vec<T>, limit: usize, after: impl Fn(&T) -> String) -> Self {
        let goes_on = items.len() > limit;
        items.truncate(limit);
        let next = items.last().filter(|_| goes_on).map(after);
        Self { items, next }
    }
}

/// How far a submission or a task is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It waits for a worker.
    Queued,
    /// A worker has it.
    Judging,
    /// Its result is in.
    Done,
}
