//! One student's deadline for an assignment, and what work is worth at this moment.

use contest::Span;

use crate::model::{Phase, Timestamp};
use crate::policy::{AssignmentView, VisibleContest};
use crate::web::pages::format::Label;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Upcoming,
    Open,
    /// Work earns this factor.
    Late(f64),
    Closed,
}

/// It holds no current time, so it changes only when its standing does.
#[derive(Clone, Debug)]
pub struct Deadline {
    pub start: Option<Timestamp>,
    /// With the extension.
    pub due: Option<Timestamp>,
    pub extension: Option<Span>,
    /// The end of each lateness tier, and its factor.
    pub tiers: Vec<(Timestamp, f64)>,
    pub standing: Standing,
}

impl Deadline {
    pub fn new(assignment: &AssignmentView, extension: Option<Span>) -> Self {
        let due = (assignment.due).map(|due| due + extension.unwrap_or_default());
        let tiers = assignment.late.0.iter();
        let tiers = Vec::from_iter(tiers.filter_map(|it| Some((due? + it.until, it.factor))));
        let current = tiers.iter().find(|(end, _)| assignment.now < *end);
        let standing = match current {
            _ if assignment.phase == Phase::Upcoming => Standing::Upcoming,
            _ if Some(assignment.now) < due => Standing::Open,
            Some(&(_, factor)) => Standing::Late(factor),
            None => Standing::Closed,
        };
        Self {
            start: assignment.start,
            due,
            extension,
            tiers,
            standing,
        }
    }

    /// The viewer's own, if the contest is an assignment.
    pub fn of(contest: &VisibleContest) -> Option<Self> {
        let extension = contest.team().map(|team| team.extra_time);
        let extension = extension.filter(|&it| it > Span::ZERO);
        (contest.is_assignment()).then(|| Self::new(&contest.as_assignment(), extension))
    }
}

impl Standing {
    /// The CSS class for the colour.
    pub fn tone(self) -> &'static str {
        match self {
            Self::Upcoming => "busy",
            Self::Open => "good",
            Self::Late(_) => "warn",
            Self::Closed => "plain",
        }
    }

    pub fn label(self) -> String {
        match self {
            Self::Upcoming => t!("Not open yet"),
            Self::Open => t!("Open" in "assignment"),
            Self::Late(factor) => t!("Late work earns {percent}").with("percent", percent(&factor)),
            Self::Closed => t!("Closed" in "assignment"),
        }
        .into()
    }
}

/// A lateness factor, such as `80%`.
pub fn percent(factor: &f64) -> String {
    format!("{}%", (100.0 * factor).label())
}
