//! Creating, changing and deleting a contest.

use std::sync::Arc;
use std::time::Instant;

use contest::Settings;
use protocol::{ContestId, ProblemId, Slug, UserName};

use super::{log, problems, rejudges};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Phase, Timestamp};
use crate::store::connection::Connection;
use crate::store::sql::args;
use crate::store::{Notification, Store, classes, deletion, practice_progress};

/// Logs an event, and applies it to the state and to the other tables.
async fn record(
    tx: &mut Connection,
    contest: &mut Contest,
    actor: Option<&UserName>,
    event: Event,
) -> Result<()> {
    let entry = log::append(tx, contest.id, actor, event.clone()).await?;
    let rejudge = contest.rejudge.clone();
    contest.apply(entry);
    match (event, rejudge) {
        (Event::Configured { .. }, _) => problems::update(tx, contest).await,
        (Event::Pinned(pin), _) => problems::pin(tx, contest.id, pin).await,
        (Event::Published, _) => {
            practice_progress::add_contest_standings(tx, contest.id).await?;
            problems::publish(tx, contest).await?;
            practice_progress::add_contest_totals(tx, contest.id).await
        }
        (Event::RejudgeStarted { .. }, _) => rejudges::start(tx, contest).await,
        (Event::RejudgeApplied { requeued }, Some(rejudge)) => {
            rejudges::apply(tx, contest, &rejudge, &requeued).await
        }
        (Event::RejudgeDropped, _) => rejudges::discard(tx, contest.id).await,
        _ => Ok(()),
    }
}

/// Pins the problems of a contest that has started, and updates its row.
async fn finish(tx: &mut Connection, contest: &mut Contest, now: Timestamp) -> Result<()> {
    if contest.phase(now) > Phase::Upcoming {
        for pin in problems::missing_pins(tx, contest.id).await? {
            record(tx, contest, None, Event::Pinned(pin)).await?;
        }
    }
    let sql =
        "UPDATE contests SET settings = $2, next_transition = $3, frozen = $4, published = $5,
        ended = $6         WHERE id = $1";
    let args = args![
        contest.id,
        &contest.settings,
        contest.next_transition(now),
        contest.frozen_since(now).is_some(),
        contest.published_at.is_some(),
        contest.is_over(now)
    ];
    tx.execute(sql, args).await
}

async fn now(tx: &mut Connection) -> Result<Timestamp> {
    tx.one("SELECT {now}", args![]).await
}

impl Store {
    pub async fn add_contest(
        &self,
        slug: &Slug,
        mut settings: Settings,
        problems: Vec<ProblemId>,
        actor: Option<&UserName>,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let now = now(&mut tx).await?;
        settings.apply_deadline(now);
        let class = match &settings.class {
            Some(class) => Some(classes::require(&mut tx, class).await?),
            None => None,
        };
        let sql = "INSERT INTO contests (slug, settings, class_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id";
        let id = tx.optional(sql, args![slug, &settings, class]).await?;
        let taken = || SiteError::Conflict(format!("there is a contest {slug} already"));
        let mut contest = Contest::new(id.ok_or_else(taken)?, slug.clone());
        let event = Event::Configured {
            settings: settings.into(),
            problems,
            summary: String::new(),
        };
        record(&mut tx, &mut contest, actor, event).await?;
        finish(&mut tx, &mut contest, now).await?;
        tx.commit().await
    }

    /// Logs the events that `decide` returns for the contest's latest state and the time. Nothing
    /// else changes the contest in between.
    pub async fn change_contest(
        &self,
        slug: &Slug,
        actor: Option<&UserName>,
        decide: impl FnOnce(&Contest, Timestamp) -> Result<Vec<Event>>,
    ) -> Result<()> {
        let mut state = self.snapshot(slug, Instant::now()).await?.snapshot.contest;
        let mut tx = self.begin().await?;
        let locked = log::lock(&mut tx, state.id).await?;
        log::catch_up(&mut tx, &mut state, locked.last_event).await?;
        let now = now(&mut tx).await?;
        let events = decide(&state, now)?;
        let is_transition_due = locked.next_transition.is_some_and(|time| time <= now);
        if events.is_empty() && !is_transition_due {
            return Ok(());
        }
        let contest = Arc::make_mut(&mut state);
        let has_transition = |time: Timestamp| {
            let schedule = contest.settings.schedule();
            schedule.is_some_and(|it| {
                let times = [Some(it.start), it.freeze, Some(it.end)];
                times
                    .into_iter()
                    .flatten()
                    .any(|it| (time..=now).contains(&it))
            })
        };
        if locked.next_transition.is_some_and(has_transition) {
            record(&mut tx, contest, None, Event::Transition).await?;
        }
        for event in events {
            record(&mut tx, contest, actor, event).await?;
        }
        finish(&mut tx, contest, now).await?;
        tx.commit().await?;
        self.notifier.send(Notification::Queued);
        Ok(())
    }

    pub(super) async fn log_transition(&self, slug: &Slug) -> Result<()> {
        self.change_contest(slug, None, |_, _| Ok(Vec::new())).await
    }

    /// Logs the starts, freezes and ends that have come, whether or not anyone is watching.
    pub async fn log_due_transitions(&self) -> Result<()> {
        let sql = "SELECT slug FROM contests WHERE next_transition <= {now}";
        let due: Vec<Slug> = self.reader().all(sql, args![]).await?;
        for slug in due {
            self.log_transition(&slug).await?;
        }
        Ok(())
    }

    /// Deletes a contest. Its submissions stay if it is published, and otherwise go with it, which
    /// takes `with_submissions`.
    pub async fn delete_contest(&self, id: ContestId, with_submissions: bool) -> Result<()> {
        let mut tx = self.begin_bulk().await?;
        if !log::lock(&mut tx, id).await?.published {
            deletion::delete_submissions(&mut tx, "contest_id", id.0, with_submissions).await?;
        }
        problems::remove_all(&mut tx, id).await?;
        for sql in [
            "UPDATE jobs SET contest_id = NULL WHERE contest_id = $1",
            "DELETE FROM submissions WHERE contest_id = $1 AND withheld = 1",
            "UPDATE submissions SET contest_id = NULL WHERE contest_id = $1",
            "DELETE FROM contest_events WHERE contest_id = $1",
            "DELETE FROM contest_users WHERE contest_id = $1",
            "DELETE FROM contests WHERE id = $1",
        ] {
            tx.execute(sql, args![id]).await?;
        }
        tx.commit().await
    }
}
