//! From the engine's judgements to the inputs of the scoreboard.

use contest::{
    Attempt, AttemptResult, Cutoff, Participant, Points, Scoreboard, ScoreboardProblem, Span,
    scoreboard,
};
use engine::{Judgement, Verdict};
use protocol::{JudgingInfo, SubmissionId, Subtask, TeamId};

use super::state::position;
use super::{Contest, Team};

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(1.0)
}

/// The groups whose points add up to the problem's: the innermost ones, or else the outermost.
fn subtasks(judging: &JudgingInfo) -> Vec<&Subtask> {
    let groups = &judging.groups;
    let contains = |outer: &Subtask, inner: &Subtask| {
        (inner.name.strip_prefix(&outer.name)).is_some_and(|rest| rest.starts_with('/'))
    };
    let innermost = groups
        .iter()
        .filter(|a| !groups.iter().any(|b| contains(a, b)));
    let outermost = groups
        .iter()
        .filter(|a| !groups.iter().any(|b| contains(b, a)));
    let add_up = |parts: &Vec<&Subtask>| {
        let sum = parts.iter().map(|part| part.points).sum();
        judging.max_score.is_some_and(|max| is_close(max, sum))
    };
    let candidates = [innermost.collect(), outermost.collect()];
    candidates.into_iter().find(add_up).unwrap_or_default()
}

/// Whether a program failed before the secret tests had a say.
pub fn failed_in_public(judgement: &Judgement) -> bool {
    match judgement.deciding_test() {
        Some(test) => test.name.is_sample(),
        None => judgement.verdict == Verdict::CompileError,
    }
}

pub fn attempt_result(judgement: &Judgement, judging: &JudgingInfo) -> AttemptResult {
    if !judging.scored {
        return AttemptResult::pass_fail(judgement.verdict);
    }
    let score = judgement.score.unwrap_or(0.0);
    let earned = |subtask: &Subtask| {
        let group = judgement
            .groups
            .iter()
            .find(|group| group.name == subtask.name);
        group.map_or(0.0, |group| group.score)
    };
    let mut parts: Vec<f64> = subtasks(judging).into_iter().map(earned).collect();
    if !is_close(score, parts.iter().sum()) {
        parts.clear();
    }
    // Running totals are rounded, so that thirds still add up to the whole.
    let mut total = 0.0;
    let rounded = |part: f64| {
        let before = Points::from(total);
        total += part;
        Points::from(total) + before.times(-1.0)
    };
    AttemptResult {
        verdict: judgement.verdict,
        solved: judgement.is_perfect(),
        score: score.into(),
        max_score: judging.max_score.map(Points::from),
        subtasks: parts.into_iter().map(rounded).collect(),
    }
}

impl Contest {
    fn participant(&self, team: &Team) -> Participant {
        let times = self.settings.start.zip(self.period(team));
        let (start, end) = times.map_or((Span::ZERO, Span::ZERO), |(start, period)| {
            (period.start.since(start), period.end.since(start))
        });
        Participant {
            id: team.id.to_string(),
            name: team.name.clone(),
            is_ranked: !team.is_guest,
            start,
            end,
            adjustment: team.adjustment,
        }
    }

    /// The board of the real teams and of one virtual team, which is never frozen, and the
    /// submission behind each position that a cell names.
    pub fn scoreboard(
        &self,
        cutoff: Cutoff,
        virtual_team: Option<TeamId>,
    ) -> (Scoreboard, Vec<SubmissionId>) {
        self.scoreboard_of(cutoff, virtual_team, |_| true)
    }

    /// The same with only some of the teams.
    pub fn scoreboard_of(
        &self,
        mut cutoff: Cutoff,
        virtual_team: Option<TeamId>,
        includes: impl Fn(TeamId) -> bool,
    ) -> (Scoreboard, Vec<SubmissionId>) {
        let mut participants = Vec::new();
        let mut positions = vec![None; self.teams.len()];
        for (team, position) in self.teams.iter().zip(&mut positions) {
            let is_viewer = Some(team.id) == virtual_team;
            if (team.is_listed() || is_viewer) && includes(team.id) {
                *position = Some(participants.len());
                cutoff.except = cutoff.except.or(position.filter(|_| is_viewer));
                participants.push(self.participant(team));
            }
        }
        let mut attempts = Vec::new();
        let mut ids = Vec::new();
        for submission in self.submissions.iter().filter(|it| !it.is_ignored) {
            if let Some(start) = self.settings.start
                && let Some(team) = submission.team
                && let Some(&Some(participant)) = positions.get(position(team.0))
                && let Some(problem) = self.problem_position(submission.problem)
            {
                ids.push(submission.id);
                attempts.push(Attempt {
                    participant,
                    problem,
                    time: submission.time.since(start),
                    result: submission.attempt(),
                });
            }
        }
        let problems = self.problems.iter().map(|problem| ScoreboardProblem {
            label: problem.label.clone(),
            points: problem.points,
        });
        let problems: Vec<_> = problems.collect();
        let scoring = self.settings.scoring_rule();
        (
            scoreboard(&scoring, &problems, &participants, &attempts, cutoff),
            ids,
        )
    }

    fn problem_position(&self, id: protocol::ProblemId) -> Option<usize> {
        self.problems.iter().position(|problem| problem.id == id)
    }
}

#[cfg(test)]
mod tests {
    use engine::GroupResult;

    use super::*;

    fn parts(groups: &[(&str, f64, f64)], score: f64) -> Vec<f64> {
        let subtasks = groups
            .iter()
            .map(|(name, points, _)| serde_json::json!({ "name": name, "points": points }));
        let judging = serde_json::json!({
            "time_limit_ms": 1, "memory_limit_kib": 1, "output_limit_kib": 1, "language_limits": {},
            "checker": "tokens", "special_checker": false, "kind": "batch", "tests": 1,
            "sample_tests": 0, "scored": true, "max_score": 100, "groups": Vec::from_iter(subtasks),
        });
        let result = |&(name, points, score): &(&str, f64, f64)| GroupResult {
            name: name.into(),
            verdict: Verdict::Accepted,
            score,
            max_score: Some(points),
            blocked_by: Vec::new(),
        };
        let judgement = Judgement {
            score: Some(score),
            groups: groups.iter().map(result).collect(),
            ..Judgement::untested(Verdict::WrongAnswer, String::new())
        };
        let attempt = attempt_result(&judgement, &serde_json::from_value(judging).unwrap());
        attempt.subtasks.into_iter().map(f64::from).collect()
    }

    #[test]
    fn subtasks_are_the_groups_that_add_up_to_the_score() {
        let nested = [
            ("secret", 100.0, 30.0),
            ("secret/a", 30.0, 30.0),
            ("secret/b", 70.0, 0.0),
        ];
        assert_eq!(parts(&nested, 30.0), [30.0, 0.0]);
        let minimum = [
            ("a", 40.0, 0.0),
            ("a/x", 40.0, 40.0),
            ("a/y", 40.0, 0.0),
            ("b", 60.0, 60.0),
        ];
        assert_eq!(parts(&minimum, 60.0), [0.0, 60.0]);
        assert_eq!(
            parts(&[("a", 100.0, 100.0), ("b", 100.0, 0.0)], 50.0),
            [0.0; 0]
        );
        let third = 100.0 / 3.0;
        let thirds = [
            ("a", third, third),
            ("b", third, third),
            ("c", third, third),
        ];
        assert_eq!(parts(&thirds, 100.0), [33.333333, 33.333334, 33.333333]);
    }
}
