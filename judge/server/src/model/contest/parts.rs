//! The teams, problems, submissions and messages of a contest, with nothing withheld.

use std::collections::BTreeMap;

use contest::{Adjustment, AttemptResult, Colour, Label, Points, Settings, Span, Timestamp};
use problem::LanguageId;
use protocol::{
    ClarificationId, ContestId, ProblemId, ResultId, Slug, SubmissionId, TeamId, UserId, UserName,
    VersionId,
};
use serde::{Deserialize, Serialize};

use crate::model::User;

/// A contest in a list, which needs no log.
#[derive(Clone, Debug)]
pub struct ContestRecord {
    pub id: ContestId,
    pub slug: Slug,
    pub settings: Settings,
    pub published: bool,
    /// The database's time when the row was read.
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: UserId,
    pub name: UserName,
}

impl From<&User> for Person {
    fn from(user: &User) -> Self {
        let name = user.name.clone();
        Self { id: user.id, name }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ContestProblem {
    pub id: ProblemId,
    pub label: Label,
    pub colour: Option<Colour>,
    pub points: Option<Points>,
    /// The version that judges, from the start on. Until then the problem can still be corrected.
    pub version: Option<VersionId>,
}

/// A team. An individual is a team of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Team {
    /// Teams are numbered from 1 within their contest.
    pub id: TeamId,
    pub name: String,
    pub members: Vec<Person>,
    /// The code with which others join a team that registered itself.
    pub invite: Option<String>,
    /// A guest has no rank.
    pub is_guest: bool,
    pub is_virtual: bool,
    pub is_disqualified: bool,
    pub is_removed: bool,
    /// Whether the jury has changed how the team is ranked.
    #[serde(skip)]
    pub has_ruling: bool,
    /// When the team pressed Start, for a window or a virtual participation.
    pub started_at: Option<Timestamp>,
    pub extra_time: Span,
    pub adjustment: Adjustment,
    #[serde(skip)]
    pub manual_grade: Option<ManualGrade>,
}

/// A teacher's grade, which the gradebook has instead of the board's score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManualGrade {
    pub score: Points,
    pub reason: String,
}

impl Team {
    pub fn new(id: TeamId, name: String, members: Vec<Person>) -> Self {
        Self {
            id,
            name,
            members,
            invite: None,
            is_guest: false,
            is_virtual: false,
            is_disqualified: false,
            is_removed: false,
            has_ruling: false,
            started_at: None,
            extra_time: Span::ZERO,
            adjustment: Adjustment::default(),
            manual_grade: None,
        }
    }

    /// Whether the team is on the real boards.
    pub fn is_listed(&self) -> bool {
        !(self.is_virtual || self.is_disqualified || self.is_removed)
    }
}

/// A change to a team. What is absent stays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TeamChange {
    pub name: Option<String>,
    pub members: Option<Vec<Person>>,
    pub is_guest: Option<bool>,
    pub is_disqualified: Option<bool>,
    pub extra_time: Option<Span>,
    pub adjustment: Option<Adjustment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContestSubmission {
    pub id: SubmissionId,
    pub author: Person,
    /// The jury's own submissions have no team, and never count.
    pub team: Option<TeamId>,
    pub problem: ProblemId,
    pub language: LanguageId,
    /// When the request arrived.
    pub time: Timestamp,
    #[serde(skip)]
    pub result: Option<ContestResult>,
    #[serde(skip)]
    pub is_ignored: bool,
    /// Whether a job will replace the result, which stands until then.
    #[serde(skip)]
    pub is_requeued: bool,
    /// Whether the result is from a version that is no longer the pinned one.
    #[serde(skip)]
    pub is_outdated: bool,
}

impl ContestSubmission {
    pub fn attempt(&self) -> Option<&AttemptResult> {
        self.result.as_ref().map(|result| &result.attempt)
    }
}

/// One judging of a contest's submission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContestResult {
    pub id: ResultId,
    pub attempt: AttemptResult,
    /// Whether it failed to compile, or failed a sample, which tells nothing of the secret tests.
    pub failed_in_public: bool,
    /// The most CPU time that a test took.
    pub time_ms: Option<f64>,
}

/// A team's question, or the jury's answer or announcement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clarification {
    /// Clarifications are numbered from 1 within their contest.
    pub id: ClarificationId,
    pub time: Timestamp,
    /// The team that asks. The jury's messages have none.
    pub from: Option<TeamId>,
    /// The only team that gets the jury's message.
    pub to: Option<TeamId>,
    pub reply_to: Option<ClarificationId>,
    pub problem: Option<ProblemId>,
    pub text: String,
    #[serde(skip)]
    pub is_answered: bool,
}

impl Clarification {
    pub fn is_open_question(&self) -> bool {
        self.from.is_some() && !self.is_answered
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub problem: ProblemId,
    pub version: VersionId,
}

/// A rejudge whose results count for nothing until it is applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Rejudge {
    /// Rejudges are numbered from 1 within their contest.
    pub number: u32,
    /// The versions that judge, and that applying pins.
    pub pins: Vec<Pin>,
    pub results: BTreeMap<SubmissionId, Option<ContestResult>>,
}
