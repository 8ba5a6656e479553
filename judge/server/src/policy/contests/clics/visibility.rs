//! What the jury, a team and the public get of each object, in the state that a feed has reached.

use clics::{Id, RelTime};
use contest::{ScoringKind, TestFeedback};
use engine::Verdict;
use protocol::{ProblemId, TeamId};

use super::ContestFeed;
use super::records::{
    JudgementRecord, JuryDetails, ProblemRecord, Record, SubmissionRecord, Views,
};
use crate::model::{Clarification, ContestProblem, ContestSubmission, Phase, Team, Timestamp};

impl ContestFeed {
    fn is_scored(&self) -> bool {
        self.state.settings.scoring != ScoringKind::Icpc
    }

    pub(super) fn contest_time(&self, time: Timestamp) -> RelTime {
        let start = self.state.settings.start;
        start.map_or_else(RelTime::default, |start| RelTime::between(start, time))
    }

    /// With windows, someone may yet have to press Start until the contest is over.
    fn conceals_problems(&self) -> bool {
        self.state.settings.window.is_some() && !self.state.is_over(self.clock)
    }

    pub(super) fn contest_state(&self) -> clics::State {
        let schedule = self.state.settings.schedule();
        let passed = |time: Option<Timestamp>| time.filter(|&time| time <= self.clock);
        let frozen = passed(schedule.and_then(|it| it.freeze));
        clics::State {
            started: passed(schedule.map(|it| it.start)),
            frozen,
            ended: passed(schedule.map(|it| it.end)),
            thawed: frozen.and(self.state.thawed_at),
            finalized: self.state.finalized_at,
            end_of_updates: self.state.published_at,
        }
    }

    /// The problems' names on the site, or their labels if a name is no valid ID or is a secret.
    pub(super) fn choose_problem_ids(&self) -> Vec<Id> {
        let settings = &self.state.settings;
        let names: Vec<_> = settings
            .problems
            .iter()
            .map(|it| Id::new(&it.problem))
            .collect();
        if settings.window.is_none() && names.iter().all(Id::is_valid) {
            return names;
        }
        settings.labels().map(Id::new).collect()
    }

    fn is_open(&self, problem: &ContestProblem) -> bool {
        problem.version.is_some() && self.state.phase(self.clock) > Phase::Upcoming
    }

    fn problem_id(&self, id: ProblemId) -> Option<(&ContestProblem, &Id)> {
        let mut problems = self.state.problems.iter().zip(&self.problem_ids);
        problems.find(|(problem, _)| problem.id == id)
    }

    pub(super) fn open_problem_id(&self, id: ProblemId) -> Option<&Id> {
        let (problem, id) = self.problem_id(id)?;
        self.is_open(problem).then_some(id)
    }

    pub(super) fn problem_views(&self, ordinal: usize, problem: &ContestProblem) -> Option<Views> {
        let id = self.open_problem_id(problem.id)?;
        let record = |version| {
            Record::Problem(Box::new(ProblemRecord {
                id: id.clone(),
                ordinal,
                problem: ContestProblem {
                    version,
                    ..problem.clone()
                },
                is_scored: self.is_scored(),
            }))
        };
        let public = record(problem.version.filter(|_| !self.conceals_problems()));
        Some(Views::public(public).with_jury(record(problem.version)))
    }

    fn real_team(&self, id: TeamId) -> Option<&Team> {
        (self.state.team(id)).filter(|team| !team.is_virtual && !team.is_removed)
    }

    pub(super) fn team_views(&self, id: TeamId) -> Option<Views> {
        let team = self.real_team(id)?;
        let public = clics::Team {
            id: Id::new(id),
            name: Some(team.name.clone()),
            label: id.to_string(),
            group_ids: Some(Vec::new()),
            hidden: (team.is_guest || team.is_disqualified).then_some(true),
            ..clics::Team::default()
        };
        let whole = [RelTime::default(), self.state.settings.duration.into()];
        let period =
            (self.state.period(team)).map(|it| [it.start, it.end].map(|it| self.contest_time(it)));
        let full = clics::Team {
            judge_guest: team.is_guest && team.is_listed(),
            judge_period: period.filter(|&period| period != whole),
            judge_adjustment: team.adjustment,
            ..public.clone()
        };
        Some(Views::public(Record::Team(public.into())).with_jury(Record::Team(full.into())))
    }

