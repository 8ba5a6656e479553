//! A contest's rejudge, which is previewed and then applied or dropped.

use engine::Verdict;
use protocol::{SubmissionId, TeamId};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{conflict, parse_reason, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, ContestSubmission, Event, Pin, Rejudge};
use crate::policy::{Jury, ProblemSummary};
use crate::site::Site;

/// Which submissions to judge again: those that meet all of the conditions that are given.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RejudgeRequest {
    /// Labels. With no other condition, these problems move to their current versions.
    pub problems: Vec<String>,
    pub submissions: Vec<SubmissionId>,
    pub team: Option<TeamId>,
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
    #[schema(value_type = Option<String>)]
    pub language: Option<problem::LanguageId>,
    /// For the audit log.
    pub reason: String,
}

impl RejudgeRequest {
    /// One problem must have one version for all teams.
    fn takes_whole_problems(&self) -> bool {
        self.submissions.is_empty()
            && self.team.is_none()
            && self.verdict.is_none()
            && self.language.is_none()
    }

    fn matches(&self, submission: &ContestSubmission) -> bool {
        (self.submissions.is_empty() || self.submissions.contains(&submission.id))
            && (self.team.is_none() || submission.team == self.team)
            && (self.verdict.is_none()
                || submission.attempt().map(|it| it.verdict) == self.verdict
                || (submission.is_outdated && self.verdict == Some(Verdict::JudgeError)))
            && self
                .language
                .as_ref()
                .is_none_or(|it| submission.language == *it)
    }
}

fn open_rejudge(contest: &Contest, number: u32) -> Result<&Rejudge> {
    let rejudge = contest.rejudge.as_deref().filter(|it| it.number == number);
    rejudge.ok_or_else(|| SiteError::Conflict("that rejudge was applied or dropped already".into()))
}

impl Site {
    /// Starts the preview. Submissions that are still being judged are left out of it.
    pub async fn start_rejudge(&self, jury: Jury<'_>, request: RejudgeRequest) -> Result<()> {
        let viewer = jury.contest().viewer();
        let labelled = request
            .problems
            .iter()
            .map(|label| jury.contest().problem(label));
        let mut problems = labelled.collect::<Result<Vec<_>>>()?;
        if problems.is_empty() {
            problems = jury.state().problems.iter().collect();
        }
        let mut pins = Vec::new();
        for problem in problems.iter().filter(|_| request.takes_whole_problems()) {
            let record = self.store.problem_by_id(viewer.scope(), problem.id).await?;
            if jury.contest().yields(record.visibility()) {
                continue;
            }
            let current = ProblemSummary::new(viewer, record)?.current_version;
            let newer = current.filter(|&current| problem.version.is_some_and(|it| it != current));
            pins.extend(newer.map(|version| Pin {
                problem: problem.id,
                version,
            }));
        }
        let reason = parse_reason(&request.reason)?;
        self.change_as(jury, |contest, _| {
            require_not_finalized(contest)?;
            if contest.rejudge.is_some() {
                return conflict("apply or drop the open rejudge first");
            }
            if contest
                .problems
                .iter()
                .all(|problem| problem.version.is_none())
            {
                return conflict("the contest has not started");
            }
            let chosen = contest.submissions.iter().filter(|it| {
                let is_done = it.result.is_some() && !it.is_requeued;
                is_done
                    && request.matches(it)
                    && problems.iter().any(|problem| problem.id == it.problem)
            });
            let submissions: Vec<_> = chosen.map(|it| it.id).collect();
            if submissions.is_empty() && pins.is_empty() {
                return conflict("no judged submission meets these conditions");
            }
            Ok(vec![Event::RejudgeStarted {
                submissions,
                pins,
                reason,
            }])
        })
        .await
    }

    /// Submissions that missed the preview of a new version are judged by it now.
    pub async fn apply_rejudge(&self, jury: Jury<'_>, number: u32) -> Result<()> {
        self.change_as(jury, |contest, _| {
            let rejudge = open_rejudge(contest, number)?;
            if rejudge.results.values().any(Option::is_none) {
                return conflict("the preview is not finished");
            }
            let missed = contest.submissions.iter().filter(|it| {
                rejudge.pins.iter().any(|pin| pin.problem == it.problem)
                    && !rejudge.results.contains_key(&it.id)
            });
            let requeued = missed.map(|it| it.id).collect();
            Ok(vec![Event::RejudgeApplied { requeued }])
        })
        .await
    }

    pub async fn drop_rejudge(&self, jury: Jury<'_>, number: u32) -> Result<()> {
        let drop = |contest: &Contest, _| {
            open_rejudge(contest, number).map(|_| vec![Event::RejudgeDropped])
        };
        self.change_as(jury, drop).await
    }
}
