//! The state of a contest, and what follows from it at a given time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use contest::{Period, Schedule, Settings, Span, Timestamp};
use engine::Verdict;
use protocol::{
    BackgroundJobId, ClarificationId, ContestId, ProblemId, Slug, SubmissionId, TeamId, UserId,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Clarification, ContestProblem, ContestSubmission, Person, Rejudge, Team};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = ContestPhase)]
pub enum Phase {
    Upcoming,
    Running,
    Ended,
    Finalized,
    Published,
}

impl Phase {
    /// The phase by the clock alone.
    pub fn of(schedule: Option<Schedule>, now: Timestamp) -> Self {
        match schedule {
            Some(schedule) if now >= schedule.end => Self::Ended,
            Some(schedule) if now >= schedule.start => Self::Running,
            _ => Self::Upcoming,
        }
    }
}

/// What stands in the way of finalizing.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Unfinished {
    pub unjudged: usize,
    pub judge_errors: usize,
    /// Unanswered questions.
    pub questions: usize,
    /// Whether a rejudge is neither applied nor dropped.
    pub rejudge: bool,
}

/// A contest with nothing withheld. Its parts are shared, so a copy for the next event is cheap.
#[derive(Clone, Debug)]
pub struct Contest {
    pub id: ContestId,
    pub slug: Slug,
    pub last_event: u64,
    /// How often the settings were written.
    pub revision: u32,
    pub settings: Settings,
    pub problems: Vec<ContestProblem>,
    pub jury: Vec<Person>,
    /// Every team that was ever added, in the order of their IDs.
    pub teams: Arc<Vec<Arc<Team>>>,
    /// Each user's latest team.
    pub(super) memberships: Arc<HashMap<UserId, TeamId>>,
    /// How many teams each user has been the first member of.
    pub teams_founded: Arc<HashMap<UserId, u32>>,
    /// In the order of their IDs.
    pub submissions: Vec<Arc<ContestSubmission>>,
    pub clarifications: Arc<Vec<Clarification>>,
    pub delivered_balloons: Arc<HashSet<(TeamId, ProblemId)>>,
    pub rejudge: Option<Arc<Rejudge>>,
    pub(super) rejudge_count: u32,
    /// The job of the latest similarity check.
    pub similarity_check: Option<BackgroundJobId>,
    pub thawed_at: Option<Timestamp>,
    pub finalized_at: Option<Timestamp>,
    pub published_at: Option<Timestamp>,
}

/// The position of an ID that is numbered from 1.
pub(super) fn position(number: i64) -> usize {
    usize::try_from(number).map_or(usize::MAX, |number| number.wrapping_sub(1))
}

impl Contest {
    /// The state before the first event.
    pub fn new(id: ContestId, slug: Slug) -> Self {
        Self {
            id,
            slug,
            last_event: 0,
            revision: 0,
            settings: Settings::new(String::new(), Vec::new(), Span::ZERO),
            problems: Vec::new(),
            jury: Vec::new(),
            teams: Arc::default(),
            memberships: Arc::default(),
            teams_founded: Arc::default(),
            submissions: Vec::new(),
            clarifications: Arc::default(),
            delivered_balloons: Arc::default(),
            rejudge: None,
            rejudge_count: 0,
            similarity_check: None,
            thawed_at: None,
            finalized_at: None,
            published_at: None,
        }
    }

    pub fn team(&self, id: TeamId) -> Option<&Team> {
        self.teams.get(position(id.0)).map(Arc::as_ref)
    }

    pub fn team_of(&self, user: UserId) -> Option<&Team> {
        self.team(*self.memberships.get(&user)?)
    }

    pub fn next_team_id(&self) -> TeamId {
        TeamId(self.teams.len() as i64 + 1)
    }

    pub fn problem(&self, id: ProblemId) -> Option<&ContestProblem> {
        self.problems.iter().find(|problem| problem.id == id)
    }

    /// Labels are compared without regard to case.
    pub fn problem_labelled(&self, label: &str) -> Option<&ContestProblem> {
        let has_label = |it: &&ContestProblem| it.label.as_str().eq_ignore_ascii_case(label.trim());
        self.problems.iter().find(has_label)
    }

    pub(super) fn submission_position(&self, id: SubmissionId) -> Option<usize> {
        self.submissions.binary_search_by_key(&id, |it| it.id).ok()
    }

