//! What an organiser chooses: the keys of `contest.toml`, which the API takes as JSON too.

use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroU32;

use problem::LanguageId;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

use crate::problems::problem_entries;
use crate::{
    Label, Lateness, Points, ProblemEntry, Schedule, Scoring, ScoringKind, Span, Timestamp,
};

const FORMAT: u32 = 1;
const MAX_PROBLEMS: usize = 100;
const MAX_TITLE_CHARS: usize = 200;
const MAX_WEIGHT: f64 = 1000.0;
const MAX_PENALTY_MINUTES: u32 = 10_000;

fn penalty_minutes<'de, D: Deserializer<'de>>(penalty: D) -> Result<u32, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a penalty is a whole number of minutes, such as 20"
    )]
    enum Penalty {
        Minutes(u32),
        Span(Span),
    }

    match Penalty::deserialize(penalty)? {
        Penalty::Minutes(minutes) => Ok(minutes),
        Penalty::Span(span) if span == Span::from_minutes(span.minutes()) => {
            Ok(span.minutes() as u32)
        }
        Penalty::Span(_) => Err(de::Error::custom("a penalty is a whole number of minutes")),
    }
}

/// Who may join a contest by themselves.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Registration {
    #[default]
    Open,
    /// Those who know the contest's code.
    Code,
    /// Nobody: an organiser registers the teams.
    Closed,
}

/// What a team learns about the secret tests. Each level includes those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TestFeedback {
    /// Nothing until the thaw, so the board is frozen from the start.
    None,
    /// The verdict and the score.
    Verdict,
    /// Those of each group.
    Groups,
    /// The verdict of each test.
    Tests,
}

/// The settings of a contest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ContestSettings)]
pub struct Settings {
    /// The version of this format, which is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<u32>,
    /// The contest's name in URLs. The API requires it, and `contest.toml` defaults to its folder's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub title: String,
    #[serde(deserialize_with = "problem_entries")]
    pub problems: Vec<ProblemEntry>,
    /// Without it, the contest waits until an organiser starts it.
    #[serde(default)]
    pub start: Option<Timestamp>,
    /// Required, unless `due` determines it.
    #[serde(default)]
    pub duration: Span,
    /// How long before the end the board freezes.
    #[serde(default)]
    pub freeze: Option<Span>,
    /// How long each team has from when it presses Start.
    #[serde(default)]
    pub window: Option<Span>,
    #[serde(default)]
    pub scoring: ScoringKind,
    /// The minutes that a rejection costs under `icpc`.
    #[serde(default = "default_penalty", deserialize_with = "penalty_minutes")]
    pub penalty: u32,
    #[serde(default)]
    pub registration: Registration,
    /// The most members of a team that registers itself.
    #[serde(default = "default_team_size")]
    #[schema(value_type = u32)]
    pub team_size: NonZeroU32,
    /// The code to join with. The site makes one up if it is needed.
    #[serde(default)]
    pub code: Option<String>,
    /// By default `groups` under `ioi` and `homework`, and otherwise `verdict`.
    #[serde(default)]
    pub feedback: Option<TestFeedback>,
    /// Whether teams see the time and the memory of secret tests, as far as the problem allows.
    #[serde(default)]
    pub figures: bool,
    /// Whether the reference solution answers a team's own input.
    #[serde(default)]
    pub own_input: bool,
    /// The IDs of the languages that may be used. By default all but `executable`.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>)]
    pub languages: Option<Vec<LanguageId>>,
    /// Whether the problems are taken out of practice until publishing. By default they are, except
    /// in a class.
    #[serde(default)]
    pub hide_problems: Option<bool>,
    /// The class that this is an assignment of. Only its members see it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The deadline. Without `start`, the contest then opens at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<Timestamp>,
    /// What work is worth after `due`, under `homework`.
    #[serde(default, skip_serializing_if = "Lateness::is_empty")]
    pub late: Lateness,
    /// What the score is multiplied by in the gradebook's total. By default 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// Whether participants see the secret tests once the last of them is out of time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open_tests: bool,
}

fn default_team_size() -> NonZeroU32 {
    NonZeroU32::MIN
}

fn default_penalty() -> u32 {
    20
}

/// A value that is wrong, or contradicts another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidSetting {
    pub key: &'static str,
    pub message: String,
}

impl fmt::Display for InvalidSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.key, self.message)
    }
}

fn require(holds: bool, key: &'static str, message: &str) -> Result<(), InvalidSetting> {
    let message = message.to_owned();
    holds.then_some(()).ok_or(InvalidSetting { key, message })
}

fn is_line(text: &str) -> bool {
    !text.trim().is_empty()
        && text.chars().count() <= MAX_TITLE_CHARS
        && !text.contains(char::is_control)
}

impl Settings {
    /// The defaults, for a contest that waits to be started.
    pub fn new(title: String, problems: Vec<ProblemEntry>, duration: Span) -> Self {
        Self {
            format: None,
            id: None,
            title,
            problems,
            start: None,
            duration,
            freeze: None,
            window: None,
            scoring: ScoringKind::default(),
            penalty: default_penalty(),
            registration: Registration::default(),
            team_size: default_team_size(),
            code: None,
            feedback: None,
            figures: false,
            own_input: false,
            languages: None,
            hide_problems: None,
            class: None,
            due: None,
            late: Lateness::default(),
            weight: None,
            open_tests: false,
        }
    }

