//! How each event changes a contest. Events are validated before they are logged, so none fails.

use std::sync::Arc;

use contest::Settings;
use engine::Verdict;
use protocol::{ProblemId, SubmissionId, TeamId, UserId};

use super::state::position;
use super::{
    Contest, ContestProblem, ContestResult, ContestSubmission, Event, LogEntry, Person, Phase, Pin,
    Rejudge, Team, TeamChange,
};

impl Contest {
    pub fn apply(&mut self, entry: LogEntry) {
        self.last_event = entry.number;
        match entry.event {
            Event::Configured {
                settings, problems, ..
            } => {
                self.configure(*settings, &problems);
                if self.phase(entry.time) == Phase::Upcoming {
                    self.forget_start();
                }
            }
            Event::Pinned(pin) => self.pin(pin),
            Event::Transition => {}
            Event::Thawed => self.thawed_at = Some(entry.time),
            Event::Refrozen => self.thawed_at = None,
            Event::Finalized => self.finalized_at = Some(entry.time),
            Event::Reopened => self.finalized_at = None,
            Event::Published => self.published_at = Some(entry.time),
            Event::JuryNamed(jury) => self.jury = jury,
            Event::TeamAdded(team) => {
                let members = team.members.iter().map(|member| (member.id, team.id));
                Arc::make_mut(&mut self.memberships).extend(members);
                if let Some(founder) = team.members.first() {
                    *Arc::make_mut(&mut self.teams_founded)
                        .entry(founder.id)
                        .or_default() += 1;
                }
                Arc::make_mut(&mut self.teams).push(team.into());
            }
            Event::TeamChanged { team, change, .. } => self.change_team(team, change),
            Event::Graded { team, grade } => {
                self.update_team(team, |team| team.manual_grade = grade)
            }
            Event::TeamRemoved(team) => {
                self.set_members(team, Vec::new());
                self.update_team(team, |team| team.is_removed = true);
            }
            Event::WindowStarted { team, time } => {
                self.update_team(team, |team| team.started_at = Some(time));
            }
            Event::UserRenamed(person) => self.replace_person(person.id, Some(&person)),
            Event::UserDeleted(user) => {
                self.replace_person(user, None);
                Arc::make_mut(&mut self.memberships).remove(&user);
            }
            Event::Submitted(submission) => self.submissions.push(submission.into()),
            Event::Judged { submission, result } => self.set_result(submission, result),
            Event::Ignored {
                submission,
                is_ignored,
                ..
            } => {
                self.update_submission(submission, |it| it.is_ignored = is_ignored);
            }
            Event::Clarified(clarification) => {
                let all = Arc::make_mut(&mut self.clarifications);
                let question = clarification
                    .reply_to
                    .filter(|_| clarification.from.is_none());
                if let Some(question) = question.and_then(|id| all.get_mut(position(id.0))) {
                    question.is_answered = true;
                }
                all.push(clarification);
            }
            Event::BalloonDelivered {
                team,
                problem,
                is_delivered,
            } => {
                let delivered = Arc::make_mut(&mut self.delivered_balloons);
                if is_delivered {
                    delivered.insert((team, problem));
                } else {
                    delivered.remove(&(team, problem));
                }
            }
            Event::RejudgeStarted {
                submissions, pins, ..
            } => {
                self.rejudge_count += 1;
                self.rejudge = Some(Arc::new(Rejudge {
                    number: self.rejudge_count,
                    pins,
                    results: submissions.into_iter().map(|id| (id, None)).collect(),
                }));
            }
            Event::Previewed {
                rejudge,
                submission,
                result,
            } => {
                if let Some(open) = self.rejudge.as_mut().filter(|it| it.number == rejudge) {
                    Arc::make_mut(open).results.insert(submission, Some(result));
                }
            }
            Event::RejudgeApplied { requeued } => {
                self.apply_rejudge();
                for id in requeued {
                    self.update_submission(id, |submission| submission.is_requeued = true);
                }
            }
            Event::RejudgeDropped => self.rejudge = None,
            Event::SimilarityChecked(job) => self.similarity_check = Some(job),
        }
    }

    /// Makes the open rejudge's results and versions count. A preview does this to a copy.
    pub fn apply_rejudge(&mut self) {
        let Some(rejudge) = self.rejudge.take() else {
            return;
        };
        for &pin in &rejudge.pins {
            self.pin(pin);
            for submission in self
                .submissions
                .iter_mut()
                .filter(|it| it.problem == pin.problem)
            {
                Arc::make_mut(submission).is_outdated = true;
            }
        }
        for (&id, result) in &rejudge.results {
            if let Some(result) = result {
                self.set_result(id, result.clone());
            }
        }
    }

