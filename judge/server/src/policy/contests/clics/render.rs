//! Writes records as the objects of one dialect.

use std::collections::HashMap;
use std::sync::Arc;

use clics::{Dialect, FileReference, Id, Object};
use contest::Points;
use engine::Verdict;
use protocol::{LimitsInfo, VersionId};

use super::Audience;
use super::records::{JudgementRecord, ProblemRecord, Record, SubmissionRecord};
use crate::model::Version;

#[derive(Clone)]
pub struct VersionInfo {
    title: String,
    limits: LimitsInfo,
    tests: usize,
    max_score: Option<Points>,
}

impl VersionInfo {
    pub fn new(version: &Version) -> Self {
        let judging = &version.metadata.judging;
        let max_score = judging.max_score.filter(|_| judging.scored);
        Self {
            title: version.metadata.title.clone(),
            limits: judging.limits,
            tests: judging.tests,
            max_score: max_score.map(Points::from),
        }
    }
}

#[derive(Clone)]
pub struct Renderer {
    pub contest: Id,
    pub audience: Audience,
    pub dialect: Dialect,
    pub has_extensions: bool,
    pub versions: Arc<HashMap<VersionId, VersionInfo>>,
}

/// The objects of an endpoint, which are rendered one by one.
pub struct ClicsObjects {
    pub(super) renderer: Renderer,
    pub(super) records: std::vec::IntoIter<Arc<Record>>,
}

impl Iterator for ClicsObjects {
    type Item = Object;

    fn next(&mut self) -> Option<Object> {
        Some(self.renderer.render(&*self.records.next()?))
    }
}

/// In CLICS, `RE` means rejected.
fn judgement_type(verdict: Verdict) -> Id {
    match verdict {
        Verdict::RuntimeError => Id::new("RTE"),
        verdict => Id::new(verdict),
    }
}

pub fn contest(contest: &clics::Contest, dialect: Dialect, has_extensions: bool) -> clics::Contest {
    clics::Contest {
        penalty_time: contest.penalty_time.map(|it| dialect.minutes(it.count)),
        shortname: (dialect == Dialect::Domjudge).then(|| contest.id.clone()),
        judge_scoring: contest.judge_scoring.filter(|_| has_extensions),
        ..contest.clone()
    }
}

impl Renderer {
    fn is_domjudge(&self) -> bool {
        self.dialect == Dialect::Domjudge
    }

    pub fn render(&self, record: &Record) -> Object {
        match record {
            Record::Contest(it) => Object::Contest(contest(it, self.dialect, self.has_extensions)),
            Record::State(state) => Object::State((**state).clone()),
            Record::JudgementType(verdict) => Object::JudgementType(clics::JudgementType {
                id: judgement_type(*verdict),
                name: verdict.description().into(),
                penalty: Some(!matches!(
                    verdict,
                    Verdict::Accepted | Verdict::CompileError
                )),
                solved: Some(*verdict == Verdict::Accepted),
            }),
            Record::Language(language) => Object::Language((**language).clone()),
            Record::Problem(problem) => Object::Problem(self.problem(problem)),
            Record::Team(team) if self.has_extensions => Object::Team((**team).clone()),
            Record::Team(team) => Object::Team(clics::Team {
                judge_guest: false,
                judge_period: None,
                judge_adjustment: contest::Adjustment::default(),
                ..(**team).clone()
            }),
            Record::Submission(submission) => Object::Submission(self.submission(submission)),
            Record::Judgement(judgement) => Object::Judgement(self.judgement(judgement)),
            Record::Clarification(message) => Object::Clarification((**message).clone()),
        }
    }

    /// A system that passes a feed of 2026-01 on would send a message without `to_team_ids` to all.
    pub fn add_recipients(&self, object: &mut Object) {
        if let (Object::Clarification(message), Dialect::Standard) = (object, self.dialect) {
            message.to_team_ids = message.to_team_id.clone().map(|team| vec![team]);
        }
    }

    fn problem(&self, record: &ProblemRecord) -> clics::Problem {
        let problem = &record.problem;
        let version = problem.version.and_then(|id| self.versions.get(&id));
        let limits = version.map(|version| version.limits);
        let colour = problem.colour.as_ref().map(|it| it.as_str().to_owned());
        let max_score =
            (problem.points.or(version.and_then(|it| it.max_score))).unwrap_or(Points::PASS);
        let label = Id::new(&problem.label);
        clics::Problem {
            id: record.id.clone(),
            name: version.map_or_else(|| label.to_string(), |it| it.title.clone()),
            short_name: self.is_domjudge().then(|| label.clone()),
            label: Some(label),
            ordinal: Some(record.ordinal as i64),
            test_data_count: version.map_or(0, |it| it.tests),
            rgb: colour.clone().filter(|it| it.starts_with('#')),
            color: colour.filter(|it| !it.starts_with('#')),
            time_limit: limits.map(|it| it.time_limit_ms as f64 / 1000.0),
            memory_limit: limits.map(|it| it.memory_limit_kib.div_ceil(1024)),
            output_limit: limits.map(|it| it.output_limit_kib.div_ceil(1024)),
            max_score: record.is_scored.then_some(max_score),
            judge_points: problem
                .points
                .filter(|_| self.has_extensions && record.is_scored),
        }
    }

    pub fn shows_files(&self, submission: &SubmissionRecord) -> bool {
        match self.audience {
            Audience::Jury => true,
            Audience::Team(team) => submission.team == Some(team),
            Audience::Public => false,
        }
    }

    fn submission(&self, record: &SubmissionRecord) -> clics::Submission {
        let files = self.shows_files(record).then(|| FileReference {
            href: format!("contests/{}/submissions/{}/files", self.contest, record.id),
            filename: "files.zip",
            mime: "application/zip",
        });
        clics::Submission {
            id: Id::new(record.id),
            problem_id: record.problem.clone(),
            team_id: record.team.map(Id::new),
            time: Some(record.time),
            contest_time: Some(record.contest_time),
            language_id: record.language.clone(),
            entry_point: None,
            files: Vec::from_iter(files),
        }
    }

    fn judgement(&self, record: &JudgementRecord) -> clics::Judgement {
        // DOMjudge has neither MLE nor PE, and its clients stop at a verdict that they do not know.
        let verdict = match record.verdict {
            Verdict::MemoryLimit if self.is_domjudge() => Verdict::RuntimeError,
            Verdict::PresentationError if self.is_domjudge() => Verdict::WrongAnswer,
            verdict => verdict,
        };
        let details = record.details.as_deref();
        let scored = details.filter(|_| self.has_extensions && record.score.is_some());
        clics::Judgement {
            id: Id::new(record.submission),
            submission_id: Id::new(record.submission),
            judgement_type_id: Some(judgement_type(verdict)),
            start_time: Some(record.time),
            start_contest_time: Some(record.contest_time),
            end_time: Some(details.map_or(record.time, |it| it.end_time)),
            end_contest_time: Some(details.map_or(record.contest_time, |it| it.end_contest_time)),
            max_run_time: details.and_then(|it| Some(it.time_ms?.round() / 1000.0)),
            score: record.score,
            current: (!self.is_domjudge()).then_some(true),
            valid: self.is_domjudge().then_some(true),
            simplified_judgement_type_id: None,
            judge_result: scored.map(|it| it.attempt.clone()),
        }
    }
}
