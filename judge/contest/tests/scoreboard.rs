//! Each rule of scoring on a small contest, and properties of random ones.

use contest::{
    Adjustment, Attempt, AttemptResult, Cell, Cutoff, Label, Participant, Points, Row, Scoreboard,
    ScoreboardProblem, Scoring, Span, scoreboard,
};
use problem::Verdict;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ICPC: Scoring = Scoring::Icpc { penalty: 20 };
const RULES: [Scoring; 4] = [ICPC, Scoring::Ioi, Scoring::Best, Scoring::Last];

fn span(text: &str) -> Span {
    text.parse().unwrap()
}

/// A verdict's code, `?` for none, or the points of the subtasks of 40 and 60, as in `40+0`.
fn result(text: &str) -> Option<AttemptResult> {
    if !text.contains('+') {
        return (text != "?").then(|| AttemptResult::pass_fail(text.parse().unwrap()));
    }
    let points = |part: &str| Points::from(part.parse::<f64>().unwrap());
    let subtasks: Vec<_> = text.split('+').map(points).collect();
    let score = subtasks.iter().copied().sum();
    Some(AttemptResult {
        solved: score == Points::PASS,
        score,
        subtasks,
        ..AttemptResult::pass_fail(Verdict::Accepted)
    })
}

/// The teams `a` to `d` have five hours for the problems A and B.
#[derive(Clone, Debug)]
struct Contest {
    teams: Vec<Participant>,
    problems: Vec<ScoreboardProblem>,
    attempts: Vec<(usize, usize, Span, Option<AttemptResult>)>,
}

impl Contest {
    /// Takes attempts such as `a A 10m WA, b B 1h AC`.
    fn new(attempts: &str) -> Self {
        let team = |name: &str| Participant {
            id: name.into(),
            name: name.into(),
            is_ranked: true,
            start: Span::ZERO,
            end: span("5h"),
            adjustment: Adjustment::default(),
        };
        let problem = |position| ScoreboardProblem {
            label: Label::at(position),
            points: None,
        };
        let attempt = |text: &str| {
            let words: Vec<_> = text.split_whitespace().collect();
            let team = "abcd".find(words[0]).unwrap();
            let problem = "AB".find(words[1]).unwrap();
            (team, problem, span(words[2]), result(words[3]))
        };
        Self {
            teams: ["a", "b", "c", "d"].map(team).into(),
            problems: [0, 1].map(problem).into(),
            attempts: attempts.split_terminator(',').map(attempt).collect(),
        }
    }

    fn board_at(&self, scoring: &Scoring, cutoff: Cutoff) -> Scoreboard {
        let attempts = self.attempts.iter();
        let attempts = attempts.map(|(participant, problem, time, result)| Attempt {
            participant: *participant,
            problem: *problem,
            time: *time,
            result: result.as_ref(),
        });
        let attempts: Vec<_> = attempts.collect();
        scoreboard(scoring, &self.problems, &self.teams, &attempts, cutoff)
    }

    fn board(&self, scoring: &Scoring) -> Scoreboard {
        self.board_at(scoring, Cutoff::default())
    }
}

fn frozen(except: Option<usize>) -> Cutoff {
    Cutoff {
        until: None,
        freeze: Some(span("4h")),
        except,
    }
}

fn row<'a>(board: &'a Scoreboard, team: &str) -> &'a Row {
    board.rows.iter().find(|row| row.id == team).unwrap()
}

/// The attempts, the pending ones and the minute of a team's problem A.
fn counts(board: &Scoreboard, team: &str) -> (u32, u32, Option<u64>) {
    let cell = &row(board, team).problems[0];
    (cell.attempts, cell.pending, cell.minute)
}

fn score(board: &Scoreboard, team: &str) -> f64 {
    row(board, team).score.unwrap().into()
}

fn ranks(board: &Scoreboard) -> String {
    let rank = |row: &Row| row.rank.map_or("-".into(), |rank| rank.to_string());
    let rows = board.rows.iter().map(|row| rank(row) + &row.id);
    rows.collect::<Vec<_>>().join(" ")
}

/// The teams that are marked as the first to solve A.
fn firsts(board: &Scoreboard) -> String {
    let rows = board.rows.iter().filter(|row| row.problems[0].first);
    rows.map(|row| row.id.as_str()).collect()
}

#[test]
fn a_solution_costs_its_minute_and_each_earlier_rejection_but_a_ce() {
    let contest = Contest::new(
        "a A 1m WA, a A 2m CE, a A 3m TLE, a A 10m59.999s AC, a A 11m WA, a A 12m AC, a A 13m ?,
         a B 5m WA",
    );
    let board = contest.board(&ICPC);
    assert_eq!(counts(&board, "a"), (3, 0, Some(10)));
    assert_eq!((board.rows[0].solved, board.rows[0].penalty), (1, 50));
    let board = contest.board(&Scoring::Icpc { penalty: 7 });
    assert_eq!(board.rows[0].penalty, 24);
}

