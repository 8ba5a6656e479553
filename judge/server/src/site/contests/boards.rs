//! Scoreboards. However many viewers a board has, it is computed once and rendered once.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

use crate::error::{Result, blocking};
use crate::policy::{BalloonView, Board, BoardKey, BoardQuery, Jury, VisibleContest};
use crate::site::Site;

/// Roughly how many bytes each cache holds.
const MAX_CACHE_BYTES: u64 = 24 << 20;

static EARLIER_BOARDS: Semaphore = Semaphore::const_new(1);

#[derive(Clone)]
struct ByteSize;

impl Weighter<BoardKey, Arc<Board>> for ByteSize {
    fn weight(&self, _: &BoardKey, board: &Arc<Board>) -> u64 {
        let row = size_of::<contest::Row>() + size_of::<contest::Cell>() * board.problems.len();
        (1024 + row * board.scoreboard.rows.len()) as u64
    }
}

impl Weighter<String, Arc<[u8]>> for ByteSize {
    fn weight(&self, key: &String, body: &Arc<[u8]>) -> u64 {
        (key.len() + body.len()) as u64
    }
}

/// The keys say all that the values depend on, so these caches need no invalidation.
pub struct BoardCaches {
    boards: Cache<BoardKey, Arc<Board>, ByteSize>,
    bodies: Cache<String, Arc<[u8]>, ByteSize>,
}

impl BoardCaches {
    pub fn new() -> Self {
        // So few expected items make a single shard, which then has room for a large item.
        Self {
            boards: Cache::with_weighter(32, MAX_CACHE_BYTES, ByteSize),
            bodies: Cache::with_weighter(32, MAX_CACHE_BYTES, ByteSize),
        }
    }
}

impl Site {
    pub async fn board(&self, contest: &VisibleContest, query: BoardQuery) -> Result<Arc<Board>> {
        let compute = async {
            // Anyone can ask for endless earlier boards, which must not delay the live ones.
            let _permit = match query.at {
                Some(_) => Some(EARLIER_BOARDS.acquire().await),
                None => None,
            };
            let contest = contest.clone();
            blocking(move || Arc::new(contest.board(query))).await
        };
        self.boards
            .boards
            .get_or_insert_async(&contest.board_key(query), compute)
            .await
    }

    /// With the stamp of an earlier board as `after`, this is a long poll.
    pub async fn watch_board(
        &self,
        contest: VisibleContest,
        query: BoardQuery,
        after: Option<&str>,
    ) -> Result<Arc<Board>> {
        let read = |contest| async move {
            let board = self.board(&contest, query).await?;
            let stamp = board.stamp.clone();
            Ok((board, stamp))
        };
        self.watch_contest(contest, after, read).await
    }

    /// A board as bytes. `variant` names all else that they depend on, such as the page and format.
    pub async fn rendered_board(
        &self,
        board: Arc<Board>,
        variant: &str,
        render: impl FnOnce(&Board) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Arc<[u8]>> {
        let key = format!("{} {variant}", board.stamp);
        let render = async { blocking(move || render(&board)).await?.map(Arc::from) };
        self.boards.bodies.get_or_insert_async(&key, render).await
    }

    pub async fn balloons(&self, jury: Jury<'_>) -> Result<Vec<BalloonView>> {
        let board = self.board(jury.contest(), BoardQuery::default()).await?;
        Ok(jury.balloons(&board))
    }
}
