//! Contests. Every operation starts from [`Site::contest`], which finds the contest and the
//! viewer's role in it. A change is validated against the latest state, while the contest is locked.

mod boards;
mod clarifications;
mod clics;
mod export;
mod import;
mod lifecycle;
mod participation;
mod rejudges;
mod roster;
mod settings;
mod similarity;
mod submissions;
mod teams;

use std::time::{Duration, Instant};

use protocol::{ContestId, Slug};

pub use self::clics::{FeedPermit, Feeds};
pub use self::similarity::MAX_STARTER_SIZE;
pub use boards::BoardCaches;
pub use clarifications::{NewAnswer, NewQuestion};
pub use export::{export_contest_to, zip_program};
pub use import::{
    AddedContest, AddedProblem, CheckedContest, ContestFiles, ProblemFiles, ProblemState,
    contest_id_from,
};
pub use lifecycle::ContestAction;
pub use participation::JoinRequest;
pub use rejudges::RejudgeRequest;
pub use roster::RosterOutcome;
pub use settings::parse_id;
pub use teams::{NewTeam, TeamUpdate};

use super::{PAGE_SIZE, Site, parse_cursor};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Page, ProblemVisibility, Timestamp};
use crate::policy::{AuditEntry, ContestSummary, ContestView, Jury, Viewer, VisibleContest};

/// Watchers read a contest at these intervals, all at once, and so share one query. Unlike
/// notifications, the timing of that reveals nothing about events that they may not see.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(18);
const MAX_REASON_CHARS: usize = 1000;

fn conflict<T>(message: impl Into<String>) -> Result<T> {
    Err(SiteError::Conflict(message.into()))
}

/// Fails once the results may no longer change.
pub(super) fn require_not_finalized(contest: &Contest) -> Result<()> {
    match (contest.finalized_at, contest.published_at) {
        (None, _) => Ok(()),
        (_, None) => conflict("the contest is finalized; reopen it first"),
        _ => conflict("the contest is published, so its results are final"),
    }
}

pub(super) fn parse_reason(reason: &str) -> Result<String> {
    if reason.chars().count() > MAX_REASON_CHARS {
        return Err(SiteError::invalid(format!(
            "a reason has at most {MAX_REASON_CHARS} characters"
        )));
    }
    Ok(reason.trim().to_owned())
}

impl Site {
    /// Contests, the latest first.
    pub async fn contests(
        &self,
        _: Viewer<'_>,
        next: Option<&str>,
    ) -> Result<Page<ContestSummary>> {
        let before: Option<ContestId> = parse_cursor(next)?;
        let records = self.store.contests(before, PAGE_SIZE + 1).await?;
        let views = records.into_iter().map(ContestSummary::new).collect();
        Ok(Page::of(views, PAGE_SIZE, |view| view.key.to_string()))
    }

    pub async fn contest(&self, viewer: Viewer<'_>, id: &str) -> Result<VisibleContest> {
        let slug: Slug = id.parse().map_err(|_| SiteError::not_found("contest"))?;
        let contest = self.load_contest(viewer, &slug, Instant::now()).await?;
        // A student gets a team on first sight, so the class's roster is all there is to keep.
        if let Some(class) = contest
            .class()
            .filter(|it| it.is_student() && !contest.is_jury() && contest.team().is_none())
            && self
                .enrol(&slug, class.user().into(), class.own_name())
                .await
                .is_ok()
        {
            return self.load_contest(viewer, &slug, Instant::now()).await;
        }
        Ok(contest)
    }

    async fn load_contest(
        &self,
        viewer: Viewer<'_>,
        slug: &Slug,
        since: Instant,
    ) -> Result<VisibleContest> {
        let snapshot = self.store.contest(slug, since).await?;
        let class = match snapshot.class() {
            None => None,
            Some(class) => match self.class(viewer, class).await {
                Err(SiteError::NotFound(_)) => None,
                class => Some(class?),
            },
        };
        VisibleContest::new(viewer, snapshot, class)
    }

    /// The same contest for the same viewer, with the changes since.
    pub async fn latest(&self, contest: &VisibleContest) -> Result<VisibleContest> {
        self.contest(contest.viewer(), contest.slug().as_str())
            .await
    }

