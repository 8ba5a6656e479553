//! Everything that a site stores, in SQLite or PostgreSQL, through the same statements.
//!
//! A transaction takes its row locks in the order rates, storage, contests, jobs, submissions,
//! standings, problems, users, tallies, so that two transactions cannot deadlock. The rare one that deletes a
//! problem locks that first, and fails harmlessly if it meets a deadlock.

mod accounts;
mod background_jobs;
mod blobs;
mod claims;
mod classes;
mod connection;
mod contests;
mod copy;
mod deletion;
mod dialect;
mod garbage;
mod lineage;
mod location;
mod notifications;
mod open;
mod practice_progress;
mod problems;
mod queue;
mod rate_limits;
mod results;
mod retries;
mod scope;
mod sent_forms;
mod settings;
mod sources;
mod sql;
mod submissions;
#[cfg(test)]
mod tests;
mod versions;
mod workers;

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use sqlx::AnyPool;

pub use accounts::{Account, NameCheck, TokenOwner};
pub use background_jobs::NewBackgroundJob;
pub use blobs::CHUNK_SIZE;
pub use contests::ContestEntry;
pub use copy::RowCounts;
pub use location::DatabaseLocation;
pub use notifications::{JobSubject, Notification};
pub use problems::{ProblemQuery, RegisteredProblem};
pub use rate_limits::RateLimit;
pub use sent_forms::FormState;
pub use submissions::{NewSubmission, SubmissionQuery};

use crate::error::Result;
use connection::Connection;
use dialect::Dialect;
use sql::args;

/// A site's database.
#[derive(Debug)]
pub struct Store {
    dialect: Dialect,
    readers: AnyPool,
    /// One connection for SQLite, so that writers queue here instead of polling the file's lock.
    writers: AnyPool,
    notifier: notifications::Notifier,
    temp_dir: PathBuf,
    aging: Mutex<claims::Aging>,
    contests: contests::ContestCache,
    pub opened_at: Instant,
    /// How long a lease lasts unless it is renewed.
    pub lease_ms: u32,
}

impl Store {
    fn reader(&self) -> Connection {
        Connection::new(self.dialect, &self.readers)
    }

    /// A connection on which each statement commits by itself.
    fn writer(&self) -> Connection {
        Connection::new(self.dialect, &self.writers)
    }

    async fn begin(&self) -> Result<Connection> {
        Connection::begin(self.dialect, &self.writers, self.dialect.begin_write()).await
    }

    /// A transaction that may take long and scan whole tables.
    async fn begin_bulk(&self) -> Result<Connection> {
        allow_bulk_work(self.begin().await?).await
    }

    /// A read-only transaction of that kind, which sees the site as it was at one moment.
    async fn begin_snapshot(&self) -> Result<Connection> {
        let begin =
            (self.dialect).choose("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        allow_bulk_work(Connection::begin(self.dialect, &self.readers, begin).await?).await
    }

    /// A private folder for uploads in progress. It is made again if it was deleted.
    pub fn temp_dir(&self) -> &Path {
        let mut folder = std::fs::DirBuilder::new();
        let _ = folder.recursive(true).mode(0o700).create(&self.temp_dir);
        &self.temp_dir
    }

    /// Waits until no connection is in use, and closes them all.
    pub async fn close(&self) {
        self.notifier.stop();
        self.readers.close().await;
        self.writers.close().await;
    }
}

async fn allow_bulk_work(mut tx: Connection) -> Result<Connection> {
    if tx.dialect == Dialect::Postgres {
        let no_timeout = "SET LOCAL idle_in_transaction_session_timeout = 0";
        tx.execute(no_timeout, args![]).await?;
        tx.execute("SET LOCAL enable_seqscan = on", args![]).await?;
    }
    Ok(tx)
}
