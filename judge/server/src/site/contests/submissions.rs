//! A contest's problems, and submitting to them.

use std::time::Instant;

use protocol::{Priority, ProgramUpload, SubmissionId, TeamId};

use super::{parse_reason, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Event, Page};
use crate::policy::{
    ContestSubmissionFilter, ContestSubmissionView, Jury, ProblemSummary, VisibleContest,
    VisibleProblem,
};
use crate::site::{PAGE_SIZE, Site, parse_cursor};
use crate::store::ContestEntry;

impl Site {
    /// A problem by its label, in the version that the contest has pinned.
    pub async fn contest_problem(
        &self,
        contest: &VisibleContest,
        label: &str,
    ) -> Result<VisibleProblem> {
        let viewer = contest.viewer();
        let record = self
            .store
            .problem_by_id(viewer.scope(), contest.problem(label)?.id)
            .await?;
        self.with_version(viewer, ProblemSummary::new(viewer, record)?)
            .await
    }

    /// Stores a submission. Its time is `arrival`, when the whole request had been received.
    pub async fn submit_to_contest(
        &self,
        contest: &VisibleContest,
        label: &str,
        upload: ProgramUpload,
        arrival: Instant,
    ) -> Result<SubmissionId> {
        // The contest may have started while the request was arriving.
        let contest = &self.latest(contest).await?;
        let user = contest.user()?;
        let team = contest.submitting_team()?;
        let problem = self.contest_problem(contest, label).await?;
        let period = contest.own_team().filter(|_| team.is_some());
        let (start, end) = period.map_or((None, None), |team| (team.start, team.end));
        // A request that arrived just before the start is taken as if it had arrived with it.
        let time = contest.time_of(arrival);
        let time = start.map_or(time, |start| time.max(start));
        let is_practice =
            team.is_some_and(|team| team.is_virtual) || end.is_some_and(|end| time >= end);
        let entry = ContestEntry {
            contest: contest.id(),
            author: user.into(),
            team: team.map(|team| team.id),
            time,
            validated_at: contest.last_event(),
            owner: team
                .and_then(|team| team.members.first())
                .map_or(user.id, |first| first.id),
            priority: if is_practice {
                Priority::Submission
            } else {
                Priority::Contest
            },
        };
        self.store_submission(user, &problem, upload, Some(entry))
            .await
    }

    /// The submissions that the viewer may see, the latest first.
    pub fn contest_submissions(
        &self,
        contest: &VisibleContest,
        filter: &ContestSubmissionFilter,
        next: Option<&str>,
    ) -> Result<Page<ContestSubmissionView>> {
        let views = contest.submissions(filter, parse_cursor(next)?)?;
        let views = views.take(PAGE_SIZE + 1).collect();
        Ok(Page::of(views, PAGE_SIZE, |view| view.id.to_string()))
    }

    /// Rules that a submission does not count, or that it does after all.
    pub async fn ignore_submission(
        &self,
        jury: Jury<'_>,
        submission: SubmissionId,
        is_ignored: bool,
        reason: &str,
    ) -> Result<()> {
        let reason = parse_reason(reason)?;
        self.change_as(jury, |contest, _| {
            let old = contest
                .submission(submission)
                .ok_or_else(|| SiteError::not_found("submission"))?;
            require_not_finalized(contest)?;
            let event = Event::Ignored {
                submission,
                is_ignored,
                reason,
            };
            Ok(Vec::from_iter(
                (old.is_ignored != is_ignored).then_some(event),
            ))
        })
        .await
    }

    pub async fn mark_balloon(
        &self,
        jury: Jury<'_>,
        team: TeamId,
        label: &str,
        is_delivered: bool,
    ) -> Result<()> {
        let problem = jury.contest().problem(label)?.id;
        self.change_as(jury, |contest, _| {
            contest
                .team(team)
                .ok_or_else(|| SiteError::not_found("team"))?;
            let is_change = contest.delivered_balloons.contains(&(team, problem)) != is_delivered;
            Ok(Vec::from_iter(is_change.then_some(
                Event::BalloonDelivered {
                    team,
                    problem,
                    is_delivered,
                },
            )))
        })
        .await
    }
}
