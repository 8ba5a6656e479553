//! The steps of a contest, from its start to its publication.

use contest::{Settings, Span};
use problem::text::pluralize;

use super::settings::{keep_freeze, reconfigure};
use super::{conflict, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Phase, Timestamp};
use crate::policy::Organiser;
use crate::site::Site;

/// A step that has been taken already is a success that changes nothing, except for `Extend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContestAction {
    /// Starts the contest now.
    Start,
    Extend(Span),
    /// Freezes the board from now on, or takes a thaw back.
    Freeze,
    Thaw,
    Finalize,
    /// Takes the finalizing back.
    Reopen,
    /// Thaws the board, and gives the problems and the submissions to practice.
    Publish,
}

fn require_finished(contest: &Contest, now: Timestamp) -> Result<()> {
    if !contest.is_over(now) {
        return conflict("the contest has not ended for every team");
    }
    let left = contest.unfinished();
    let counts = [
        (left.unjudged, "unjudged submission"),
        (left.judge_errors, "judge error"),
        (left.questions, "unanswered question"),
        (usize::from(left.rejudge), "open rejudge"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    let left = Vec::from_iter(counts.map(|(count, noun)| pluralize(count, noun)));
    if !left.is_empty() {
        return conflict(format!(
            "the contest cannot be finalized with {}",
            left.join(", ")
        ));
    }
    Ok(())
}

fn decide(contest: &Contest, now: Timestamp, action: ContestAction) -> Result<Vec<Event>> {
    let phase = contest.phase(now);
    let mut settings = contest.settings.clone();
    let configure = |settings: Settings| {
        let problems = contest.problems.iter().map(|problem| problem.id).collect();
        reconfigure(contest, settings, problems, now)
    };
    let thaw = || contest.thawed_at.is_none().then_some(Event::Thawed);
    match action {
        ContestAction::Start if phase > Phase::Upcoming => Ok(Vec::new()),
        ContestAction::Start => {
            settings.start = Some(now);
            configure(settings)
        }
        ContestAction::Extend(span) => {
            let duration = (settings.duration + span).to_string().parse();
            settings.duration = duration.map_err(SiteError::invalid)?;
            settings.due = settings.due.map(|due| due + span);
            keep_freeze(contest, &mut settings, now);
            configure(settings)
        }
        ContestAction::Freeze => {
            require_not_finalized(contest)?;
            let schedule = settings.schedule().filter(|_| phase > Phase::Upcoming);
            let Some(schedule) = schedule else {
                return conflict("the contest has not started");
            };
            if schedule.freeze.is_none_or(|freeze| freeze > now) {
                if phase > Phase::Running {
                    return conflict("the contest has ended without a freeze");
                }
                settings.freeze = Some(schedule.end.since(now));
            }
            let refreeze = contest.thawed_at.map(|_| Event::Refrozen);
            Ok(configure(settings)?.into_iter().chain(refreeze).collect())
        }
        ContestAction::Thaw if phase < Phase::Ended && contest.frozen_since(now).is_none() => {
            match contest.thawed_at {
                Some(_) => Ok(Vec::new()),
                None => conflict("the board is not frozen yet"),
            }
        }
        ContestAction::Thaw => Ok(Vec::from_iter(thaw())),
        ContestAction::Finalize if phase >= Phase::Finalized => Ok(Vec::new()),
        ContestAction::Finalize => require_finished(contest, now).map(|()| vec![Event::Finalized]),
        ContestAction::Reopen => match phase {
            Phase::Published => conflict("the contest is published, so its results are final"),
            Phase::Finalized => Ok(vec![Event::Reopened]),
            _ => Ok(Vec::new()),
        },
        ContestAction::Publish if settings.class.is_some() => {
            conflict("an assignment stays within its class")
        }
        ContestAction::Publish => match phase {
            Phase::Published => Ok(Vec::new()),
            Phase::Finalized => Ok(thaw().into_iter().chain([Event::Published]).collect()),
            _ => conflict("finalize the contest first"),
        },
    }
}

impl Site {
    pub async fn advance_contest(
        &self,
        organiser: Organiser<'_>,
        action: ContestAction,
    ) -> Result<()> {
        let decide = |contest: &Contest, now| decide(contest, now, action);
        self.change_as(organiser.jury(), decide).await
    }
}
