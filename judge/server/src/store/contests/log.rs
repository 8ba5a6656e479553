//! Reads and extends a contest's log.

use std::sync::Arc;

use protocol::{ContestId, JobId, UserName};

use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, LogEntry, Timestamp};
use crate::policy::Restricted;
use crate::store::Store;
use crate::store::connection::Connection;
use crate::store::dialect::Dialect;
use crate::store::sql::{args, from_row};

/// How many entries are in memory at once while a log is read.
const BATCH_SIZE: usize = 1000;
const COLUMNS: &str = "number, created AS time, actor, event";

from_row!(LogEntry {
    number,
    time,
    actor,
    event
});
from_row! {
    pub(super) struct LockedContest { last_event: u64, published: bool, next_transition: Option<Timestamp> }
}

pub(super) async fn lock(tx: &mut Connection, id: ContestId) -> Result<LockedContest> {
    let sql = "SELECT last_event, published, next_transition FROM contests WHERE id = $1 {lock}";
    let locked = tx.optional(sql, args![id]).await?;
    locked.ok_or_else(|| SiteError::not_found("contest"))
}

/// Takes the lock of a job's contest, which has to come before the job's own.
pub async fn lock_contest_of_job(tx: &mut Connection, job: JobId) -> Result<()> {
    if tx.dialect == Dialect::Sqlite {
        return Ok(());
    }
    let sql =
        "SELECT id FROM contests WHERE id = (SELECT contest_id FROM jobs WHERE id = $1) {lock}";
    tx.execute(sql, args![job]).await
}

/// Adds an event. The contest's row stays locked, so entries commit in the order of their numbers.
pub(super) async fn append(
    tx: &mut Connection,
    id: ContestId,
    actor: Option<&UserName>,
    event: Event,
) -> Result<LogEntry> {
    let sql = "UPDATE contests SET last_event = last_event + 1 WHERE id = $1 RETURNING last_event";
    let number: u64 = tx.one(sql, args![id]).await?;
    let sql = "INSERT INTO contest_events (contest_id, number, created, actor, event)
        VALUES ($1, $2, {now}, $3, $4) RETURNING created";
    let time = tx.one(sql, args![id, number, actor, &event]).await?;
    for person in event.people() {
        let sql = "INSERT INTO contest_users (user_id, contest_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.execute(sql, args![person.id, id]).await?;
    }
    let actor = actor.cloned();
    Ok(LogEntry {
        number,
        time,
        actor,
        event,
    })
}

pub(super) async fn entries(
    connection: &mut Connection,
    id: ContestId,
    after: u64,
) -> Result<Vec<LogEntry>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM contest_events WHERE contest_id = $1 AND number > $2
        ORDER BY number LIMIT $3"
    );
    connection.all(&sql, args![id, after, BATCH_SIZE]).await
}

/// Applies the entries that a state lacks, up to `last_event`.
pub(super) async fn catch_up(
    connection: &mut Connection,
    contest: &mut Arc<Contest>,
    last_event: u64,
) -> Result<()> {
    while contest.last_event < last_event {
        let mut batch = entries(connection, contest.id, contest.last_event).await?;
        // Later entries would be later than the time that was read with `last_event`.
        batch.retain(|entry| entry.number <= last_event);
        if batch.is_empty() {
            return Err(SiteError::not_found("contest"));
        }
        let contest = Arc::make_mut(contest);
        batch.into_iter().for_each(|entry| contest.apply(entry));
    }
    Ok(())
}

impl Store {
    /// The next entries of a log. There may be more, unless this returns none.
    pub async fn contest_log(
        &self,
        id: ContestId,
        after: u64,
    ) -> Result<Restricted<Vec<LogEntry>>> {
        Ok(entries(&mut self.reader(), id, after).await?.into())
    }

    /// What organisers and the jury did, the latest first.
    pub async fn audit_log(
        &self,
        id: ContestId,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Restricted<Vec<LogEntry>>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM contest_events
            WHERE contest_id = $1 AND actor IS NOT NULL AND number < $2 ORDER BY number DESC LIMIT $3"
        );
        let before = before.map_or(i64::MAX, |number| number as i64);
        Ok(self
            .reader()
            .all(&sql, args![id, before, limit])
            .await?
            .into())
    }
}
