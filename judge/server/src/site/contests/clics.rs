//! Keeps the CLICS feeds of recent contests up to date, and counts who follows them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use clics::{Dialect, Object};
use engine::lock;
use protocol::ContestId;
use quick_cache::sync::Cache;

use crate::error::{Result, SiteError};
use crate::model::RateKind;
use crate::policy::{BoardQuery, ClicsView, ContestFeed, VisibleContest, listed_contest};
use crate::site::Site;
use crate::site::login::network_limit;
use crate::store::Store;

const MAX_CACHED_FEEDS: usize = 64;
const MAX_LISTED_CONTESTS: usize = 1000;
/// Juries can exceed this, so that spectators cannot lock them out.
const MAX_OPEN_FEEDS: usize = 512;
/// For one account, or for the visitors of one network.
const MAX_OPEN_FEEDS_PER_CALLER: usize = 64;

type OpenFeeds = Arc<Mutex<HashMap<String, usize>>>;

/// All readers of a contest share one feed, and each holds only its place in it.
pub struct Feeds {
    by_contest: Cache<ContestId, Arc<tokio::sync::Mutex<ContestFeed>>>,
    open: OpenFeeds,
}

impl Feeds {
    pub fn new() -> Self {
        Self {
            by_contest: Cache::new(MAX_CACHED_FEEDS),
            open: Arc::default(),
        }
    }
}

/// Counts as an open feed until it is dropped.
pub struct FeedPermit {
    open: OpenFeeds,
    caller: String,
}

impl Drop for FeedPermit {
    fn drop(&mut self) {
        let mut open = lock(&self.open);
        let left = open.remove(&self.caller).unwrap_or(1) - 1;
        open.extend((left > 0).then(|| (self.caller.clone(), left)));
    }
}

/// Folds the entries that `contest` has and the feed lacks.
pub(super) async fn catch_up(
    store: &Store,
    feed: &mut ContestFeed,
    contest: &VisibleContest,
) -> Result<()> {
    while let Some(last) = feed.behind(contest) {
        if !feed.extend(contest, store.contest_log(contest.id(), last).await?) {
            return Err(SiteError::not_found("contest"));
        }
    }
    while let Some(id) = feed.missing_version() {
        feed.add_version(id, store.version_unless_deleted(id).await?.as_ref());
    }
    Ok(())
}

impl Site {
    /// The latest contests, the latest first.
    pub async fn clics_contests(&self, dialect: Dialect) -> Result<Vec<Object>> {
        let records = self.store.contests(None, MAX_LISTED_CONTESTS).await?;
        Ok(records
            .into_iter()
            .map(|it| listed_contest(it, dialect))
            .collect())
    }

    /// CLICS has no private results, so an assignment is there only for those who may see all.
    pub async fn clics_contest(
        &self,
        viewer: crate::policy::Viewer<'_>,
        id: &str,
    ) -> Result<VisibleContest> {
        let contest = self.contest(viewer, id).await?;
        (contest.shows_other_teams().then_some(contest))
            .ok_or_else(|| SiteError::not_found("contest"))
    }

    /// Calls `read` with what the viewer gets of a contest's feed.
    pub async fn clics<T>(
        &self,
        contest: &VisibleContest,
        dialect: Dialect,
        read: impl FnOnce(ClicsView) -> Result<T>,
    ) -> Result<T> {
        let new = || ContestFeed::new(contest, &self.config.languages);
        let Ok(feed) = (self.feeds.by_contest).get_or_insert_with(&contest.id(), || {
            Ok::<_, Infallible>(Arc::new(new().into()))
        });
        let mut feed = feed.lock().await;
        catch_up(&self.store, &mut feed, contest).await?;
        read(feed.view(contest, dialect))
    }

    /// The viewer's board as JSON.
    pub async fn clics_scoreboard(
        &self,
        contest: &VisibleContest,
        dialect: Dialect,
    ) -> Result<Arc<[u8]>> {
        let contest = &contest.without_virtual_team();
        let header = self
            .clics(contest, dialect, |view| Ok(view.board_header(contest)))
            .await?;
        let board = self.board(contest, BoardQuery::default()).await?;
        let key = header.cache_key();
        let render = move |board: &_| {
            serde_json::to_vec(&header.scoreboard(board)).map_err(SiteError::internal)
        };
        self.rendered_board(board, &key, render).await
    }

    pub fn open_feed(&self, contest: &VisibleContest, address: IpAddr) -> Result<FeedPermit> {
        let caller = match contest.user() {
            Ok(user) => format!("user {}", user.id),
            Err(_) => network_limit(RateKind::SignUps, address).subject,
        };
        let mut open = lock(&self.feeds.open);
        if !contest.is_jury() && open.values().sum::<usize>() >= MAX_OPEN_FEEDS {
            return Err(SiteError::Busy(
                "too many event feeds are open; try again shortly",
            ));
        }
        let own = open.entry(caller.clone()).or_default();
        if *own >= MAX_OPEN_FEEDS_PER_CALLER {
            return Err(SiteError::Busy(
                "you have too many event feeds open; close one first",
            ));
        }
        *own += 1;
        Ok(FeedPermit {
            open: self.feeds.open.clone(),
            caller,
        })
    }
}
