//! Computes the scoreboard of a contest's objects, by the rules of the `contest` crate.

use std::collections::HashMap;

use contest::{
    Attempt, AttemptResult, Cutoff, Label, Participant, Points, Row, ScoreboardProblem, Scoring,
    ScoringKind, Span,
};
use problem::{Error, Result, Verdict};

use crate::{
    Contest, ContestData, Id, Judgement, Problem, RelTime, ScoreboardType, Submission, Team,
};

const DEFAULT_PENALTY_MINUTES: u32 = 20;
/// Bounds the memory that a small file can ask for.
const MAX_CELLS: usize = 5_000_000;
/// The specification's known judgement types that cost a penalty.
const REJECTIONS: &str = "RE WA TLE RTE OLE PE EO IO NO WTL ILE TCO TWA TPE TEO TIO TNO MLE SV IF RCO RWA RPE REO RIO RNO";

/// Which of a contest's boards to compute. The default is the final one.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    /// Whether the submissions after the freeze are pending.
    pub frozen: bool,
    /// The contest time after which submissions are left out.
    pub at: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Standings {
    /// Whether the board withholds results, or its data does.
    pub frozen: bool,
    pub is_scored: bool,
    pub labels: Vec<Label>,
    pub rows: Vec<Row>,
}

fn scoring(contest: &Contest) -> Scoring {
    let minutes = contest.penalty_time.and_then(|it| it.count.try_into().ok());
    match (contest.scoreboard_type, contest.judge_scoring) {
        (Some(ScoreboardType::Score), Some(ScoringKind::Ioi)) => Scoring::Ioi,
        (Some(ScoreboardType::Score), Some(ScoringKind::Last)) => Scoring::Last,
        (Some(ScoreboardType::Score), _) => Scoring::Best,
        _ => Scoring::Icpc {
            penalty: minutes.unwrap_or(DEFAULT_PENALTY_MINUTES),
        },
    }
}

fn length(time: RelTime) -> Span {
    time.span().unwrap_or_default()
}

fn participant(team: &Team, contest: &Contest) -> Participant {
    let mut names = [&team.display_name, &team.name].into_iter().flatten();
    let name = names.find(|name| !name.is_empty());
    let [start, end] = (team.judge_period).unwrap_or([RelTime::default(), contest.duration]);
    Participant {
        id: team.id.to_string(),
        name: name.cloned().unwrap_or_else(|| team.id.to_string()),
        is_ranked: !team.judge_guest,
        start: length(start),
        end: length(end),
        adjustment: team.judge_adjustment,
    }
}

impl ContestData {
    /// The contest time at which the board freezes, if it does.
    pub fn freeze(&self) -> Option<Span> {
        let contest = self.contest.as_ref()?;
        match contest.scoreboard_freeze_duration.map(length) {
            Some(Span::ZERO) | None => {
                let state = self.state.as_ref()?;
                let freeze = state.frozen?.since(state.started?);
                (freeze < length(contest.duration)).then_some(freeze)
            }
            Some(freeze) => Some(length(contest.duration) - freeze),
        }
    }

    /// `contest_time` comes first, since it leaves out the intervals in which a contest was paused.
    pub(crate) fn contest_time(&self, submission: &Submission) -> Option<RelTime> {
        let start = self.contest.as_ref()?.start_time;
        let start = start.or_else(|| self.state.as_ref()?.started);
        (submission.contest_time).or_else(|| Some(RelTime::between(start?, submission.time?)))
    }

    /// The verdict that scores as a judgement type does. The type's own flags come before its ID.
    pub(crate) fn verdict(&self, id: &Id) -> Option<Verdict> {
        let standard = match id.as_str() {
            "AC" | "APE" => Some(Verdict::Accepted),
            "CE" | "CTL" => Some(Verdict::CompileError),
            "JE" | "SE" | "CS" => Some(Verdict::JudgeError),
            id => (REJECTIONS.split(' ').any(|it| it == id)).then_some(Verdict::WrongAnswer),
        };
        let Some(declared) = self.judgement_types.get(id) else {
            return standard;
        };
        let solved = (declared.solved).unwrap_or(standard == Some(Verdict::Accepted));
        let is_free = matches!(standard, Some(Verdict::CompileError | Verdict::JudgeError));
        Some(match (solved, declared.penalty.unwrap_or(!is_free)) {
            (true, _) => Verdict::Accepted,
            _ if id.as_str() == "JE" => Verdict::JudgeError,
            (false, true) => Verdict::WrongAnswer,
            (false, false) => Verdict::CompileError,
        })
    }

