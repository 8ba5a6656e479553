//! The views of a contest, its problems and its teams.

use contest::{
    Adjustment, Colour, Label, Points, Registration, ScoringKind, Settings, Span, TestFeedback,
};
use problem::LanguageId;
use protocol::{ContestId, Slug, TeamId, UserName};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Jury, Organiser, VisibleContest};
use crate::model::{ContestProblem, ContestRecord, Phase, ProblemRecord, Team, Timestamp, Title};
use crate::policy::access::{Restricted, Sealed};

/// A contest in a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ContestSummary {
    #[serde(skip)]
    pub key: ContestId,
    pub id: Slug,
    pub title: String,
    /// A list says `ended` for a finalized contest too.
    pub phase: Phase,
    /// Null until it is set.
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub duration: Span,
    pub scoring: ScoringKind,
    pub registration: Registration,
    #[serde(skip)]
    _sealed: Sealed,
}

impl ContestSummary {
    pub fn new(Restricted(record): Restricted<ContestRecord>) -> Self {
        let phase = if record.published {
            Phase::Published
        } else {
            Phase::of(record.settings.schedule(), record.now)
        };
        Self::of(record.id, &record.slug, &record.settings, phase)
    }

    fn of(key: ContestId, id: &Slug, settings: &Settings, phase: Phase) -> Self {
        Self {
            key,
            id: id.clone(),
            title: settings.title.clone(),
            phase,
            start: settings.start,
            end: settings.schedule().map(|schedule| schedule.end),
            duration: settings.duration,
            scoring: settings.scoring,
            registration: settings.registration,
            _sealed: Sealed,
        }
    }
}

/// A problem of a contest.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ContestProblemView {
    pub label: Label,
    /// The problem's name on the site.
    pub problem: Slug,
    #[schema(value_type = String)]
    pub title: Title,
    pub colour: Option<Colour>,
    /// What the problem is worth, if the contest says.
    pub points: Option<Points>,
    /// Whether the caller's team has submitted to it in time.
    pub tried: bool,
    /// Whether the caller's team knows that it has solved it.
    pub solved: bool,
}

/// How far the viewer's team has come with a problem.
#[derive(Clone, Debug)]
pub struct ProblemProgress {
    pub label: Label,
    pub tried: bool,
    pub solved: bool,
}

/// A team, as its members and the jury see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TeamView {
    pub id: TeamId,
    pub name: String,
    pub members: Vec<UserName>,
    /// The code with which others join the team, if they can.
    pub invite: Option<String>,
    /// Whether the team has no rank.
    pub guest: bool,
    pub r#virtual: bool,
    pub disqualified: bool,
    /// The team's own period, once it is known.
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub extra_time: Span,
    pub adjustment: Adjustment,
}

/// A contest, as far as the caller may see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ContestView {
    #[serde(flatten)]
    pub summary: ContestSummary,
    /// How long before the end the board freezes.
    pub freeze: Option<Span>,
    /// Whether the public board is frozen now.
    pub frozen: bool,
    pub window: Option<Span>,
    pub penalty: u32,
    pub feedback: TestFeedback,
    pub own_input: bool,
    /// The class that this is an assignment of.
    pub class: Option<String>,
    /// The deadline, without any extension, if the contest has one apart from its end.
    pub due: Option<Timestamp>,
    pub late: contest::Lateness,
    pub open_tests: bool,
    /// The most members of a team that registers itself.
    pub team_size: u32,
    /// Null stands for all but `executable`.
    #[schema(value_type = Option<Vec<String>>)]
    pub languages: Option<Vec<LanguageId>>,
    /// Empty until the caller may see them.
    pub problems: Vec<ContestProblemView>,
    /// The caller's team.
    pub team: Option<TeamView>,
    /// Whether the caller is in the jury, as every organiser is.
    pub jury: bool,
    pub organiser: bool,
}

impl VisibleContest {
    fn team_view(&self, team: &Team) -> TeamView {
        let period = self.state().period(team);
        TeamView {
            id: team.id,
            name: team.name.clone(),
            members: team.members.iter().map(|it| it.name.clone()).collect(),
            invite: team.invite.clone(),
            guest: team.is_guest,
            r#virtual: team.is_virtual,
            disqualified: team.is_disqualified,
            start: period.map(|period| period.start),
            end: period.map(|period| period.end),
            extra_time: team.extra_time,
            adjustment: team.adjustment,
        }
    }

    pub fn own_team(&self) -> Option<TeamView> {
        self.team().map(|team| self.team_view(team))
    }

    pub fn summary(&self) -> ContestSummary {
        ContestSummary::of(self.id(), self.slug(), &self.state().settings, self.phase())
    }

    /// An entry for each problem, once the viewer may see them.
    pub fn progress(&self) -> Vec<ProblemProgress> {
        let state = self.state();
        let team = self.team().map(|team| team.id);
        let submissions = state
            .submissions
            .iter()
            .filter(|it| team.is_some() && it.team == team);
        let own: Vec<_> = submissions
            .filter(|it| !it.is_ignored && !state.is_too_late(it))
            .collect();
        let progress = |problem: &ContestProblem| {
            let own = || own.iter().filter(|it| it.problem == problem.id);
            ProblemProgress {
                label: problem.label.clone(),
                tried: own().next().is_some(),
                solved: own().any(|it| self.result(it).is_some_and(|result| result.attempt.solved)),
            }
        };
        let problems = state.problems.iter().filter(|_| self.shows_problems());
        problems.map(progress).collect()
    }

    /// `records` are those of the contest's problems.
    pub fn view(&self, records: &[Restricted<ProblemRecord>]) -> ContestView {
        let state = self.state();
        let problem = |(problem, progress): (&ContestProblem, ProblemProgress)| {
            let Restricted(record) = records.iter().find(|record| record.0.id == problem.id)?;
            Some(ContestProblemView {
                label: progress.label,
                problem: record.slug.clone(),
                title: record.title.clone(),
                colour: problem.colour.clone(),
                points: problem.points,
                tried: progress.tried,
                solved: progress.solved,
            })
        };
        let problems = state.problems.iter().zip(self.progress());
        let settings = &state.settings;
        ContestView {
            summary: self.summary(),
            freeze: settings.freeze_duration(),
            frozen: self.is_frozen(),
            window: settings.window,
            penalty: settings.penalty,
            feedback: settings.test_feedback(),
            own_input: settings.own_input,
            class: settings.class.clone(),
            due: settings.due,
            late: settings.late.clone(),
            open_tests: settings.open_tests,
            team_size: settings.team_size.get(),
            languages: settings.languages.clone(),
            problems: problems.filter_map(problem).collect(),
            team: self.own_team(),
            jury: self.is_jury(),
            organiser: self.is_organiser(),
        }
    }
}

impl Jury<'_> {
    pub fn teams(self) -> Vec<TeamView> {
        let teams = self.state().teams.iter().filter(|team| !team.is_removed);
        teams.map(|team| self.contest.team_view(team)).collect()
    }
}

impl Organiser<'_> {
    /// The settings, with the problems by the names that they have now.
    pub fn settings(self, records: &[Restricted<ProblemRecord>]) -> Settings {
        let state = self.jury().state();
        let mut settings = state.settings.clone();
        for (entry, problem) in settings.problems.iter_mut().zip(&state.problems) {
            if let Some(Restricted(record)) = records.iter().find(|it| it.0.id == problem.id) {
                entry.problem = record.slug.to_string();
            }
        }
        settings
    }
}