    pub fn submission(&self, id: SubmissionId) -> Option<&ContestSubmission> {
        Some(&self.submissions[self.submission_position(id)?])
    }

    pub fn clarification(&self, id: ClarificationId) -> Option<&Clarification> {
        self.clarifications.get(position(id.0))
    }

    pub fn next_clarification_id(&self) -> ClarificationId {
        ClarificationId(self.clarifications.len() as i64 + 1)
    }

    pub fn phase(&self, now: Timestamp) -> Phase {
        if self.published_at.is_some() {
            Phase::Published
        } else if self.finalized_at.is_some() {
            Phase::Finalized
        } else {
            Phase::of(self.settings.schedule(), now)
        }
    }

    /// When a team may compete, once that is known.
    pub fn period(&self, team: &Team) -> Option<Period> {
        let schedule = self.settings.schedule()?;
        if team.is_virtual {
            return Some(schedule.virtual_period(team.started_at?));
        }
        schedule.period(team.started_at, team.extra_time)
    }

    /// Whether the contest has ended for every real team, with its extra time.
    pub fn is_over(&self, now: Timestamp) -> bool {
        let has_time = |team: &Arc<Team>| {
            team.extra_time > Span::ZERO
                && team.is_listed()
                && self.period(team).is_some_and(|period| now < period.end)
        };
        self.phase(now) >= Phase::Ended && !self.teams.iter().any(has_time)
    }

    /// The time from which results are withheld, if that has come and there has been no thaw.
    pub fn frozen_since(&self, now: Timestamp) -> Option<Timestamp> {
        let freeze = self.settings.schedule()?.freeze?;
        (freeze <= now && self.thawed_at.is_none()).then_some(freeze)
    }

    /// Whether a submission's result is withheld from other teams.
    pub fn is_frozen(&self, submission: &ContestSubmission) -> bool {
        self.frozen_since(submission.time).is_some()
    }

    pub fn is_too_late(&self, submission: &ContestSubmission) -> bool {
        let period = submission
            .team
            .and_then(|team| self.period(self.team(team)?));
        period.is_some_and(|period| submission.time >= period.end)
    }

    /// What a submission's score is multiplied by, for coming after its team's deadline.
    pub fn lateness_factor(&self, submission: &ContestSubmission) -> f64 {
        let period = submission
            .team
            .and_then(|team| self.period(self.team(team)?));
        period.map_or(1.0, |period| {
            self.settings.late.factor(period.end.since(submission.time))
        })
    }

    /// Only submissions that count are looked at, so late ones cannot hold the results up.
    pub fn unfinished(&self) -> Unfinished {
        let counts = |it: &ContestSubmission| {
            let team = it.team.and_then(|team| self.team(team));
            team.is_some_and(Team::is_listed) && !it.is_ignored && !self.is_too_late(it)
        };
        let submissions = self.submissions.iter().filter(|it| counts(it));
        let (unjudged, judged): (Vec<_>, Vec<_>) =
            submissions.partition(|it| it.result.is_none() || it.is_requeued);
        // A submission that is judged and still outdated got JE on the pinned version.
        let has_failed = |it: &ContestSubmission| {
            it.is_outdated
                || it
                    .attempt()
                    .is_some_and(|it| it.verdict == Verdict::JudgeError)
        };
        let questions = self.clarifications.iter();
        Unfinished {
            unjudged: unjudged.len(),
            judge_errors: judged.iter().filter(|it| has_failed(it)).count(),
            questions: questions.filter(|it| it.is_open_question()).count(),
            rejudge: self.rejudge.is_some(),
        }
    }

    /// When the contest next starts, freezes or ends, for all or for its last team. A problem that could not be pinned at the
    /// start, for want of a version, is tried again shortly.
    pub fn next_transition(&self, now: Timestamp) -> Option<Timestamp> {
        let Schedule {
            start, end, freeze, ..
        } = self.settings.schedule()?;
        let lacks_pin = start <= now && self.problems.iter().any(|it| it.version.is_none());
        let retry = lacks_pin.then_some(now + Span::from_ms(1000));
        let extended = self
            .teams
            .iter()
            .filter(|team| team.extra_time > Span::ZERO && team.is_listed());
        let last_end = extended
            .filter_map(|team| Some(self.period(team)?.end))
            .max();
        let times = [Some(start), freeze, Some(end), last_end, retry]
            .into_iter()
            .flatten();
        times.filter(|&time| time > now).min()
    }
}