    /// A team is hidden by itself, by being only in hidden groups, or by being outside the main one.
    fn is_listed(&self, team: &Team, contest: &Contest) -> bool {
        let groups = team.group_ids.as_deref().unwrap_or_default();
        let is_hidden = |id| {
            self.groups
                .get(id)
                .is_some_and(|it| it.hidden == Some(true))
        };
        let main = contest.main_scoreboard_group_id.as_ref();
        let is_ranked = team.hidden != Some(true)
            && (groups.is_empty() || !groups.iter().all(is_hidden))
            && main.is_none_or(|main| groups.contains(main));
        is_ranked || team.judge_guest
    }

    fn result(
        &self,
        judgement: &Judgement,
        problem: &Problem,
        is_scored: bool,
    ) -> Option<AttemptResult> {
        let mut result = AttemptResult::pass_fail(self.verdict(judgement.current_type()?)?);
        if !is_scored {
            return Some(result);
        }
        if judgement.judge_result.is_some() {
            return judgement.judge_result.clone();
        }
        let maximum = problem.max_score.unwrap_or(Points::PASS);
        let implied = if result.solved { maximum } else { Points::ZERO };
        result.score = judgement.score.unwrap_or(implied);
        result.solved &= problem.max_score.is_none_or(|max| result.score >= max);
        result.max_score = Some(maximum);
        Some(result)
    }

    pub fn standings(&self, view: View) -> Result<Standings> {
        let contest = (self.contest.as_ref()).ok_or_else(|| Error::new("there is no contest"))?;
        let scoring = scoring(contest);
        let is_scored = contest.scoreboard_type == Some(ScoreboardType::Score);
        let mut problems = self.problems.clone();
        problems.sort_by_key(|_, problem| problem.ordinal);
        let mut teams = self.teams.clone();
        teams.retain(|_, team| self.is_listed(team, contest));
        if teams.len().saturating_mul(problems.len()) > MAX_CELLS {
            return Err(Error::new(format!(
                "its board has more than {MAX_CELLS} cells"
            )));
        }

        // Before `current` existed, a later judgement replaced an earlier one.
        let current = self
            .judgements
            .values()
            .filter(|it| it.current_type().is_some());
        let judgements: HashMap<_, _> = current.map(|it| (&it.submission_id, it)).collect();
        let resolve = |submission: &Submission| {
            let (position, _, problem) = problems.get_full(&submission.problem_id)?;
            let attempt = Attempt {
                participant: teams.get_index_of(submission.team_id.as_ref()?)?,
                problem: position,
                time: self.contest_time(submission)?.span()?,
                result: None,
            };
            let judgement = judgements.get(&submission.id);
            Some((
                attempt,
                judgement.and_then(|it| self.result(it, problem, is_scored)),
            ))
        };
        let resolved: Vec<_> = self.submissions.values().filter_map(resolve).collect();
        let attempts = resolved.iter().map(|(attempt, result)| Attempt {
            result: result.as_ref(),
            ..*attempt
        });
        let attempts: Vec<_> = attempts.collect();

        let column = |problem: &Problem| ScoreboardProblem {
            label: Label::unchecked(problem.label.as_ref().unwrap_or(&problem.id).as_str()),
            points: problem.judge_points,
        };
        let columns: Vec<_> = problems.values().map(column).collect();
        let participants: Vec<_> = teams.values().map(|it| participant(it, contest)).collect();
        let freeze = self.freeze();
        let cutoff = Cutoff {
            until: view.at,
            freeze: freeze.filter(|_| view.frozen),
            except: None,
        };
        let frozen = freeze.is_some_and(|freeze| {
            view.at.is_none_or(|at| at >= freeze)
                && (view.frozen || self.withholds(freeze, &attempts))
        });
        Ok(Standings {
            frozen,
            is_scored,
            rows: contest::scoreboard(&scoring, &columns, &participants, &attempts, cutoff).rows,
            labels: columns.into_iter().map(|column| column.label).collect(),
        })
    }

    /// Whether this is public data from before the thaw, with no result after the freeze.
    fn withholds(&self, freeze: Span, attempts: &[Attempt]) -> bool {
        let state = self.state.clone().unwrap_or_default();
        let mut late = attempts.iter().filter(|attempt| attempt.time >= freeze);
        state.frozen.is_some() && state.thawed.is_none() && late.all(|it| it.result.is_none())
    }
}
