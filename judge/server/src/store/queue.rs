//! The queue. A job waits for its turn, is leased to one worker at a time, and is deleted in the
//! transaction that stores its result.
//!
//! Each priority has turns of its own. A new job's turn is one after its owner's last, and no
//! earlier than the turn being served. So users alternate, however many jobs one of them has.

use protocol::{ContestId, Digest, LanguageSet, Priority, UserId, VersionId};
use sqlx::any::AnyRow;

use super::JobSubject;
use super::connection::Connection;
use super::sql::{FromRow, args, column};
use crate::error::{Result, SiteError};
use crate::model::JobState;

/// The owner of rejudges and of the server's own jobs, which share their turns. No user has this ID.
pub(super) const SYSTEM_OWNER: i64 = 0;

/// The turn for a job of the owner `$1` and the priority `$2`. The turn being served is that of the
/// next job to be leased. Neither a job that runs for long nor one that no worker can run holds it back.
pub(super) const NEXT_TURN: &str = "(SELECT MAX(turn) FROM (
    SELECT COALESCE(
        (SELECT turn FROM jobs WHERE lease IS NULL AND priority + 0 = $2 AND turn + 0 >= COALESCE(
            (SELECT turn FROM jobs WHERE lease IS NOT NULL AND priority = $2 ORDER BY turn LIMIT 1), 0)
            ORDER BY turn + 0 LIMIT 1),
        (SELECT turn FROM jobs WHERE lease IS NOT NULL AND priority = $2 ORDER BY turn DESC LIMIT 1), 0) AS turn
    UNION ALL
    SELECT (SELECT turn + 1 FROM jobs WHERE owner = $1 AND priority = $2 ORDER BY turn DESC LIMIT 1)) turns)";

pub(super) const CLEAR_LEASE: &str =
    "lease = NULL, lease_until = NULL, worker = NULL, instance = NULL, progress = NULL";

/// The columns of an optional [`JobState`], from a left join of `jobs j`.
pub(super) const STATE_COLUMNS: &str = "j.needs, j.lease, j.progress";

impl FromRow for Option<JobState> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let Some(needs) = column(row, "needs")? else {
            return Ok(None);
        };
        Ok(Some(JobState {
            needs,
            is_leased: column::<Option<String>>(row, "lease")?.is_some(),
            progress: column(row, "progress")?,
        }))
    }
}

impl FromRow for JobSubject {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        match column(row, "submission_id")? {
            Some(id) => Ok(Self::Submission(id)),
            None => column(row, "task_id").map(Self::BackgroundJob),
        }
    }
}

pub(super) struct NewJob {
    pub subject: JobSubject,
    pub version: Option<VersionId>,
    pub manifest: Digest,
    /// The user whose turn the job takes, unless the server asked for it.
    pub owner: Option<UserId>,
    pub priority: Priority,
    pub needs: LanguageSet,
}

impl NewJob {
    pub async fn enqueue(self, tx: &mut Connection) -> Result<()> {
        self.enqueue_for(tx, None).await
    }

    /// The job's result is to go to the log of `contest` too.
    pub async fn enqueue_for(self, tx: &mut Connection, contest: Option<ContestId>) -> Result<()> {
        let (subject_column, subject) = match self.subject {
            JobSubject::Submission(id) => ("submission_id", id.0),
            JobSubject::BackgroundJob(id) => ("task_id", id.0),
        };
        let owner = self.owner.map_or(SYSTEM_OWNER, |user| user.0);
        // An owner stays demoted until the last of their demoted jobs is done.
        let demoted = self.priority.demoted();
        let sql = "SELECT id FROM jobs WHERE owner = $1 AND priority = $2 LIMIT 1";
        let is_demoted = tx.exists(sql, args![owner, demoted]).await?;
        let priority = if is_demoted { demoted } else { self.priority };
        let sql = format!(
            "INSERT INTO jobs (owner, priority, {subject_column}, version_id, manifest, needs, contest_id, turn)
            VALUES ($1, $2, $3, $4, $5, $6, $7, {NEXT_TURN})"
        );
        let args = args![
            owner,
            priority,
            subject,
            self.version,
            self.manifest,
            self.needs,
            contest
        ];
        tx.execute(&sql, args).await
    }
}

pub(super) fn lease_lost() -> SiteError {
    SiteError::Conflict("the lease is over; the job is done, or another worker's".into())
}
