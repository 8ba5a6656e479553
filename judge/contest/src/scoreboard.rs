//! The scoreboard, as a pure function of the submissions.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use problem::Verdict;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::scoring::{AttemptOrder, CellBuilder};
use crate::{AttemptResult, Cell, Label, Points, Scoring, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct ScoreboardProblem {
    pub label: Label,
    /// What the maximum score is worth, instead of the problem's own points.
    pub points: Option<Points>,
}

/// What a jury adds to a team's totals. Either may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Adjustment {
    /// Minutes of penalty, under `icpc`.
    pub minutes: i32,
    /// Points, under the other rules.
    pub points: Points,
}

/// A team. An individual is a team of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Participant {
    pub id: String,
    pub name: String,
    /// A guest is listed, but has no rank and is never the first to solve.
    pub is_ranked: bool,
    /// When the team's own clock starts and ends, measured from the contest's start.
    pub start: Span,
    pub end: Span,
    pub adjustment: Adjustment,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt<'a> {
    /// Positions in the lists of participants and of problems.
    pub participant: usize,
    pub problem: usize,
    /// When the submission arrived, measured from the contest's start.
    pub time: Span,
    pub result: Option<&'a AttemptResult>,
}

/// Which attempts a board leaves out, and which it shows as pending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cutoff {
    /// Attempts after this time on their team's own clock are left out.
    pub until: Option<Span>,
    /// Attempts at or after this time of the contest are pending.
    pub freeze: Option<Span>,
    /// The participant whose attempts are never frozen.
    pub except: Option<usize>,
}

/// One team's line of a scoreboard.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[schema(as = ScoreboardRow)]
pub struct Row {
    /// Teams that tie share a rank. Null for a guest.
    pub rank: Option<u32>,
    /// The team's ID.
    pub id: String,
    pub name: String,
    pub solved: u32,
    /// Minutes under `icpc`, and otherwise 0.
    pub penalty: i64,
    /// Null under `icpc`.
    pub score: Option<Points>,
    pub problems: Vec<Cell>,
}

impl Row {
    /// The minute of the last solution.
    pub fn last_minute(&self) -> Option<u64> {
        self.problems.iter().filter_map(|cell| cell.minute).max()
    }

    /// Whether the team has solved a problem or earned points.
    pub fn has_scored(&self) -> bool {
        self.solved > 0 || self.score.is_some_and(|score| score > Points::ZERO)
    }

    /// Replaces a cell, and corrects the totals but not the rank.
    pub(crate) fn replace_cell(&mut self, scoring: &Scoring, problem: usize, cell: Cell) {
        let old = std::mem::replace(&mut self.problems[problem], cell);
        let new = &self.problems[problem];
        let points = |cell: &Cell| cell.score.unwrap_or(Points::ZERO);
        self.solved = self.solved + u32::from(new.solved) - u32::from(old.solved);
        self.penalty = (self.penalty).saturating_add(cost(scoring, new) - cost(scoring, &old));
        self.score = (self.score).map(|score| score + points(new) + points(&old).times(-1.0));
    }

