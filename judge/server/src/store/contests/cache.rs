//! Keeps the state of recent contests, and brings it up to date from the log for each reader.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use protocol::{ContestId, Slug};
use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use super::log;
use crate::error::{Result, SiteError};
use crate::model::{Contest, ContestSnapshot, Timestamp};
use crate::policy::Restricted;
use crate::store::Store;
use crate::store::sql::{args, from_row};

const MAX_CACHED_CONTESTS: usize = 256;

from_row!(
    struct Head {
        id: ContestId,
        last_event: u64,
        next_transition: Option<Timestamp>,
        now: Timestamp,
    }
);

#[derive(Clone, Debug)]
pub(super) struct Cached {
    pub snapshot: ContestSnapshot,
    /// Whatever was committed before this is in the snapshot.
    requested_at: Option<Instant>,
    is_transition_due: bool,
}

type Slot = Arc<Mutex<Option<Cached>>>;

#[derive(Debug)]
pub struct ContestCache(Cache<Slug, Slot>);

impl Default for ContestCache {
    fn default() -> Self {
        Self(Cache::new(MAX_CACHED_CONTESTS))
    }
}

impl Store {
    /// The contest with all that was committed before `since`. Readers that wait together share
    /// one query.
    pub async fn contest(
        &self,
        slug: &Slug,
        since: Instant,
    ) -> Result<Restricted<ContestSnapshot>> {
        let mut cached = self.snapshot(slug, since).await?;
        // With a full disk the transition is not logged, but the contest can still be read.
        if cached.is_transition_due && self.log_transition(slug).await.is_ok() {
            cached = self.snapshot(slug, Instant::now()).await?;
        }
        Ok(cached.snapshot.into())
    }

    pub(super) async fn snapshot(&self, slug: &Slug, since: Instant) -> Result<Cached> {
        let cache = &self.contests.0;
        let Ok(slot) = cache.get_or_insert_with(slug, || Ok::<_, Infallible>(Slot::default()));
        let mut slot = slot.lock().await;
        if let Some(fresh) = slot.as_ref().filter(|it| it.requested_at >= Some(since)) {
            return Ok(fresh.clone());
        }
        let requested_at = Instant::now();
        let mut reader = self.reader();
        let sql =
            "SELECT id, last_event, next_transition, {now} AS now FROM contests WHERE slug = $1";
        let Some(head) = reader.optional::<Head>(sql, args![slug]).await? else {
            cache.remove(slug);
            return Err(SiteError::not_found("contest"));
        };
        let instant = Instant::now();
        slot.take_if(|old| old.snapshot.contest.id != head.id);
        // The state stays in its slot, so a reader that hangs up loses no work.
        let cached = slot.get_or_insert_with(|| Cached {
            snapshot: ContestSnapshot {
                contest: Contest::new(head.id, slug.clone()).into(),
                now: head.now,
                instant,
            },
            requested_at: None,
            is_transition_due: false,
        });
        cached.requested_at = None;
        log::catch_up(&mut reader, &mut cached.snapshot.contest, head.last_event).await?;
        cached.snapshot.now = head.now;
        cached.snapshot.instant = instant;
        cached.requested_at = Some(requested_at);
        cached.is_transition_due = head.next_transition.is_some_and(|time| time <= head.now);
        Ok(cached.clone())
    }
}
