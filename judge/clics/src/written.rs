//! The objects that are only written, and the versions that they are written in.

use contest::{Points, Timestamp};
use serde::Serialize;

use crate::objects::is_default;
use crate::{
    Contest, Id, Judgement, JudgementType, Minutes, Problem, RelTime, State, Submission, Team,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Version 2026-01.
    Standard,
    /// Version 2023-06, with DOMjudge's additions.
    Domjudge,
}

impl Dialect {
    pub fn version(self) -> &'static str {
        match self {
            Self::Standard => "2026-01",
            Self::Domjudge => "2023-06",
        }
    }

    pub fn minutes(self, count: i64) -> Minutes {
        let as_reltime = self == Self::Standard;
        Minutes { count, as_reltime }
    }

    /// What the API's root says about this release of the judge.
    pub fn api_information(self, release: &str) -> serde_json::Value {
        let version = self.version();
        let url = format!("https://ccs-specs.icpc.io/{version}/contest_api");
        let mut information = serde_json::json!({ "version": version, "version_url": url });
        match self {
            Self::Standard => {
                information["provider"] =
                    serde_json::json!({ "name": "judge", "version": release });
            }
            Self::Domjudge => information["name"] = "judge".into(),
        }
        information
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Object {
    Contest(Contest),
    State(State),
    JudgementType(JudgementType),
    Language(Language),
    Problem(Problem),
    Team(Team),
    Submission(Submission),
    Judgement(Judgement),
    Clarification(Clarification),
}

impl Object {
    /// The ID of an object of a collection.
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Contest(_) | Self::State(_) => None,
            Self::JudgementType(JudgementType { id, .. })
            | Self::Language(Language { id, .. })
            | Self::Problem(Problem { id, .. })
            | Self::Team(Team { id, .. })
            | Self::Submission(Submission { id, .. })
            | Self::Judgement(Judgement { id, .. })
            | Self::Clarification(Clarification { id, .. }) => Some(id),
        }
    }
}

/// One line of an event feed.
#[derive(Debug, Serialize)]
pub struct Event<'a> {
    #[serde(rename = "type")]
    pub endpoint: String,
    pub id: Option<&'a Id>,
    /// Null for a deletion.
    pub data: Option<&'a Object>,
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileReference {
    pub href: String,
    pub filename: &'static str,
    pub mime: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Language {
    pub id: Id,
    pub name: String,
    pub entry_point_required: bool,
    pub extensions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Clarification {
    pub id: Id,
    pub from_team_id: Option<Id>,
    /// The text of 2026-01 replaces this with `to_team_ids`, but its JSON schema does not.
    pub to_team_id: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub to_team_ids: Option<Vec<Id>>,
    pub reply_to_id: Option<Id>,
    pub problem_id: Option<Id>,
    pub text: String,
    pub time: Timestamp,
    pub contest_time: RelTime,
}

#[derive(Debug, Serialize)]
pub struct Scoreboard {
    pub time: Timestamp,
    pub contest_time: RelTime,
    pub state: State,
    pub rows: Vec<ScoreboardRow>,
}

#[derive(Debug, Serialize)]
pub struct ScoreboardRow {
    pub rank: u32,
    pub team_id: Id,
    pub score: TeamScore,
    pub problems: Vec<ProblemScore>,
}

#[derive(Debug, Serialize)]
pub struct TeamScore {
    #[serde(skip_serializing_if = "is_default")]
    pub num_solved: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub total_time: Option<Minutes>,
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<Points>,
    pub time: Option<Minutes>,
}

#[derive(Debug, Serialize)]
pub struct ProblemScore {
    pub problem_id: Id,
    pub num_judged: u32,
    pub num_pending: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub solved: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<Points>,
    #[serde(skip_serializing_if = "is_default")]
    pub time: Option<Minutes>,
}