    pub fn validate(&self) -> Result<(), InvalidSetting> {
        let one_line = format!("it is one line of 1 to {MAX_TITLE_CHARS} characters");
        let too_long = "it is longer than the contest's duration";
        let is_known = self.format.is_none_or(|format| format == FORMAT);
        require(is_known, "format", "this release reads only format 1")?;
        require(is_line(&self.title), "title", &one_line)?;
        require(self.code.as_deref().is_none_or(is_line), "code", &one_line)?;
        self.validate_deadline()?;
        let has_end = self.duration > Span::ZERO || self.due.is_some();
        require(
            has_end,
            "duration",
            "it is missing or zero; give one such as 5h, or a deadline as `due`",
        )?;
        require(self.freeze <= Some(self.duration), "freeze", too_long)?;
        require(
            self.window <= Some(self.duration) || self.due.is_some(),
            "window",
            too_long,
        )?;
        require(self.window != Some(Span::ZERO), "window", "it is zero")?;
        let most = format!("it is at most {MAX_PENALTY_MINUTES} minutes");
        require(self.penalty <= MAX_PENALTY_MINUTES, "penalty", &most)?;
        let has_language = self.languages.as_ref().is_none_or(|ids| !ids.is_empty());
        require(
            has_language,
            "languages",
            "it is empty; leave it out to allow all",
        )?;
        self.validate_problems()
    }

    fn validate_deadline(&self) -> Result<(), InvalidSetting> {
        let weight_fits = self
            .weight
            .is_none_or(|weight| (0.0..=MAX_WEIGHT).contains(&weight));
        require(
            weight_fits,
            "weight",
            &format!("it is from 0 to {MAX_WEIGHT}"),
        )?;
        if let Err(cause) = self.late.validate() {
            return require(false, "late", cause);
        }
        let is_homework = self.scoring == ScoringKind::Homework && self.due.is_some();
        require(
            self.late.is_empty() || is_homework,
            "late",
            "it needs `due`, and `scoring` to be homework",
        )?;
        let Some(due) = self.due else {
            return Ok(());
        };
        let has_points = self.scoring != ScoringKind::Icpc;
        require(
            has_points,
            "due",
            "it needs a `scoring` with points, such as homework",
        )?;
        require(self.start < Some(due), "due", "it is not after the start")?;
        require(
            self.freeze.is_none(),
            "freeze",
            "it cannot be combined with `due`",
        )?;
        require(
            self.window.is_none() || self.late.is_empty(),
            "window",
            "it cannot be combined with `late`",
        )
    }

    /// Derives the start and the duration from `due`, if that is given.
    pub fn apply_deadline(&mut self, now: Timestamp) {
        if let Some(due) = self.due {
            let start = *self
                .start
                .get_or_insert(now.min(due - Span::from_minutes(1)));
            self.duration = (due + self.late.grace()).since(start);
        }
    }

    /// When work stops earning its full score.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.due.or(self.schedule().map(|schedule| schedule.end))
    }

    fn validate_problems(&self) -> Result<(), InvalidSetting> {
        let check = |holds, message: String| require(holds, "problems", &message);
        let count_fits = (1..=MAX_PROBLEMS).contains(&self.problems.len());
        check(
            count_fits,
            format!("a contest has 1 to {MAX_PROBLEMS} problems"),
        )?;
        let mut names = HashSet::new();
        let mut labels = HashSet::new();
        for (entry, label) in self.problems.iter().zip(self.labels()) {
            let name = &entry.problem;
            check(
                names.insert(name.to_lowercase()),
                format!("{name:?} is listed twice"),
            )?;
            let is_new = labels.insert(label.as_str().to_lowercase());
            check(is_new, format!("two problems have the label {label}"))?;
            let is_positive = entry.points.is_none_or(|points| points > Points::ZERO);
            check(
                is_positive,
                format!("the points of {label} are not positive"),
            )?;
        }
        Ok(())
    }

    /// The label of each problem.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        let entries = self.problems.iter().enumerate();
        entries.map(|(position, entry)| entry.label.clone().unwrap_or_else(|| Label::at(position)))
    }

    pub fn scoring_rule(&self) -> Scoring {
        match self.scoring {
            ScoringKind::Icpc => Scoring::Icpc {
                penalty: self.penalty,
            },
            ScoringKind::Ioi => Scoring::Ioi,
            ScoringKind::Best => Scoring::Best,
            ScoringKind::Last => Scoring::Last,
            ScoringKind::Homework => Scoring::Homework(self.late.clone()),
        }
    }

    pub fn test_feedback(&self) -> TestFeedback {
        self.feedback.unwrap_or(match self.scoring {
            ScoringKind::Ioi | ScoringKind::Homework => TestFeedback::Groups,
            _ => TestFeedback::Verdict,
        })
    }

    pub fn hides_problems(&self) -> bool {
        self.hide_problems.unwrap_or(self.class.is_none())
    }

    /// The outputs to an output-only problem are always allowed.
    pub fn allows(&self, language: &LanguageId) -> bool {
        language.is_outputs()
            || match &self.languages {
                Some(allowed) => allowed.contains(language),
                None => *language != LanguageId::executable(),
            }
    }

    /// How long before the end the board freezes, whether by `freeze` or by `feedback`.
    pub fn freeze_duration(&self) -> Option<Span> {
        match self.test_feedback() {
            TestFeedback::None => Some(self.duration),
            _ => self.freeze.filter(|&freeze| freeze > Span::ZERO),
        }
    }

    pub fn schedule(&self) -> Option<Schedule> {
        let start = self.start?;
        let end = start + self.duration;
        Some(Schedule {
            start,
            end,
            freeze: self.freeze_duration().map(|freeze| end - freeze),
            window: self.window,
        })
    }
}
