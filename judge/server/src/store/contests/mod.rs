//! Contests. Each change locks the contest's row, adds to its log, and brings the other tables in
//! line, in one transaction.

mod cache;
mod changes;
mod log;
mod problems;
mod rejudges;
mod submissions;
mod users;

use protocol::{ContestId, ProblemId, Slug};

pub(super) use cache::ContestCache;
pub(super) use log::lock_contest_of_job;
pub(super) use problems::require_in_no_contest;
pub use submissions::ContestEntry;
pub(super) use submissions::{ContestJob, log_result};
pub(super) use users::log_user_change;

use super::Store;
use super::sql::{args, from_row};
use crate::error::Result;
use crate::model::ContestRecord;
use crate::policy::Restricted;

from_row!(ContestRecord {
    id,
    slug,
    settings,
    published,
    now
});

impl Store {
    /// The contests that are not a class's, the latest first.
    pub async fn contests(
        &self,
        before: Option<ContestId>,
        limit: usize,
    ) -> Result<Vec<Restricted<ContestRecord>>> {
        let sql = "SELECT id, slug, settings, published, {now} AS now FROM contests
            WHERE class_id IS NULL AND id < $1 ORDER BY id DESC LIMIT $2";
        let before = before.map_or(i64::MAX, |id| id.0);
        self.reader().all(sql, args![before, limit]).await
    }

    /// The contests that have a problem and are not yet published, the latest first.
    pub async fn unpublished_contests_with(&self, problem: ProblemId) -> Result<Vec<Slug>> {
        let sql = "SELECT c.slug FROM contest_problems p JOIN contests c ON c.id = p.contest_id
            WHERE p.problem_id = $1 AND c.published = 0 ORDER BY p.contest_id DESC";
        self.reader().all(sql, args![problem]).await
    }

    pub async fn has_frozen_contest(&self) -> Result<bool> {
        let sql = "SELECT id FROM contests WHERE frozen = 1 LIMIT 1";
        self.reader().exists(sql, args![]).await
    }
}
