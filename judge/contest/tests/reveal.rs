//! Whatever was submitted, the ceremony ends at the final board.

use contest::{
    Adjustment, Attempt, AttemptResult, Cutoff, Label, Participant, Scoreboard, ScoreboardProblem,
    Scoring, Span, reveal, scoreboard,
};
use problem::Verdict;

const TEAMS: usize = 12;
const PROBLEMS: usize = 4;

/// The frozen and the final board of a random contest, with guests, equal names and many ties.
fn boards(scoring: &Scoring, seed: u64) -> [Scoreboard; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let team = |id: usize| Participant {
        id: id.to_string(),
        name: format!("Team {}", random.u8(..8)),
        is_ranked: random.u8(..6) > 0,
        start: Span::ZERO,
        end: Span::from_minutes(10),
        adjustment: Adjustment {
            minutes: random.i32(-1..2),
            points: f64::from(random.u8(..2)).into(),
        },
    };
    let teams: Vec<_> = (0..TEAMS).map(team).collect();
    let problem = |position| ScoreboardProblem {
        label: Label::at(position),
        points: None,
    };
    let problems: Vec<_> = (0..PROBLEMS).map(problem).collect();
    let results = [
        Verdict::Accepted,
        Verdict::WrongAnswer,
        Verdict::CompileError,
    ]
    .map(AttemptResult::pass_fail);
    let attempt = |_| Attempt {
        participant: random.usize(..TEAMS),
        problem: random.usize(..PROBLEMS),
        time: Span::from_minutes(random.u64(..10)),
        result: random.choice(&results),
    };
    let attempts: Vec<_> = (0..80).map(attempt).collect();
    [Some(Span::from_minutes(5)), None].map(|freeze| {
        let cutoff = Cutoff {
            freeze,
            ..Cutoff::default()
        };
        scoreboard(scoring, &problems, &teams, &attempts, cutoff)
    })
}

#[test]
fn playing_the_steps_gives_the_final_board() {
    for scoring in [Scoring::Icpc { penalty: 2 }, Scoring::Ioi, Scoring::Last] {
        for seed in 0..100 {
            let [frozen, last] = boards(&scoring, seed);
            assert_ne!(frozen, last);
            let reveal = reveal(&scoring, &frozen, &last);
            let mut shown = reveal.start;
            for step in reveal.steps {
                let from = shown.iter().position(|it| it.0 == step.team).unwrap();
                let (team, mut row, _) = shown.remove(from);
                match step.problem {
                    Some(cell) => row.problems[cell] = last.rows[team].problems[cell].clone(),
                    // Only under `last` can a team fall below one that is done.
                    None => assert!(scoring == Scoring::Last || step.position == team),
                }
                shown.insert(step.position, (team, row, step.standing));
                assert!(shown.is_sorted_by_key(|it| it.2.order), "seed {seed}");
            }
            let rank = |order| {
                let better = |it: &&(_, contest::Row, contest::Standing)| {
                    it.1.rank.is_some() && it.2.order < order
                };
                shown.iter().filter(better).count() as u32 + 1
            };
            let rows = shown.iter().map(|(_, row, standing)| contest::Row {
                rank: row.rank.map(|_| rank(standing.order)),
                solved: standing.solved,
                penalty: standing.penalty,
                score: standing.score,
                ..row.clone()
            });
            assert_eq!(Vec::from_iter(rows), last.rows, "seed {seed}");
        }
    }
}
