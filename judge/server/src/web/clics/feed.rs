//! Streams the event feed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderName;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::{TryFutureExt, stream};

use super::Result;
use super::extract::Call;
use crate::policy::FeedCursor;
use crate::site::{FeedPermit, Site};
use crate::web::AppState;

/// The specification allows 120 s of silence, but proxies often give up after 60 s.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

struct Follower {
    site: Arc<Site>,
    call: Call,
    cursor: FeedCursor,
    /// Whether to wait for events after those that there are.
    follows: bool,
    _permit: FeedPermit,
}

impl Follower {
    /// Whether there are events to send, and whether the feed has ended.
    async fn status(&self) -> Result<(bool, bool)> {
        let Self { call, cursor, .. } = self;
        let status = self.site.clics(&call.contest, call.dialect, |view| {
            Ok((view.has_events(cursor), view.has_ended(cursor)))
        });
        Ok(status.await?)
    }

    /// The next lines, or an empty line to keep the connection alive.
    async fn next(mut self) -> Result<Option<(Vec<u8>, Self)>> {
        let start = Instant::now();
        loop {
            match self.status().await? {
                (_, true) => return Ok(None),
                (true, _) => {
                    let lines = self.events().await?;
                    if !lines.is_empty() {
                        return Ok(Some((lines, self)));
                    }
                }
                _ if !self.follows => return Ok(None),
                _ if start.elapsed() >= KEEP_ALIVE => return Ok(Some((b"\n".into(), self))),
                _ => match self.site.next_poll(&self.call.contest).await? {
                    Some(contest) => self.call.contest = contest,
                    None => return Ok(None),
                },
            }
        }
    }

    async fn events(&mut self) -> Result<Vec<u8>> {
        let Self {
            site, call, cursor, ..
        } = self;
        // A feed stays open for hours, in which its reader's password or role may change.
        let user = call.credentials.admit(site).await?;
        call.contest = site
            .clics_contest(user.as_ref().into(), call.contest.slug().as_str())
            .await?;
        let lines = site.clics(&call.contest, call.dialect, |view| {
            view.with_extensions().events(cursor)
        });
        Ok(lines.await?)
    }
}

pub async fn event_feed(State(site): AppState, call: Call) -> Result<impl IntoResponse> {
    let permit = site.open_feed(&call.contest, call.credentials.address)?;
    // Before 2022-07, the token was called an ID.
    let token = ["since_token", "since_id"]
        .iter()
        .find_map(|name| call.query.get(*name));
    let cursor = site.clics(&call.contest, call.dialect, |view| {
        view.cursor(token.map(String::as_str))
    });
    let follower = Follower {
        cursor: cursor.await?,
        follows: call
            .query
            .get("stream")
            .is_none_or(|it| it != "false" && it != "0"),
        site: site.clone(),
        call,
        _permit: permit,
    };
    // An error breaks the connection, so that the client reconnects and learns of the cause.
    let next = |follower: Follower| follower.next().map_err(|error| error.0.into_cli_error());
    let headers = [
        (CONTENT_TYPE, "application/x-ndjson"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    Ok((
        headers,
        Body::from_stream(stream::try_unfold(follower, next)),
    ))
}
