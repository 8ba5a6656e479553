//! Reads one audience's event feed.

use clics::{Endpoint, Event};
use protocol::Digest;

use super::fold::Notification;
use super::records::{Key, Record};
use super::{Audience, ClicsView};
use crate::error::{Result, SiteError};

/// About how much of a feed is rendered at once.
const BATCH_BYTES: usize = 32 << 10;

/// A reader's place in a feed.
#[derive(Clone, Debug)]
pub struct FeedCursor {
    /// Names the feed, so that a token of one is never taken for a place in another.
    tag: String,
    /// How many notifications were for this audience. Unlike `index`, it tells nothing of others.
    position: usize,
    index: usize,
}

impl ClicsView<'_> {
    fn tag(&self) -> String {
        let feed = self.feed;
        let identity = format!(
            "{} {:?} {}",
            feed.state.id, self.renderer.audience, feed.configuration
        );
        Digest::of(identity.as_bytes()).to_string()[..8].to_owned()
    }

    /// The audience's notifications from an index on, each with the index that follows it.
    fn notifications(&self, index: usize) -> impl Iterator<Item = (usize, &Notification)> {
        let rest = self.feed.notifications.get(index..).unwrap_or_default();
        let is_recipient =
            |it: &Notification| it.recipients[self.renderer.audience.position(it.owner)];
        (index + 1..)
            .zip(rest)
            .filter(move |(_, it)| is_recipient(it))
    }

    /// The place after a token, or without one the start.
    pub fn cursor(&self, token: Option<&str>) -> Result<FeedCursor> {
        let tag = self.tag();
        let place = |token: &str| {
            let position: usize = token.strip_suffix(&tag)?.strip_suffix('-')?.parse().ok()?;
            let (index, _) = self.notifications(0).nth(position.checked_sub(1)?)?;
            Some((position, index))
        };
        let unknown = || SiteError::invalid("the token is not one of this feed; start without it");
        let (position, index) = token.map_or(Some((0, 0)), place).ok_or_else(unknown)?;
        Ok(FeedCursor {
            tag,
            position,
            index,
        })
    }

    /// Whether a reader has all events that there will be, or is no longer of the cursor's audience.
    pub fn has_ended(&self, cursor: &FeedCursor) -> bool {
        let is_complete = self.feed.state.published_at.is_some() && !self.has_events(cursor);
        is_complete || cursor.tag != self.tag()
    }

    pub fn has_events(&self, cursor: &FeedCursor) -> bool {
        self.notifications(cursor.index).next().is_some()
    }

    /// A thaw or a start can be taken back. What it showed is then not repeated to new readers.
    fn is_withdrawn(&self, notification: &Notification) -> bool {
        let state = &self.feed.state;
        match &*notification.record {
            _ if self.renderer.audience == Audience::Jury => false,
            Record::Problem(problem) => self.feed.open_problem_id(problem.problem.id).is_none(),
            Record::Judgement(judgement) => {
                let id = judgement.submission;
                state.submission(id).is_some_and(|it| state.is_frozen(it))
                    && self
                        .record(&Key::number(Endpoint::Judgements, id.0))
                        .is_none()
            }
            _ => false,
        }
    }

    /// The next events as NDJSON. There are no more just now if that is empty.
    pub fn events(&self, cursor: &mut FeedCursor) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        if cursor.tag != self.tag() {
            return Ok(lines);
        }
        for (index, notification) in self.notifications(cursor.index) {
            cursor.index = index;
            cursor.position += 1;
            if !notification.is_deletion && self.is_withdrawn(notification) {
                continue;
            }
            let mut object = self.renderer.render(&notification.record);
            self.renderer.add_recipients(&mut object);
            let event = Event {
                endpoint: notification.endpoint.to_string(),
                id: object.id(),
                data: (!notification.is_deletion).then_some(&object),
                token: format!("{}-{}", cursor.position, cursor.tag),
            };
            serde_json::to_writer(&mut lines, &event).map_err(SiteError::internal)?;
            lines.push(b'\n');
            if lines.len() >= BATCH_BYTES {
                return Ok(lines);
            }
        }
        cursor.index = cursor.index.max(self.feed.notifications.len());
        Ok(lines)
    }
}
