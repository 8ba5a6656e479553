//! What only the jury sees: balloons, the preview of a rejudge, and what is left to do.

use std::collections::HashMap;

use contest::{Colour, Cutoff, Label, Points, Row};
use engine::Verdict;
use protocol::{SubmissionId, TeamId};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Board, ContestSubmissionView, Jury};
use crate::model::{Timestamp, Unfinished};

/// The balloon for a team's solution of a problem.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Balloon)]
pub struct BalloonView {
    pub submission: SubmissionId,
    pub time: Timestamp,
    pub team: TeamId,
    pub team_name: String,
    pub problem: Label,
    pub colour: Option<Colour>,
    /// Whether it is the problem's first solution.
    pub first: bool,
    /// Whether handing it out would give away a frozen result.
    pub frozen: bool,
    pub delivered: bool,
}

/// A submission whose result a rejudge would change.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct VerdictChange {
    /// With the result that counts now.
    pub submission: ContestSubmissionView,
    #[schema(value_type = String)]
    pub verdict: Verdict,
    pub score: Points,
    /// Whether the new verdict is AC with all of the points.
    pub solved: bool,
}

/// A team whose rank or totals a rejudge would change.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RankChange {
    pub before: Row,
    pub after: Row,
}

/// A rejudge that is neither applied nor dropped.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = RejudgePreview)]
pub struct RejudgeView {
    /// Applying and dropping take this, so that they never hit a later rejudge.
    pub number: u32,
    pub submissions: usize,
    /// How many of them are judged so far.
    pub done: usize,
    /// The problems that applying moves to a newer version.
    pub new_versions: Vec<Label>,
    pub verdicts: Vec<VerdictChange>,
    pub ranks: Vec<RankChange>,
    /// The submissions that ended in JE, and would keep their results.
    pub failed: Vec<SubmissionId>,
}

impl Jury<'_> {
    /// The balloons of the jury's board, those to be delivered first, and then the oldest first.
    pub fn balloons(self, board: &Board) -> Vec<BalloonView> {
        let state = self.state();
        let cells = board.scoreboard.rows.iter().flat_map(|row| &row.problems);
        let balloons = cells.filter(|cell| cell.solved).filter_map(|cell| {
            let submission = state.submission(board.deciding_submission(cell)?)?;
            let team = state
                .team(submission.team?)
                .filter(|team| team.is_listed())?;
            Some(BalloonView {
                submission: submission.id,
                time: submission.time,
                team: team.id,
                team_name: team.name.clone(),
                problem: cell.label.clone(),
                colour: state.problem(submission.problem)?.colour.clone(),
                first: cell.first,
                frozen: state.is_frozen(submission),
                delivered: state
                    .delivered_balloons
                    .contains(&(team.id, submission.problem)),
            })
        });
        let mut balloons: Vec<_> = balloons.collect();
        balloons.sort_by_key(|balloon| (balloon.delivered, balloon.frozen, balloon.time));
        balloons
    }

    pub fn rejudge(self) -> Option<RejudgeView> {
        let state = self.state();
        let rejudge = state.rejudge.as_ref()?;
        let results = rejudge.results.iter();
        let done: Vec<_> = results
            .filter_map(|(&id, result)| Some((id, &result.as_ref()?.attempt)))
            .collect();
        let (failed, judged): (Vec<_>, Vec<_>) = done
            .iter()
            .copied()
            .partition(|(_, new)| new.verdict == Verdict::JudgeError);
        let verdicts = judged.into_iter().filter_map(|(id, new)| {
            let submission = state
                .submission(id)
                .filter(|old| old.attempt() != Some(new))?;
            Some(VerdictChange {
                submission: self.contest.submission_view(submission)?,
                verdict: new.verdict,
                score: new.score,
                solved: new.solved,
            })
        });
        let mut applied = state.clone();
        applied.apply_rejudge();
        let before = state.scoreboard(Cutoff::default(), None).0.rows.into_iter();
        let mut before: HashMap<_, _> = before.map(|row| (row.id.clone(), row)).collect();
        let totals = |row: &Row| (row.rank, row.solved, row.penalty, row.score);
        let after = applied
            .scoreboard(Cutoff::default(), None)
            .0
            .rows
            .into_iter();
        let ranks = after.filter_map(|after| {
            let before = before.remove(&after.id)?;
            (totals(&before) != totals(&after)).then_some(RankChange { before, after })
        });
        let pinned = rejudge
            .pins
            .iter()
            .filter_map(|pin| state.problem(pin.problem));
        Some(RejudgeView {
            number: rejudge.number,
            submissions: rejudge.results.len(),
            done: done.len(),
            new_versions: pinned.map(|problem| problem.label.clone()).collect(),
            verdicts: verdicts.collect(),
            ranks: ranks.collect(),
            failed: failed.into_iter().map(|(id, _)| id).collect(),
        })
    }

    pub fn unfinished(self) -> Unfinished {
        self.state().unfinished()
    }
}