    /// Other systems count every submission that they get, so those that do not count are left out.
    pub(super) fn counts(&self, submission: &ContestSubmission) -> bool {
        let team = submission.team.and_then(|team| self.state.team(team));
        team.is_some_and(Team::is_listed)
            && !submission.is_ignored
            && !self.state.is_too_late(submission)
            && self.open_problem_id(submission.problem).is_some()
    }

    pub(super) fn submission_record(&self, submission: &ContestSubmission) -> Record {
        let problem = self
            .problem_id(submission.problem)
            .map(|(_, id)| id.clone());
        Record::Submission(SubmissionRecord {
            id: submission.id,
            team: submission.team,
            problem: problem.unwrap_or_default(),
            language: Id::new(&submission.language),
            time: submission.time,
            contest_time: self.contest_time(submission.time),
        })
    }

    /// The judgement of a submission that counts. A JE is pending, and so has none.
    pub(super) fn judgement_views(&self, submission: &ContestSubmission) -> Option<Views> {
        let result = submission.result.as_ref()?;
        let attempt = &result.attempt;
        let verdict = match attempt.verdict {
            Verdict::JudgeError => return None,
            Verdict::Accepted if !attempt.solved && !self.is_scored() => Verdict::WrongAnswer,
            verdict => verdict,
        };
        let points = self.state.problem(submission.problem)?.points;
        let record = |details| {
            Record::Judgement(JudgementRecord {
                submission: submission.id,
                verdict,
                score: (self.is_scored()).then(|| attempt.score.times(attempt.scale(points))),
                time: submission.time,
                contest_time: self.contest_time(submission.time),
                details,
            })
        };
        let end_time = *self.judged_at.get(&submission.id)?.max(&submission.time);
        let details = JuryDetails {
            end_time,
            end_contest_time: self.contest_time(end_time),
            time_ms: result.time_ms,
            attempt: attempt.clone(),
        };
        let mut views = Views::public(record(None)).with_jury(record(Some(details.into())));
        views.owner = submission.team;
        if self.state.is_frozen(submission) {
            let has_feedback = self.state.settings.test_feedback() > TestFeedback::None;
            views = views.only_for(submission.team, has_feedback);
        }
        Some(views)
    }

    pub(super) fn clarification_views(&self, message: &Clarification) -> Option<Views> {
        let correspondent = message.from.or(message.to);
        if let Some(team) = correspondent {
            self.real_team(team)?;
        }
        let question = message.reply_to.and_then(|id| self.state.clarification(id));
        let asker = question.and_then(|it| Some(self.real_team(it.from?)?.id));
        let object = clics::Clarification {
            id: Id::new(message.id),
            from_team_id: message.from.map(Id::new),
            to_team_id: message.to.map(Id::new),
            to_team_ids: None,
            reply_to_id: asker.and(message.reply_to).map(Id::new),
            problem_id: (message.problem).and_then(|id| self.open_problem_id(id).cloned()),
            text: message.text.clone(),
            time: message.time,
            contest_time: self.contest_time(message.time),
        };
        let mut views = Views::public(Record::Clarification(object.clone().into()));
        if correspondent.is_some() {
            return Some(views.only_for(correspondent, true));
        }
        views.owner = question.and_then(|it| it.from);
        if (question.is_some() || message.problem.is_some()) && self.conceals_problems() {
            let owner = views.owner;
            return Some(views.only_for(owner, false));
        }
        // Others may not see who asked, so they get the question as a quotation.
        if let Some(question) = question {
            let text = format!(
                "> {}\n\n{}",
                question.text.replace('\n', "\n> "),
                message.text
            );
            let quoting = clics::Clarification {
                reply_to_id: None,
                text,
                ..object
            };
            views.records[2] = Some(Record::Clarification(quoting.into()).into());
        }
        Some(views)
    }
}
