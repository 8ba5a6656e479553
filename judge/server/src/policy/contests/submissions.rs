//! The list of a contest's submissions.

use contest::{Label, Points};
use engine::Verdict;
use problem::LanguageId;
use protocol::{SubmissionId, TeamId, UserName};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::VisibleContest;
use crate::error::{Result, SiteError};
use crate::model::{ContestResult, ContestSubmission, Phase, Timestamp};
use crate::policy::access::Sealed;

/// The filters of a contest's list of submissions, as the caller wrote them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ContestSubmissionFilter {
    /// A team's ID.
    pub team: Option<String>,
    /// A problem's label.
    pub problem: Option<String>,
    /// A verdict such as `WA`.
    pub verdict: Option<String>,
    /// A language ID.
    pub language: Option<String>,
}

/// A submission in a contest's list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ContestSubmissionView {
    pub id: SubmissionId,
    /// Null for the jury's own submissions.
    pub team: Option<TeamId>,
    pub team_name: Option<String>,
    pub user: UserName,
    pub problem: Label,
    #[schema(value_type = String)]
    pub language: LanguageId,
    /// When the request arrived.
    pub submitted_at: Timestamp,
    /// That time on the team's own clock.
    pub contest_time_ms: Option<u64>,
    pub judged: bool,
    /// Null until it is judged, and while the contest gives no feedback.
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
    /// The problem's own points, or else 0 or 100.
    pub score: Option<Points>,
    /// Whether the verdict is AC with all of the points.
    pub solved: bool,
    /// Whether it arrived at or after the team's end, and so does not count.
    pub too_late: bool,
    /// What its score is multiplied by, for coming after the team's deadline. Left out if it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor: Option<f64>,
    /// Whether the jury has ruled that it does not count.
    pub ignored: bool,
    /// Whether other teams see it as pending.
    pub frozen: bool,
    #[serde(skip)]
    _sealed: Sealed,
}

impl VisibleContest {
    /// Teams see their own submissions, and the jury all. Publishing shows all to everyone.
    fn lists(&self, submission: &ContestSubmission) -> bool {
        self.is_jury()
            || self.phase() == Phase::Published
            || self.is_own(submission.team)
            || self.viewer().is(submission.author.id)
    }

    /// The result of a submission that the viewer's list has, if the viewer may know it.
    pub(super) fn result<'a>(
        &self,
        submission: &'a ContestSubmission,
    ) -> Option<&'a ContestResult> {
        let has_feedback = self.is_jury() || self.team_feedback() > contest::TestFeedback::None;
        (submission.result.as_ref()).filter(|result| has_feedback || result.failed_in_public)
    }

    pub(super) fn submission_view(
        &self,
        submission: &ContestSubmission,
    ) -> Option<ContestSubmissionView> {
        let state = self.state();
        let team = submission.team.and_then(|team| state.team(team));
        let start = team
            .and_then(|team| state.period(team))
            .map(|period| period.start);
        let attempt = self.result(submission).map(|result| &result.attempt);
        let has_feedback = self.is_jury() || self.team_feedback() > contest::TestFeedback::None;
        Some(ContestSubmissionView {
            id: submission.id,
            team: submission.team,
            team_name: team.map(|team| team.name.clone()),
            user: submission.author.name.clone(),
            problem: state.problem(submission.problem)?.label.clone(),
            language: submission.language.clone(),
            submitted_at: submission.time,
            contest_time_ms: start.map(|start| submission.time.since(start).ms()),
            judged: submission.result.is_some(),
            verdict: attempt.map(|attempt| attempt.verdict),
            score: attempt
                .filter(|_| has_feedback)
                .map(|attempt| attempt.score),
            solved: attempt.is_some_and(|attempt| attempt.solved),
            too_late: state.is_too_late(submission),
            factor: Some(state.lateness_factor(submission))
                .filter(|&it| it < 1.0 && !state.is_too_late(submission)),
            ignored: submission.is_ignored,
            frozen: state.is_frozen(submission),
            _sealed: Sealed,
        })
    }

    /// Whether the viewer's team has submitted.
    pub fn has_own_submissions(&self) -> bool {
        (self.state().submissions.iter()).any(|it| self.is_own(it.team))
    }

    pub fn submission(&self, id: SubmissionId) -> Option<ContestSubmissionView> {
        let submission = self.state().submission(id).filter(|it| self.lists(it))?;
        self.submission_view(submission)
    }

    /// The submissions that the viewer may see, the latest first. The filters see only what the
    /// viewer does.
    pub fn submissions(
        &self,
        filter: &ContestSubmissionFilter,
        before: Option<SubmissionId>,
    ) -> Result<impl Iterator<Item = ContestSubmissionView>> {
        let given = |text: &Option<String>| {
            (text.as_deref().map(str::trim))
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
        };
        let team = given(&filter.team).map(|id| id.parse::<TeamId>());
        let team = team.transpose().map_err(SiteError::invalid)?;
        let verdict = given(&filter.verdict).map(|code| code.parse::<Verdict>());
        let verdict = verdict.transpose().map_err(SiteError::invalid)?;
        let problem = given(&filter.problem).map(|label| self.problem(&label).ok().map(|it| it.id));
        let language = given(&filter.language).map(LanguageId::new);
        let matches = move |it: &ContestSubmission| {
            before.is_none_or(|before| it.id < before)
                && (team.is_none() || it.team == team)
                && problem.is_none_or(|problem| Some(it.problem) == problem)
                && language
                    .as_ref()
                    .is_none_or(|language| it.language == *language)
                && self.lists(it)
                && (verdict.is_none() || self.result(it).map(|it| it.attempt.verdict) == verdict)
        };
        let submissions = self.state().submissions.iter().rev();
        Ok(submissions
            .filter(move |it| matches(it))
            .filter_map(|it| self.submission_view(it)))
    }
}
