//! The rules of contests, with no clock, database or network: each function is given the time.
//!
//! [`Settings`] are what an organiser writes, a [`Schedule`] says when a team may compete, and
//! [`scoreboard`] computes every board: the jury's, the frozen one, and one of an earlier minute.

mod lateness;
mod points;
mod problems;
mod reveal;
mod roster;
mod schedule;
mod scoreboard;
mod scoring;
mod settings;
mod spreadsheet;
mod time;

pub use lateness::{LateTier, Lateness};
pub use points::Points;
pub use problems::{Colour, Label, ProblemEntry};
pub use reveal::{Reveal, RevealStep, Standing, reveal};
pub use roster::{Roster, RosterEntry};
pub use schedule::{Period, Schedule};
pub use scoreboard::{
    Adjustment, Attempt, Cutoff, Participant, Row, Scoreboard, ScoreboardProblem, scoreboard,
};
pub use scoring::{AttemptResult, Cell, Scoring, ScoringKind};
pub use settings::{InvalidSetting, Registration, Settings, TestFeedback};
pub use spreadsheet::Spreadsheet;
pub use time::{Span, Timestamp};
