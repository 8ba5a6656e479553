//! What one team's submissions to one problem are worth.

use problem::Verdict;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Label, Lateness, Points, Span};

/// The name of a scoring rule.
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
pub enum ScoringKind {
    /// More problems solved, then less penalty, then the earlier minute of the last solution.
    #[default]
    Icpc,
    /// The sum of each subtask's best score in any submission.
    Ioi,
    /// The best whole submission.
    Best,
    /// The last submission.
    Last,
    /// The best of score × lateness factor, so that a late try never hurts.
    Homework,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scoring {
    /// `penalty` is the minutes that each rejection before a solution costs.
    Icpc {
        penalty: u32,
    },
    Ioi,
    Best,
    Last,
    Homework(Lateness),
}

/// What scoring needs of a submission's result. Sites store its serde form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptResult {
    pub verdict: Verdict,
    /// Whether the verdict is AC with all of the points.
    pub solved: bool,
    pub score: Points,
    pub max_score: Option<Points>,
    /// The parts that add up to `score`, in the problem's order, if it has such parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<Points>,
}

impl AttemptResult {
    /// The result on a problem that gives no points of its own.
    pub fn pass_fail(verdict: Verdict) -> Self {
        let solved = verdict == Verdict::Accepted;
        Self {
            verdict,
            solved,
            score: if solved { Points::PASS } else { Points::ZERO },
            max_score: Some(Points::PASS),
            subtasks: Vec::new(),
        }
    }

    /// The factor that makes the maximum score `points`.
    pub fn scale(&self, points: Option<Points>) -> f64 {
        match points.zip(self.max_score.filter(|&max| max > Points::ZERO)) {
            Some((points, max)) => f64::from(points) / f64::from(max),
            None => 1.0,
        }
    }
}

/// One team's standing on one problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[schema(as = ScoreboardCell)]
pub struct Cell {
    pub label: Label,
    /// The judged submissions that count. Under `icpc`, a CE and those after the first AC do not.
    pub attempts: u32,
    /// The submissions that are unjudged, JE or frozen.
    pub pending: u32,
    pub solved: bool,
    /// The minute in which the problem was solved, from 0.
    pub minute: Option<u64>,
    /// Null under `icpc`.
    pub score: Option<Points>,
    /// Whether no ranked team solved the problem earlier.
    pub first: bool,
    /// The position of the attempt that solved the problem, or else gave the score.
    #[serde(skip)]
    pub deciding_attempt: Option<usize>,
}

/// The time on its team's clock and the position of an attempt, which together order attempts.
pub(crate) type AttemptOrder = (Span, usize);

/// Computes a [`Cell`] from attempts, which have to come in the order of their times.
pub(crate) struct CellBuilder {
    pub cell: Cell,
    pub solved_at: Option<AttemptOrder>,
    /// The earliest pending attempt.
    pub pending_at: Option<AttemptOrder>,
    best_subtasks: Vec<Points>,
}

impl CellBuilder {
    pub fn new(scoring: &Scoring, label: Label) -> Self {
        let cell = Cell {
            label,
            attempts: 0,
            pending: 0,
            solved: false,
            minute: None,
            score: (!matches!(scoring, Scoring::Icpc { .. })).then_some(Points::ZERO),
            first: false,
            deciding_attempt: None,
        };
        Self {
            cell,
            solved_at: None,
            pending_at: None,
            best_subtasks: Vec::new(),
        }
    }

    /// Whether no later attempt can change the cell.
    pub fn is_closed(&self, scoring: &Scoring) -> bool {
        self.cell.solved && matches!(scoring, Scoring::Icpc { .. })
    }

    pub fn add_pending(&mut self, order: AttemptOrder) {
        self.cell.pending += 1;
        self.pending_at.get_or_insert(order);
    }

    /// `points` is what the contest says that the problem is worth, and `remaining` is the time
    /// that the team had left.
    pub fn add(
        &mut self,
        scoring: &Scoring,
        points: Option<Points>,
        (elapsed, position): AttemptOrder,
        remaining: Span,
        result: &AttemptResult,
    ) {
        let mut score = result.score;
        let mut solved = result.solved;
        match scoring {
            Scoring::Icpc { .. } if result.verdict == Verdict::CompileError => return,
            Scoring::Ioi if !result.subtasks.is_empty() => {
                let count = result.subtasks.len().max(self.best_subtasks.len());
                self.best_subtasks.resize(count, Points::ZERO);
                for (best, &new) in self.best_subtasks.iter_mut().zip(&result.subtasks) {
                    *best = new.max(*best);
                }
                score = score.max(self.best_subtasks.iter().copied().sum());
                solved |= (result.max_score).is_some_and(|max| max > Points::ZERO && score >= max);
            }
            Scoring::Homework(late) => score = score.times(late.factor(remaining)),
            _ => {}
        }
        let score = score.times(result.scale(points));
        let cell = &mut self.cell;
        cell.attempts += 1;
        let replaces = *scoring == Scoring::Last;
        if let Some(best) = &mut cell.score
            && (replaces || cell.attempts == 1 || score > *best)
        {
            *best = score;
            cell.deciding_attempt = Some(position);
        }
        if replaces || (solved && !cell.solved) {
            cell.solved = solved;
            cell.minute = solved.then(|| elapsed.minutes());
            self.solved_at = solved.then_some((elapsed, position));
            // A late solution may be worth less than an earlier partial one.
            if cell.score.is_none_or(|best| best == score) {
                cell.deciding_attempt = Some(position);
            }
        }
    }
}
