//! What a feed keeps of each object. A record is small, and the same in every dialect.

use std::sync::Arc;

use clics::{Endpoint, Id, RelTime, ScoreboardType};
use contest::{AttemptResult, Points, ScoringKind, Settings, Timestamp};
use engine::Verdict;
use protocol::{Slug, SubmissionId, TeamId};

use super::Audience;
use crate::model::ContestProblem;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Number(i64),
    Text(Id),
}

/// Names an object. Keys are ordered as their objects have to be created.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub Endpoint, Name);

impl Key {
    pub fn number(endpoint: Endpoint, number: i64) -> Self {
        Self(endpoint, Name::Number(number))
    }

    pub fn problem(id: &Id) -> Self {
        Self(Endpoint::Problems, Name::Text(id.clone()))
    }
}

#[derive(Debug, PartialEq)]
pub enum Record {
    Contest(Box<clics::Contest>),
    State(Box<clics::State>),
    JudgementType(Verdict),
    Language(Box<clics::Language>),
    Problem(Box<ProblemRecord>),
    Team(Box<clics::Team>),
    Submission(SubmissionRecord),
    Judgement(JudgementRecord),
    Clarification(Box<clics::Clarification>),
}

impl Record {
    pub fn problem(&self) -> Option<&ProblemRecord> {
        match self {
            Self::Problem(problem) => Some(problem),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct ProblemRecord {
    pub id: Id,
    pub ordinal: usize,
    /// Its version is absent for those who get only its label.
    pub problem: ContestProblem,
    pub is_scored: bool,
}

#[derive(Debug, PartialEq)]
pub struct SubmissionRecord {
    pub id: SubmissionId,
    pub team: Option<TeamId>,
    pub problem: Id,
    pub language: Id,
    pub time: Timestamp,
    pub contest_time: RelTime,
}

#[derive(Debug, PartialEq)]
pub struct JudgementRecord {
    pub submission: SubmissionId,
    pub verdict: Verdict,
    pub score: Option<Points>,
    /// The times of the submission, which stand for the start of judging.
    pub time: Timestamp,
    pub contest_time: RelTime,
    pub details: Option<Box<JuryDetails>>,
}

/// How long judging took tells how far a program got, so only the jury learns when it ended.
#[derive(Debug, PartialEq)]
pub struct JuryDetails {
    pub end_time: Timestamp,
    pub end_contest_time: RelTime,
    pub time_ms: Option<f64>,
    pub attempt: AttemptResult,
}

/// One object as the jury, the team that owns it and all others get it, in this order.
#[derive(Clone, Debug, Default)]
pub struct Views {
    pub owner: Option<TeamId>,
    pub records: [Option<Arc<Record>>; 3],
}

impl Audience {
    /// The audience's position in [`Views::records`].
    pub fn position(self, owner: Option<TeamId>) -> usize {
        match self {
            Self::Jury => 0,
            Self::Team(team) if Some(team) == owner => 1,
            _ => 2,
        }
    }
}

impl Views {
    pub fn public(record: Record) -> Self {
        let record = Some(Arc::new(record));
        Self {
            owner: None,
            records: [record.clone(), record.clone(), record],
        }
    }

    /// Gives the jury another record.
    pub fn with_jury(mut self, record: Record) -> Self {
        self.records[0] = Some(record.into());
        self
    }

    /// Takes the object from all but the jury, and its owner if it has one.
    pub fn only_for(mut self, owner: Option<TeamId>, is_for_owner: bool) -> Self {
        self.owner = owner;
        self.records[1].take_if(|_| !is_for_owner);
        self.records[2] = None;
        self
    }

    pub fn of(&self, audience: Audience) -> Option<&Arc<Record>> {
        self.records[audience.position(self.owner)].as_ref()
    }
}

pub fn contest(slug: &Slug, settings: &Settings) -> clics::Contest {
    let is_pass_fail = settings.scoring == ScoringKind::Icpc;
    let penalty = clics::Dialect::Standard.minutes(settings.penalty.into());
    clics::Contest {
        id: Id::new(slug),
        name: Some(settings.title.clone()),
        formal_name: Some(settings.title.clone()),
        start_time: settings.start,
        duration: settings.duration.into(),
        scoreboard_freeze_duration: settings.freeze_duration().map(RelTime::from),
        scoreboard_type: Some(if is_pass_fail {
            ScoreboardType::PassFail
        } else {
            ScoreboardType::Score
        }),
        penalty_time: is_pass_fail.then_some(penalty),
        judge_scoring: (!is_pass_fail).then_some(settings.scoring),
        ..clics::Contest::default()
    }
}
