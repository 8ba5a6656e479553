//! The objects that a scoreboard depends on.
//!
//! A property that no scoreboard needs is not read, so that a system's oddities there do no harm.
//! The properties marked as extensions are this judge's own, and are left out where they have their
//! default.

use contest::{Adjustment, AttemptResult, Points, ScoringKind, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{FileReference, Id, Minutes, RelTime};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoreboardType {
    PassFail,
    Score,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a contest")]
pub struct Contest {
    #[serde(skip_deserializing)]
    pub id: Id,
    pub name: Option<String>,
    pub formal_name: Option<String>,
    pub start_time: Option<Timestamp>,
    pub duration: RelTime,
    pub scoreboard_freeze_duration: Option<RelTime>,
    pub scoreboard_type: Option<ScoreboardType>,
    #[serde(skip_serializing_if = "is_default")]
    pub main_scoreboard_group_id: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub penalty_time: Option<Minutes>,
    /// DOMjudge's.
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub shortname: Option<Id>,
    /// An extension: the rule of a `score` contest, by default `best`.
    #[serde(skip_serializing_if = "is_default")]
    pub judge_scoring: Option<ScoringKind>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a contest's state")]
pub struct State {
    pub started: Option<Timestamp>,
    pub frozen: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub thawed: Option<Timestamp>,
    pub finalized: Option<Timestamp>,
    pub end_of_updates: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a judgement type")]
pub struct JudgementType {
    pub id: Id,
    #[serde(skip_deserializing)]
    pub name: String,
    pub penalty: Option<bool>,
    pub solved: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a problem")]
pub struct Problem {
    pub id: Id,
    pub label: Option<Id>,
    pub ordinal: Option<i64>,
    #[serde(skip_deserializing)]
    pub name: String,
    #[serde(skip_deserializing)]
    pub test_data_count: usize,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub rgb: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub color: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub time_limit: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub memory_limit: Option<u64>,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub output_limit: Option<u64>,
    /// DOMjudge's.
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub short_name: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_score: Option<Points>,
    /// An extension: what the maximum of a `judge_result` is worth.
    #[serde(skip_serializing_if = "is_default")]
    pub judge_points: Option<Points>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(expecting = "a group")]
pub struct Group {
    pub id: Id,
    pub hidden: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a team")]
pub struct Team {
    pub id: Id,
    pub name: Option<String>,
    #[serde(skip_deserializing)]
    pub label: String,
    #[serde(skip_serializing_if = "is_default")]
    pub display_name: Option<String>,
    pub group_ids: Option<Vec<Id>>,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: Option<bool>,
    /// An extension: the team is listed without a rank, although it is `hidden`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub judge_guest: bool,
    /// An extension: the contest times at which the team's own clock starts and ends.
    #[serde(skip_serializing_if = "is_default")]
    pub judge_period: Option<[RelTime; 2]>,
    /// An extension: what the jury added to the team's totals.
    #[serde(default, skip_serializing_if = "is_default")]
    pub judge_adjustment: Adjustment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a submission")]
pub struct Submission {
    pub id: Id,
    pub problem_id: Id,
    pub team_id: Option<Id>,
    pub time: Option<Timestamp>,
    pub contest_time: Option<RelTime>,
    #[serde(skip_deserializing)]
    pub language_id: Id,
    #[serde(skip_deserializing)]
    pub entry_point: Option<String>,
    #[serde(skip_deserializing)]
    pub files: Vec<FileReference>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a judgement")]
pub struct Judgement {
    pub id: Id,
    pub submission_id: Id,
    pub judgement_type_id: Option<Id>,
    #[serde(skip_deserializing)]
    pub start_time: Option<Timestamp>,
    #[serde(skip_deserializing)]
    pub start_contest_time: Option<RelTime>,
    #[serde(skip_deserializing)]
    pub end_time: Option<Timestamp>,
    #[serde(skip_deserializing)]
    pub end_contest_time: Option<RelTime>,
    #[serde(skip_deserializing)]
    pub max_run_time: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub simplified_judgement_type_id: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<Points>,
    #[serde(skip_serializing_if = "is_default")]
    pub current: Option<bool>,
    /// DOMjudge's name for `current`.
    #[serde(skip_serializing_if = "is_default")]
    pub valid: Option<bool>,
    /// An extension: the score before it is scaled, with its subtasks.
    #[serde(skip_serializing_if = "is_default")]
    pub judge_result: Option<AttemptResult>,
}

impl Judgement {
    /// The verdict, unless judging is not complete or a rejudging has replaced it.
    pub fn current_type(&self) -> Option<&Id> {
        let is_current = self.current != Some(false) && self.valid != Some(false);
        let complete = self.judgement_type_id.as_ref();
        (complete.or(self.simplified_judgement_type_id.as_ref())).filter(|_| is_current)
    }
}