    /// Less is better, and equal keys share a rank.
    pub(crate) fn rank_key(&self) -> (Reverse<Option<Points>>, Reverse<u32>, i64, Option<u64>) {
        match self.score {
            Some(_) => (Reverse(self.score), Reverse(0), 0, None),
            None => (
                Reverse(None),
                Reverse(self.solved),
                self.penalty,
                self.last_minute(),
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scoreboard {
    /// The best first. Teams that tie go by name.
    pub rows: Vec<Row>,
}

impl Scoreboard {
    /// A hash that is equal for equal boards, within one release.
    pub fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self)
    }
}

/// Computes a board. Attempts with equal times count in the order that they are given in.
pub fn scoreboard(
    scoring: &Scoring,
    problems: &[ScoreboardProblem],
    participants: &[Participant],
    attempts: &[Attempt],
    cutoff: Cutoff,
) -> Scoreboard {
    let new_cell = |problem: &ScoreboardProblem| CellBuilder::new(scoring, problem.label.clone());
    let new_row = |_| problems.iter().map(new_cell).collect();
    let mut cells: Vec<Vec<CellBuilder>> = participants.iter().map(new_row).collect();
    for order in counted(participants, attempts, cutoff) {
        let (_, position) = order;
        let attempt = &attempts[position];
        let Some(builder) = cells[attempt.participant].get_mut(attempt.problem) else {
            continue;
        };
        if builder.is_closed(scoring) {
            continue;
        }
        let is_frozen = cutoff.freeze.is_some_and(|freeze| attempt.time >= freeze)
            && cutoff.except != Some(attempt.participant);
        let result = (attempt.result).filter(|it| !is_frozen && it.verdict != Verdict::JudgeError);
        match result {
            None => builder.add_pending(order),
            Some(result) => {
                let remaining = participants[attempt.participant].end - attempt.time;
                builder.add(
                    scoring,
                    problems[attempt.problem].points,
                    order,
                    remaining,
                    result,
                );
            }
        }
    }
    for problem in 0..problems.len() {
        let ranked = (participants.iter().zip(&mut cells)).filter(|(team, _)| team.is_ranked);
        mark_first(ranked.map(|(_, cells)| &mut cells[problem]));
    }
    let rows = participants.iter().zip(cells);
    rank(
        rows.map(|(participant, cells)| row(scoring, participant, cells))
            .collect(),
    )
}

/// Marks the earliest solution of a problem, unless a pending attempt is earlier still.
fn mark_first<'a>(cells: impl Iterator<Item = &'a mut CellBuilder>) {
    let earliest = |builder: &CellBuilder| {
        builder
            .solved_at
            .into_iter()
            .chain(builder.pending_at)
            .min()
    };
    let candidates = cells.filter_map(|builder| Some((earliest(builder)?, builder)));
    if let Some((order, builder)) = candidates.min_by_key(|(order, _)| *order) {
        builder.cell.first = builder.solved_at == Some(order);
    }
}

/// The attempts that count, in the order of the time on their teams' clocks.
fn counted(
    participants: &[Participant],
    attempts: &[Attempt],
    cutoff: Cutoff,
) -> Vec<AttemptOrder> {
    let elapsed = |(position, attempt): (usize, &Attempt)| {
        let Participant { start, end, .. } = *participants.get(attempt.participant)?;
        let elapsed = attempt.time - start;
        let counts = (start..end).contains(&attempt.time)
            && cutoff.until.is_none_or(|until| elapsed <= until);
        counts.then_some((elapsed, position))
    };
    let mut counted: Vec<_> = attempts.iter().enumerate().filter_map(elapsed).collect();
    counted.sort();
    counted
}

/// The minutes of penalty that a cell adds to its row.
fn cost(scoring: &Scoring, cell: &Cell) -> i64 {
    match (scoring, cell.minute) {
        (&Scoring::Icpc { penalty }, Some(minute)) => {
            minute as i64 + i64::from(penalty) * i64::from(cell.attempts - 1)
        }
        _ => 0,
    }
}

/// A ranked participant's row gets a rank, which [`rank`] then corrects.
fn row(scoring: &Scoring, participant: &Participant, cells: Vec<CellBuilder>) -> Row {
    let problems: Vec<_> = cells.into_iter().map(|builder| builder.cell).collect();
    let Adjustment { minutes, points } = participant.adjustment;
    let (penalty, score) = match *scoring {
        Scoring::Icpc { .. } => {
            let costs = problems.iter().map(|cell| cost(scoring, cell));
            let total = costs.fold(0, i64::saturating_add);
            (total.saturating_add(minutes.into()), None)
        }
        _ => {
            let scores = problems.iter().filter_map(|cell| cell.score);
            (0, Some(scores.sum::<Points>() + points))
        }
    };
    Row {
        rank: participant.is_ranked.then_some(0),
        id: participant.id.clone(),
        name: participant.name.clone(),
        solved: problems.iter().filter(|cell| cell.solved).count() as u32,
        penalty,
        score,
        problems,
    }
}

fn rank(mut rows: Vec<Row>) -> Scoreboard {
    rows.sort_by_cached_key(|row| (row.rank_key(), row.name.to_lowercase()));
    let mut previous = None;
    for (place, row) in (1..).zip(rows.iter_mut().filter(|row| row.rank.is_some())) {
        let key = row.rank_key();
        let rank = match previous {
            Some((tied, rank)) if tied == key => rank,
            _ => place,
        };
        row.rank = Some(rank);
        previous = Some((key, rank));
    }
    Scoreboard { rows }
}
