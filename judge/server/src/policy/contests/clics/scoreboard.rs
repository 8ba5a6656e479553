//! A board in the form of CLICS.

use clics::{Dialect, Id, ProblemScore, RelTime, ScoreboardRow, State, TeamScore};
use contest::{Cell, Points, Row, Timestamp};

use super::ClicsView;
use crate::policy::{Board, VisibleContest};

/// All that CLICS adds to a board.
pub struct BoardHeader {
    dialect: Dialect,
    time: Timestamp,
    contest_time: RelTime,
    state: State,
    /// The ID of each problem that is open, by its label.
    problems: Vec<(contest::Label, Id)>,
    contest: VisibleContest,
}

impl ClicsView<'_> {
    pub fn board_header(&self, contest: &VisibleContest) -> BoardHeader {
        let feed = self.feed;
        let state = feed.contest_state();
        let time = match state.started {
            Some(_) => feed
                .submitted_at
                .map_or(feed.clock, |time| time.max(feed.clock)),
            None => feed.created_at,
        };
        let problems = feed.state.problems.iter();
        let problems = problems
            .filter_map(|it| Some((it.label.clone(), feed.open_problem_id(it.id)?.clone())));
        BoardHeader {
            dialect: self.renderer.dialect,
            time,
            contest_time: feed.contest_time(time),
            state,
            problems: problems.collect(),
            contest: contest.clone(),
        }
    }
}

impl BoardHeader {
    /// Equal boards with equal keys are rendered alike.
    pub fn cache_key(&self) -> String {
        let Self {
            dialect,
            time,
            contest_time,
            state,
            problems,
            ..
        } = self;
        format!("clics {dialect:?} {time} {contest_time} {state:?} {problems:?}")
    }

    /// The minute of a solution, or in a scored contest of the submission that gave the score.
    fn minute(&self, board: &Board, cell: &Cell) -> Option<u64> {
        let Some(score) = cell.score else {
            return cell.minute;
        };
        let state = self.contest.state();
        let submission = state.submission(board.deciding_submission(cell)?)?;
        let period = state.period(state.team(submission.team?)?)?;
        (score > Points::ZERO).then(|| submission.time.since(period.start).minutes())
    }

    /// Every row needs a rank, so a guest has none.
    fn row(&self, board: &Board, row: &Row) -> Option<ScoreboardRow> {
        let problem = |cell: &Cell| {
            let (_, id) = self
                .problems
                .iter()
                .find(|(label, _)| *label == cell.label)?;
            Some(ProblemScore {
                problem_id: id.clone(),
                num_judged: cell.attempts,
                num_pending: cell.pending,
                solved: cell.score.is_none().then_some(cell.solved),
                score: cell.score,
                time: (self.minute(board, cell)).map(|it| self.dialect.minutes(it as i64)),
            })
        };
        let problems: Vec<_> = row.problems.iter().filter_map(problem).collect();
        let is_pass_fail = row.score.is_none();
        let last = problems
            .iter()
            .filter_map(|it| it.time)
            .max_by_key(|it| it.count);
        // The time could not be null before 2026-01.
        let none = (self.dialect == Dialect::Domjudge).then(|| self.dialect.minutes(0));
        let score = TeamScore {
            num_solved: is_pass_fail.then_some(row.solved),
            total_time: is_pass_fail.then(|| self.dialect.minutes(row.penalty)),
            score: row.score,
            time: last.or(none),
        };
        Some(ScoreboardRow {
            rank: row.rank?,
            team_id: Id::new(&row.id),
            score,
            problems,
        })
    }

    /// `board` has to be one of the contest that the header was made for.
    pub fn scoreboard(&self, board: &Board) -> clics::Scoreboard {
        let rows = board.scoreboard.rows.iter();
        clics::Scoreboard {
            time: self.time,
            contest_time: self.contest_time,
            state: self.state.clone(),
            rows: rows.filter_map(|row| self.row(board, row)).collect(),
        }
    }
}