    fn configure(&mut self, settings: Settings, ids: &[ProblemId]) {
        let entries = settings.problems.iter().zip(settings.labels()).zip(ids);
        let problems = entries.map(|((entry, label), &id)| ContestProblem {
            id,
            label,
            colour: entry.colour.clone(),
            points: entry.points,
            version: self.problem(id).and_then(|old| old.version),
        });
        self.problems = problems.collect();
        self.settings = settings;
        self.revision += 1;
    }

    /// Lets a contest that was postponed start afresh.
    fn forget_start(&mut self) {
        self.thawed_at = None;
        self.problems
            .iter_mut()
            .for_each(|problem| problem.version = None);
        for team in Arc::make_mut(&mut self.teams)
            .iter_mut()
            .filter(|it| it.started_at.is_some())
        {
            Arc::make_mut(team).started_at = None;
        }
    }

    fn pin(&mut self, pin: Pin) {
        if let Some(problem) = self.problems.iter_mut().find(|it| it.id == pin.problem) {
            problem.version = Some(pin.version);
        }
    }

    /// A JE leaves an earlier verdict standing.
    fn set_result(&mut self, id: SubmissionId, result: ContestResult) {
        self.update_submission(id, |submission| {
            submission.is_requeued = false;
            if submission.result.is_none() || result.attempt.verdict != Verdict::JudgeError {
                submission.result = Some(result);
                submission.is_outdated = false;
            }
        });
    }

    fn update_submission(&mut self, id: SubmissionId, update: impl FnOnce(&mut ContestSubmission)) {
        if let Some(position) = self.submission_position(id) {
            update(Arc::make_mut(&mut self.submissions[position]));
        }
    }

    fn update_team(&mut self, id: TeamId, update: impl FnOnce(&mut Team)) {
        if let Some(team) = Arc::make_mut(&mut self.teams).get_mut(position(id.0)) {
            update(Arc::make_mut(team));
        }
    }

    fn set_members(&mut self, id: TeamId, members: Vec<Person>) {
        let memberships = Arc::make_mut(&mut self.memberships);
        memberships.retain(|_, team| *team != id);
        memberships.extend(members.iter().map(|member| (member.id, id)));
        self.update_team(id, |team| team.members = members);
    }

    fn change_team(&mut self, id: TeamId, change: TeamChange) {
        if let Some(members) = change.members {
            self.set_members(id, members);
        }
        self.update_team(id, |team| {
            team.has_ruling |= change.is_guest.is_some()
                || change.is_disqualified.is_some()
                || change.adjustment.is_some();
            team.name = change.name.unwrap_or_else(|| team.name.clone());
            team.is_guest = change.is_guest.unwrap_or(team.is_guest);
            team.is_disqualified = change.is_disqualified.unwrap_or(team.is_disqualified);
            team.extra_time = change.extra_time.unwrap_or(team.extra_time);
            team.adjustment = change.adjustment.unwrap_or(team.adjustment);
        });
    }

    /// Renames or deletes a user. A team that was named after them follows.
    fn replace_person(&mut self, user: UserId, new: Option<&Person>) {
        let replace = |people: &[Person]| -> Vec<Person> {
            let kept = |old| {
                if Person::is(old, user) {
                    new
                } else {
                    Some(old)
                }
            };
            people.iter().filter_map(kept).cloned().collect()
        };
        self.jury = replace(&self.jury);
        for team in Arc::make_mut(&mut self.teams) {
            let Some(old) = team.members.iter().find(|member| member.is(user)) else {
                continue;
            };
            let is_namesake = old.name.as_str() == team.name;
            let team = Arc::make_mut(team);
            team.members = replace(&team.members);
            team.is_removed |= team.members.is_empty();
            if let Some(new) = new.filter(|_| is_namesake) {
                team.name = new.name.to_string();
            }
        }
        for submission in &mut self.submissions {
            if let Some(new) = new.filter(|_| submission.author.is(user)) {
                Arc::make_mut(submission).author = new.clone();
            }
        }
    }
}

impl Person {
    pub fn is(&self, user: UserId) -> bool {
        self.id == user
    }
}