    pub async fn latest_view(&self, contest: &VisibleContest) -> Result<ContestView> {
        self.contest_view(&self.latest(contest).await?).await
    }

    /// The same contest at the next poll, or `None` if the server is stopping.
    pub async fn next_poll(&self, contest: &VisibleContest) -> Result<Option<VisibleContest>> {
        let polls = self
            .store
            .opened_at
            .elapsed()
            .div_duration_f64(POLL_INTERVAL) as u32;
        let time = self.store.opened_at + POLL_INTERVAL * (polls + 1);
        tokio::select! {
            () = tokio::time::sleep_until(time.into()) => {}
            () = self.stopped() => return Ok(None),
        }
        self.load_contest(contest.viewer(), contest.slug(), time)
            .await
            .map(Some)
    }

    /// Long poll: without `after` this returns at once, and otherwise at the first poll at which
    /// the stamp that `read` gives differs from it, or within 20 s.
    pub async fn watch_contest<T, F: Future<Output = Result<(T, String)>>>(
        &self,
        mut contest: VisibleContest,
        after: Option<&str>,
        read: impl Fn(VisibleContest) -> F,
    ) -> Result<T> {
        let start = Instant::now();
        while after.is_some() && start.elapsed() < MAX_WAIT {
            let Some(next) = self.next_poll(&contest).await? else {
                break;
            };
            contest = next;
            let (view, stamp) = read(contest.clone()).await?;
            if after != Some(&stamp) {
                return Ok(view);
            }
        }
        Ok(read(contest).await?.0)
    }

    pub async fn contest_view(&self, contest: &VisibleContest) -> Result<ContestView> {
        let records = self
            .store
            .contest_problems(contest.viewer().scope(), contest.id());
        Ok(contest.view(&records.await?))
    }

    /// The contest in which a viewer is competing on a problem, or else through which they see one
    /// that is hidden from practice. A submission to practice would otherwise not count for it.
    pub(super) async fn contest_showing(
        &self,
        viewer: Viewer<'_>,
        problem: ProblemVisibility,
    ) -> Result<Option<VisibleContest>> {
        let may_compete = problem.awaited && viewer.scope().user().is_some();
        if viewer.is_admin() || !(problem.hidden || may_compete) {
            return Ok(None);
        }
        let mut showing = Vec::new();
        for slug in self.store.unpublished_contests_with(problem.id).await? {
            showing.extend(self.contest_if_visible(viewer, &slug).await?);
        }
        showing.retain(|it| {
            it.problem_by_id(problem.id).is_some() && (problem.hidden || it.is_competing())
        });
        Ok(showing
            .into_iter()
            .min_by_key(|it| (!it.is_competing(), !it.is_jury(), it.phase())))
    }

    pub async fn contest_if_visible(
        &self,
        viewer: Viewer<'_>,
        slug: &Slug,
    ) -> Result<Option<VisibleContest>> {
        match self.contest(viewer, slug.as_str()).await {
            Err(SiteError::NotFound(_) | SiteError::Unauthenticated(_)) => Ok(None),
            contest => contest.map(Some),
        }
    }

    /// Logs a change by the jury or an organiser, under their name.
    pub(super) async fn change_as(
        &self,
        jury: Jury<'_>,
        decide: impl FnOnce(&Contest, Timestamp) -> Result<Vec<Event>>,
    ) -> Result<()> {
        let actor = Some(&jury.user().name);
        self.store
            .change_contest(jury.contest().slug(), actor, decide)
            .await
    }

    /// What organisers and the jury did, the latest first.
    pub async fn audit_log(&self, jury: Jury<'_>, next: Option<&str>) -> Result<Page<AuditEntry>> {
        let entries = self
            .store
            .audit_log(jury.contest().id(), parse_cursor(next)?, PAGE_SIZE + 1);
        let entries = jury.audit_entries(entries.await?);
        Ok(Page::of(entries, PAGE_SIZE, |entry| {
            entry.number.to_string()
        }))
    }

    /// Logs the transitions that are due. While a board is frozen, metrics leave judging out.
    pub(super) async fn maintain_contests(&self) -> Result<()> {
        self.store.log_due_transitions().await?;
        self.metrics
            .set_frozen(self.store.has_frozen_contest().await?);
        Ok(())
    }
}