#[test]
fn attempts_count_by_time_and_then_by_position() {
    let board = Contest::new("a A 9m AC, a A 8m WA, b A 9m AC, b A 9m WA").board(&ICPC);
    assert_eq!(counts(&board, "a"), (2, 0, Some(9)));
    assert_eq!(counts(&board, "b"), (1, 0, Some(9)));
    assert_eq!(firsts(&board), "a");
}

#[test]
fn an_ac_at_the_end_is_too_late() {
    let board = Contest::new("a A 5h AC, b A 4h59m59.999s AC, c A 6h ?").board(&ICPC);
    assert_eq!(counts(&board, "a"), (0, 0, None));
    assert_eq!(counts(&board, "b"), (1, 0, Some(299)));
    assert_eq!(counts(&board, "c"), (0, 0, None));
}

#[test]
fn a_judge_error_is_pending_under_every_rule() {
    for scoring in &RULES {
        let board = Contest::new("a A 1m JE, b A 2m AC, b A 3m JE").board(scoring);
        assert_eq!(counts(&board, "a"), (0, 1, None));
        assert_eq!(row(&board, "b").solved, 1);
        assert_eq!(firsts(&board), "");
    }
}

#[test]
fn every_frozen_attempt_is_pending_but_ones_own() {
    let contest = Contest::new(
        "a A 3h59m59.999s WA, a A 4h CE, a A 4h1m AC, a A 4h2m WA, b A 4h3m AC,
         c A 1h AC, c A 4h4m WA",
    );
    let public = contest.board_at(&ICPC, frozen(None));
    assert_eq!(counts(&public, "a"), (1, 3, None));
    assert_eq!(counts(&public, "c"), (1, 0, Some(60)));
    let own = contest.board_at(&ICPC, frozen(Some(0)));
    assert_eq!(counts(&own, "a"), (2, 0, Some(241)));
    assert_eq!(counts(&own, "b"), (0, 1, None));
}

#[test]
fn ties_go_by_the_minute_of_the_last_ac_and_then_share_a_rank() {
    let mut contest = Contest::new(
        "a A 10m AC, a B 50m AC, b A 20m AC, b B 40m59s AC, c A 20m AC, c B 40m AC,
         d A 30m AC, d B 30m AC",
    );
    assert_eq!(ranks(&contest.board(&ICPC)), "1d 2b 2c 4a");
    contest.teams[1].name = "Z".into();
    assert_eq!(ranks(&contest.board(&ICPC)), "1d 2c 2b 4a");
    assert_eq!(ranks(&contest.board(&Scoring::Ioi)), "1a 1c 1d 1b");
    let contest = Contest::new("a A 2m AC, b A 1m AC, c A 4h AC, c B 4h AC, d A 1m WA");
    assert_eq!(ranks(&contest.board(&ICPC)), "1c 2b 3a 4d");
}

#[test]
fn the_first_solve_goes_by_exact_time_and_waits_for_earlier_attempts() {
    for (attempts, first) in [
        ("a A 10m2s AC, b A 10m1s AC", "b"),
        ("a A 9m ?, b A 10m AC", ""),
        ("b A 9m ?, b A 10m AC", ""),
        ("a A 9m WA, b A 10m AC, c A 11m ?, d B 1m ?", "b"),
    ] {
        assert_eq!(firsts(&Contest::new(attempts).board(&ICPC)), first);
    }
    let contest = Contest::new("a A 4h1m WA, b A 4h2m AC");
    assert_eq!(firsts(&contest.board_at(&ICPC, frozen(Some(1)))), "");
}

#[test]
fn a_guest_is_listed_without_a_rank_or_a_first_solve() {
    let mut contest = Contest::new("a A 1m ?, a A 2m AC, b A 3m AC, c A 4m AC");
    contest.teams[0].is_ranked = false;
    let board = contest.board(&ICPC);
    assert_eq!(ranks(&board), "-a 1b 2c 3d");
    assert_eq!(firsts(&board), "b");
}

#[test]
fn each_team_has_its_own_clock() {
    let mut contest = Contest::new("a A 30m AC, b A 1h WA, b A 2h10m AC, b B 3h AC, c A 5h5m AC");
    (contest.teams[1].start, contest.teams[1].end) = (span("2h"), span("3h"));
    contest.teams[2].end = span("5h10m");
    let board = contest.board(&ICPC);
    assert_eq!(counts(&board, "b"), (1, 0, Some(10)));
    assert_eq!(row(&board, "b").solved, 1);
    assert_eq!(counts(&board, "c"), (1, 0, Some(305)));
    assert_eq!(firsts(&board), "b");
    let until = Some(span("10m"));
    let cutoff = Cutoff {
        until,
        ..Cutoff::default()
    };
    assert_eq!(ranks(&contest.board_at(&ICPC, cutoff)), "1b 2a 2c 2d");
}

