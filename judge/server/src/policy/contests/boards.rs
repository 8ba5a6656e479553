//! Which board a viewer gets.

use contest::{Colour, Cutoff, Label, Points, Row, Scoreboard, ScoringKind, Span};
use protocol::{ContestId, Digest, SubmissionId, TeamId};
use serde::Serialize;
use utoipa::ToSchema;

use super::VisibleContest;
use crate::model::Phase;

pub const ROWS_PER_PAGE: usize = 100;

/// What a caller asks of a board. Nobody gets more than their role allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoardQuery {
    /// The board as the public had it during the freeze, even for the jury or after the thaw.
    pub frozen: bool,
    /// The board as it stood at this time of the contest.
    pub at: Option<Span>,
}

/// All that a board depends on, so viewers with equal keys can share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoardKey {
    contest: ContestId,
    last_event: u64,
    cutoff: Cutoff,
    virtual_team: Option<TeamId>,
    has_problems: bool,
    /// Set if the board has no row but that of this team, if any.
    only_team: Option<Option<TeamId>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BoardProblem {
    pub label: Label,
    pub colour: Option<Colour>,
    pub points: Option<Points>,
}

#[derive(Debug)]
pub struct Board {
    pub scoring: ScoringKind,
    pub frozen: bool,
    pub problems: Vec<BoardProblem>,
    pub scoreboard: Scoreboard,
    /// A hash of what the board shows, so its changes reveal nothing more.
    pub stamp: String,
    submissions: Vec<SubmissionId>,
}

/// One page of a scoreboard.
#[derive(Serialize, ToSchema)]
#[schema(as = Scoreboard)]
pub struct BoardPage<'a> {
    /// Whether the results of late submissions are withheld.
    pub frozen: bool,
    pub rows: &'a [Row],
    /// The cursor of the following page, to be sent as `next` in the query. Null on the last page.
    pub next: Option<String>,
    /// Sent as `after` in the query, this makes a long poll: the answer comes when the board
    /// changes, or after 20 s.
    pub stamp: &'a str,
}

impl Board {
    /// The page that starts after this many rows.
    pub fn page(&self, offset: usize) -> BoardPage<'_> {
        let rest = self.scoreboard.rows.get(offset..).unwrap_or_default();
        BoardPage {
            frozen: self.frozen,
            rows: &rest[..rest.len().min(ROWS_PER_PAGE)],
            next: (rest.len() > ROWS_PER_PAGE).then(|| (offset + ROWS_PER_PAGE).to_string()),
            stamp: &self.stamp,
        }
    }

    /// How many teams have solved the problem at this position.
    pub fn solved_count(&self, problem: usize) -> usize {
        let rows = self.scoreboard.rows.iter();
        let cells = rows.filter_map(|row| row.problems.get(problem));
        cells.filter(|cell| cell.solved).count()
    }

    /// The submission that solved a cell's problem, or else gave its score.
    pub fn deciding_submission(&self, cell: &contest::Cell) -> Option<SubmissionId> {
        self.submissions.get(cell.deciding_attempt?).copied()
    }
}

impl VisibleContest {
    pub fn board_key(&self, query: BoardQuery) -> BoardKey {
        let state = self.state();
        let now = self.now();
        let virtual_team = self
            .team()
            .filter(|team| team.is_virtual)
            .map(|team| team.id);
        // A virtual team sees the public board as it stood. Whole seconds keep the keys few.
        let replay = (self
            .started_period()
            .filter(|it| virtual_team.is_some() && it.contains(now)))
        .map(|period| Span::from_ms(now.since(period.start).ms().next_multiple_of(1000)));
        let until = query.at.into_iter().chain(replay).min();
        let is_withheld = !self.is_jury() && state.thawed_at.is_none();
        let freeze = state.settings.schedule().and_then(|schedule| {
            let freeze = schedule.freeze?;
            let offset = freeze.since(schedule.start);
            // A submission's time and this moment come from one clock, but not from one reading.
            let is_reached =
                freeze <= now || state.submissions.last().is_some_and(|it| it.time >= freeze);
            let is_shown = schedule.window.is_some() || until.is_none_or(|until| until >= offset);
            ((is_withheld || query.frozen || replay.is_some()) && is_reached && is_shown)
                .then_some(offset)
        });
        BoardKey {
            contest: state.id,
            last_event: state.last_event,
            cutoff: Cutoff {
                until,
                freeze,
                except: None,
            },
            virtual_team,
            has_problems: self.is_jury() || self.phase() > Phase::Upcoming,
            only_team: (!self.shows_other_teams()).then(|| self.team().map(|team| team.id)),
        }
    }

    /// Computes the board of a query. Callers cache it by [`board_key`](Self::board_key).
    pub fn board(&self, query: BoardQuery) -> Board {
        let key = self.board_key(query);
        let state = self.state();
        let includes = |team| key.only_team.is_none_or(|own| own == Some(team));
        let (mut scoreboard, submissions) =
            state.scoreboard_of(key.cutoff, key.virtual_team, includes);
        for row in scoreboard
            .rows
            .iter_mut()
            .filter(|_| key.only_team.is_some())
        {
            row.rank = None;
            row.problems.iter_mut().for_each(|cell| cell.first = false);
        }
        let problems = state
            .problems
            .iter()
            .filter(|_| key.has_problems)
            .map(|it| BoardProblem {
                label: it.label.clone(),
                colour: it.colour.clone(),
                points: it.points,
            });
        let problems: Vec<_> = problems.collect();
        if !key.has_problems {
            scoreboard
                .rows
                .iter_mut()
                .for_each(|row| row.problems.clear());
        }
        let frozen = key.cutoff.freeze.is_some();
        let scoring = state.settings.scoring;
        let shown = serde_json::json!((
            state.id,
            frozen,
            scoring,
            &problems,
            scoreboard.fingerprint()
        ));
        Board {
            scoring,
            frozen,
            problems,
            scoreboard,
            stamp: Digest::of(shown.to_string().as_bytes()).to_string()[..16].to_owned(),
            submissions,
        }
    }
}
