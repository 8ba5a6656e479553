//! A contest as the objects of CLICS, and who gets which.
//!
//! A [`ContestFeed`] folds the contest's log into one list of notifications, each with its
//! recipients. An audience's event feed is its part of that list, and its endpoints are the latest
//! notification about each object. The list depends only on the log and on the IDs of the server's
//! languages, so every server computes the same one.

mod access;
mod events;
mod fold;
mod records;
mod render;
mod scoreboard;
mod visibility;

use clics::{Dialect, Endpoint, Id, Object};
use protocol::{SubmissionId, TeamId};

pub use events::FeedCursor;
pub use fold::ContestFeed;
use records::{Key, Record};
pub use render::ClicsObjects;
use render::Renderer;

use super::{Role, VisibleContest};
use crate::error::{Result, SiteError};
use crate::model::{ContestRecord, ContestSnapshot};
use crate::policy::{Restricted, SourceGrant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Audience {
    Public,
    Team(TeamId),
    Jury,
}

/// A contest in the list of all, which needs no log.
pub fn listed_contest(Restricted(record): Restricted<ContestRecord>, dialect: Dialect) -> Object {
    let contest = records::contest(&record.slug, &record.settings);
    Object::Contest(render::contest(&contest, dialect, false))
}

impl VisibleContest {
    /// The contest as the operator sees it, who can read the database anyway.
    pub(crate) fn for_operator(Restricted(snapshot): Restricted<ContestSnapshot>) -> Self {
        Self {
            snapshot,
            user: None,
            role: Role::Organiser,
            class: None,
        }
    }

    /// CLICS has no virtual teams, so their members are part of the public.
    fn audience(&self) -> Audience {
        match self.team().filter(|team| !team.is_virtual) {
            _ if self.is_jury() => Audience::Jury,
            Some(team) => Audience::Team(team.id),
            None => Audience::Public,
        }
    }

    /// The same contest, for a viewer whose board has no virtual team.
    pub fn without_virtual_team(&self) -> Self {
        Self {
            user: None,
            ..self.clone()
        }
    }
}

/// What one viewer gets of a contest's feed.
pub struct ClicsView<'a> {
    feed: &'a ContestFeed,
    renderer: Renderer,
}

impl ContestFeed {
    pub fn view(&self, contest: &VisibleContest, dialect: Dialect) -> ClicsView<'_> {
        let renderer = Renderer {
            contest: Id::new(&self.state.slug),
            audience: contest.audience(),
            dialect,
            has_extensions: false,
            versions: self.versions.clone(),
        };
        ClicsView {
            feed: self,
            renderer,
        }
    }
}

impl ClicsView<'_> {
    /// Adds this judge's own properties, without which no board of windows, adjustments, guests or
    /// subtasks can be computed. Only the jury gets them.
    pub fn with_extensions(mut self) -> Self {
        self.renderer.has_extensions = self.renderer.audience == Audience::Jury;
        self
    }

    fn record(&self, key: &Key) -> Option<&Record> {
        Some(self.feed.objects.get(key)?.of(self.renderer.audience)?)
    }

    pub fn objects(&self, endpoint: Endpoint) -> ClicsObjects {
        let views = self.feed.views_of(endpoint);
        let shown = views.filter_map(|(_, views)| views.of(self.renderer.audience).cloned());
        let mut records: Vec<_> = shown.collect();
        if endpoint == Endpoint::Problems {
            records.sort_by_key(|record| record.problem().map(|problem| problem.ordinal));
        }
        ClicsObjects {
            renderer: self.renderer.clone(),
            records: records.into_iter(),
        }
    }

    /// An object of a collection by its ID, or else the only object of its endpoint.
    pub fn object(&self, endpoint: Endpoint, id: Option<&str>) -> Result<Object> {
        let has_id = |object: &Object| object.id().map(Id::as_str) == id;
        let found = if endpoint >= Endpoint::Teams {
            let number = id.and_then(|id| id.parse().ok());
            let record = number.and_then(|number| self.record(&Key::number(endpoint, number)));
            record
                .map(|record| self.renderer.render(record))
                .filter(has_id)
        } else {
            self.objects(endpoint).find(has_id)
        };
        found.ok_or_else(|| SiteError::not_found("object"))
    }

    /// The label of the problem that has this ID. Any other text is taken as a label.
    pub fn label(&self, id: &str) -> String {
        let record = self.record(&Key::problem(&Id::new(id)));
        let problem = record.and_then(Record::problem);
        problem
            .map_or(id, |it| it.problem.label.as_str())
            .to_owned()
    }

    /// A submission that the viewer has just made. One that does not count is in no endpoint.
    pub fn own_submission(&self, contest: &VisibleContest, id: SubmissionId) -> Result<Object> {
        let submission = self
            .feed
            .state
            .submission(id)
            .filter(|_| contest.submission(id).is_some());
        let submission = submission.ok_or_else(|| SiteError::not_found("submission"))?;
        Ok(self
            .renderer
            .render(&self.feed.submission_record(submission)))
    }

    /// The submissions whose files the viewer's `submissions` refer to.
    pub fn source_grants(&self) -> Vec<SourceGrant> {
        let records = self.objects(Endpoint::Submissions).records;
        let grants = records.filter_map(|record| match &*record {
            Record::Submission(it) if self.renderer.shows_files(it) => Some(SourceGrant(it.id)),
            _ => None,
        });
        grants.collect()
    }
}
