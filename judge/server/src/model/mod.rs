//! The values that the store returns. The messages of workers are in the `protocol` crate, and the
//! views that depend on the caller are in [`policy`](crate::policy).

mod accounts;
mod admin;
mod classes;
mod contest;
mod records;
mod settings;
mod title;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::contest::*;
pub use ::contest::Timestamp;
pub use accounts::*;
pub use admin::*;
pub use classes::*;
pub use records::*;
pub use settings::*;
pub use title::Title;

/// One page of a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the following page, to be sent as `next` in the query. Null on the last page.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// A whole list as one page.
    pub fn all(items: Vec<T>) -> Self {
        Self { items, next: None }
    }

    /// Keeps the first `limit` items. If there were more, the last one kept gives the cursor.
    pub fn of(mut items: Vec<T>, limit: usize, cursor: impl Fn(&T) -> String) -> Self {
        let has_more = items.len() > limit;
        items.truncate(limit);
        let next = items.last().filter(|_| has_more).map(cursor);
        Self { items, next }
    }
}