#[test]
fn adjustments_change_the_total_of_their_rule() {
    let mut contest = Contest::new("a A 10m AC, b A 20m AC");
    contest.teams[1].adjustment = Adjustment {
        minutes: -15,
        points: (-0.5).into(),
    };
    let board = contest.board(&ICPC);
    assert_eq!(ranks(&board), "1b 2a 3c 3d");
    assert_eq!((board.rows[0].penalty, board.rows[0].score), (5, None));
    let board = contest.board(&Scoring::Best);
    assert_eq!((row(&board, "b").penalty, score(&board, "b")), (0, 99.5));
}

#[test]
fn ioi_adds_up_subtasks_while_best_and_last_take_one_submission() {
    let contest = Contest::new(
        "a A 1m 40+0, a A 2m 0+60, a A 3m 10+5, b A 4m 40+60, b A 5m CE, c A 6m 40+60",
    );
    for (scoring, scores, solved, first) in [
        (Scoring::Ioi, [100.0, 100.0], 1, "a"),
        (Scoring::Best, [60.0, 100.0], 0, "b"),
        (Scoring::Last, [15.0, 0.0], 0, "c"),
    ] {
        let board = contest.board(&scoring);
        assert_eq!(["a", "b"].map(|team| score(&board, team)), scores);
        assert_eq!(row(&board, "a").solved, solved);
        assert_eq!(firsts(&board), first, "{scoring:?}");
    }
    assert_eq!(counts(&contest.board(&ICPC), "a"), (3, 0, None));
}

#[test]
fn points_scale_a_problem_and_equal_sums_tie() {
    let mut contest = Contest::new("a A 1m 40+0, a A 2m 0+30, a B 3m AC");
    contest.problems[0].points = Some(500.0.into());
    assert_eq!(score(&contest.board(&Scoring::Ioi), "a"), 450.0);
    assert_eq!(score(&contest.board(&Scoring::Best), "a"), 300.0);
    let contest = Contest::new("a A 1m 0.1+0, a B 1m 0.2+0, b A 1m 0.3+0");
    assert_eq!(ranks(&contest.board(&Scoring::Ioi)), "1a 1b 3c 3d");
}

fn any_result() -> impl Strategy<Value = Option<AttemptResult>> {
    let texts = &["?", "AC", "WA", "CE", "JE", "40+0", "0+60", "40+60"][..];
    proptest::sample::select(texts).prop_map(result)
}

/// A contest, and other results for its attempts.
fn any_contest() -> impl Strategy<Value = (Contest, Vec<Option<AttemptResult>>)> {
    let time = (20..32u64).prop_map(|tens| Span::from_minutes(tens * 10));
    let attempts = vec(
        ((0..4usize, 0..2usize, time, any_result()), any_result()),
        0..24,
    );
    (attempts, vec((any::<bool>(), 0..3u64), 4)).prop_map(|(attempts, teams)| {
        let mut contest = Contest::new("");
        for (team, (is_ranked, hours)) in contest.teams.iter_mut().zip(teams) {
            team.is_ranked = is_ranked;
            team.start = Span::from_minutes(hours * 60);
        }
        let others;
        (contest.attempts, others) = attempts.into_iter().unzip();
        (contest, others)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn the_frozen_board_does_not_depend_on_frozen_results(
        (contest, others) in any_contest(),
        viewer in proptest::option::of(0..4usize),
    ) {
        let mut twin = contest.clone();
        for ((team, _, time, result), other) in twin.attempts.iter_mut().zip(others) {
            if *time >= span("4h") && viewer != Some(*team) {
                *result = other;
            }
        }
        for scoring in &RULES {
            let cutoff = frozen(viewer);
            prop_assert_eq!(contest.board_at(scoring, cutoff), twin.board_at(scoring, cutoff));
        }
    }

    #[test]
    fn a_problem_has_at_most_one_first_solve_and_one_if_none_is_pending((contest, _) in any_contest()) {
        for scoring in &RULES {
            let board = contest.board(scoring);
            let ranked = board.rows.iter().filter(|row| row.rank.is_some());
            let cells: Vec<&Cell> = ranked.map(|row| &row.problems[0]).collect();
            let is_solved = cells.iter().any(|cell| cell.solved);
            prop_assert!(firsts(&board).len() <= is_solved.into());
            if cells.iter().all(|cell| cell.pending == 0) {
                prop_assert_eq!(firsts(&board).len(), usize::from(is_solved));
            }
        }
    }
}
