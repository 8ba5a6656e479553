//! The ceremony that reveals frozen results, from the bottom of the board upwards.

use std::collections::HashMap;

use crate::{Points, Row, Scoreboard, Scoring};

/// A team's totals at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub solved: u32,
    pub penalty: i64,
    pub score: Option<Points>,
    /// Less is better, and teams share a rank while theirs are equal.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RevealStep {
    /// The team's position on the final board.
    pub team: usize,
    /// The problem whose cell takes its final value. `None` says that the team has no more.
    pub problem: Option<usize>,
    /// The team's position and totals after the step.
    pub position: usize,
    pub standing: Standing,
}

#[derive(Clone, Debug)]
pub struct Reveal {
    /// The frozen rows, each with its team's position on the final board.
    pub start: Vec<(usize, Row, Standing)>,
    pub steps: Vec<RevealStep>,
}

/// The steps from `frozen` to `last`, which are boards of the same teams and submissions.
pub fn reveal(scoring: &Scoring, frozen: &Scoreboard, last: &Scoreboard) -> Reveal {
    let frozen: HashMap<_, _> = frozen.rows.iter().map(|row| (&row.id, row)).collect();
    let first = |row: &Row| frozen.get(&row.id).copied().unwrap_or(row).clone();
    let mut rows: Vec<Row> = last.rows.iter().map(first).collect();
    let names: Vec<_> = rows.iter().map(|row| row.name.to_lowercase()).collect();
    let sort_key = |rows: &[Row], team: usize| (rows[team].rank_key(), &names[team], team);
    let mut teams: Vec<usize> = (0..rows.len()).collect();
    teams.sort_by_cached_key(|&team| sort_key(&rows, team));

    // Every state of a row has its key here, so that the keys can be numbered at the end.
    let mut keys = Vec::new();
    let mut standing = |row: &Row| {
        keys.push(row.rank_key());
        Standing {
            solved: row.solved,
            penalty: row.penalty,
            score: row.score,
            order: keys.len() - 1,
        }
    };
    let start = |&team: &usize| (team, rows[team].clone(), standing(&rows[team]));
    let mut start: Vec<_> = teams.iter().map(start).collect();
    let mut steps = Vec::new();
    let mut is_done = vec![false; rows.len()];
    while let Some(mut position) = teams.iter().rposition(|&team| !is_done[team]) {
        let team = teams[position];
        let cells = &last.rows[team].problems;
        let problem = (rows[team].problems.iter().zip(cells)).position(|(old, new)| old != new);
        if let Some(problem) = problem {
            rows[team].replace_cell(scoring, problem, cells[problem].clone());
            teams.remove(position);
            let key = sort_key(&rows, team);
            position = teams.partition_point(|&other| sort_key(&rows, other) < key);
            teams.insert(position, team);
        }
        is_done[team] = problem.is_none();
        steps.push(RevealStep {
            team,
            problem,
            position,
            standing: standing(&rows[team]),
        });
    }

    let mut sorted = keys.clone();
    sorted.sort();
    let standings = start.iter_mut().map(|(_, _, standing)| standing);
    for standing in standings.chain(steps.iter_mut().map(|step| &mut step.standing)) {
        standing.order = sorted.partition_point(|key| *key < keys[standing.order]);
    }
    Reveal { start, steps }
}
