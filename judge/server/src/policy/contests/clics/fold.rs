//! Turns each entry of the log into notifications, by comparing objects before and after it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use clics::{Endpoint, Id};
use engine::{Languages, Verdict};
use problem::LanguageId;
use protocol::{ClarificationId, Digest, SubmissionId, TeamId, VersionId};

use super::records::{self, Key, Record, Views};
use super::render::VersionInfo;
use crate::model::{Contest, Event, LogEntry, Timestamp, Version};
use crate::policy::{Restricted, VisibleContest};

pub(super) struct Notification {
    pub endpoint: Endpoint,
    /// The object's new state, or if it is deleted its last.
    pub record: Arc<Record>,
    pub is_deletion: bool,
    pub owner: Option<TeamId>,
    /// Who gets it, in the order of [`Views::records`].
    pub recipients: [bool; 3],
}

struct FeedLanguage {
    id: LanguageId,
    object: clics::Language,
    /// A language that a submission refers to stays, even if the contest no longer allows it.
    is_used: bool,
}

impl FeedLanguage {
    fn new(id: &LanguageId, name: &str, extensions: &[String]) -> Self {
        // DOMjudge's client refuses all languages if one has no extension.
        let fallback = extensions.is_empty().then(|| id.to_string());
        let object = clics::Language {
            id: Id::new(id),
            name: name.to_owned(),
            entry_point_required: false,
            extensions: extensions.iter().cloned().chain(fallback).collect(),
        };
        Self {
            id: id.clone(),
            object,
            is_used: false,
        }
    }
}

/// The objects that an entry can change.
enum Affected {
    Nothing,
    Submission(SubmissionId),
    Clarification(ClarificationId),
    Team(TeamId),
    Everything,
}

pub struct ContestFeed {
    pub(super) state: Contest,
    pub(super) created_at: Timestamp,
    /// The time of the last change to the contest as a whole. Judging never moves it.
    pub(super) clock: Timestamp,
    /// The time of the latest submission that counted.
    pub(super) submitted_at: Option<Timestamp>,
    pub(super) problem_ids: Vec<Id>,
    pub(super) judged_at: HashMap<SubmissionId, Timestamp>,
    by_team: HashMap<TeamId, Vec<SubmissionId>>,
    languages: Vec<FeedLanguage>,
    /// A hash of what the notifications depend on besides the log.
    pub(super) configuration: Digest,
    pub(super) objects: BTreeMap<Key, Views>,
    pub(super) notifications: Vec<Notification>,
    /// Those of the current entry, which follow its other notifications.
    deletions: Vec<Notification>,
    pub(super) versions: Arc<HashMap<VersionId, VersionInfo>>,
    missing_versions: Vec<VersionId>,
}

impl ContestFeed {
    /// The feed before the first entry.
    pub fn new(contest: &VisibleContest, languages: &Languages) -> Self {
        let languages = languages
            .iter()
            .map(|it| FeedLanguage::new(&it.id, &it.name, &it.extensions));
        let languages: Vec<_> = languages.collect();
        let ids: Vec<_> = languages.iter().map(|it| it.id.as_str()).collect();
        let configuration = format!("{} {}", protocol::RELEASE, ids.join(" "));
        Self {
            state: Contest::new(contest.id(), contest.slug().clone()),
            created_at: contest.now(),
            clock: contest.now(),
            submitted_at: None,
            problem_ids: Vec::new(),
            judged_at: HashMap::new(),
            by_team: HashMap::new(),
            configuration: Digest::of(configuration.as_bytes()),
            languages,
            objects: BTreeMap::new(),
            notifications: Vec::new(),
            deletions: Vec::new(),
            versions: Arc::default(),
            missing_versions: Vec::new(),
        }
    }

    /// The number of the last entry that was folded, if the contest has later ones.
    pub fn behind(&self, contest: &VisibleContest) -> Option<u64> {
        Some(self.state.last_event).filter(|&last| last < contest.state().last_event)
    }

    /// Folds the next entries as far as `contest` has them, and returns whether there were any.
    pub fn extend(
        &mut self,
        contest: &VisibleContest,
        Restricted(mut entries): Restricted<Vec<LogEntry>>,
    ) -> bool {
        entries.retain(|entry| entry.number <= contest.state().last_event);
        let has_any = !entries.is_empty();
        entries.into_iter().for_each(|entry| self.apply(entry));
        has_any
    }

    /// A version whose title and limits the feed needs.
    pub fn missing_version(&self) -> Option<VersionId> {
        self.missing_versions.last().copied()
    }

    /// A version that was replaced may have been deleted since.
    pub fn add_version(&mut self, id: VersionId, version: Option<&Version>) {
        self.missing_versions.retain(|&missing| missing != id);
        Arc::make_mut(&mut self.versions).extend(version.map(|it| (id, VersionInfo::new(it))));
    }

    pub(super) fn views_of(&self, endpoint: Endpoint) -> impl Iterator<Item = (&Key, &Views)> {
        let rest = self.objects.range(Key::number(endpoint, i64::MIN)..);
        rest.take_while(move |(key, _)| key.0 == endpoint)
    }

    /// Notes what the state does not keep of an entry.
    fn observe(&mut self, entry: &LogEntry) -> Affected {
        if entry.number == 1 {
            self.created_at = entry.time;
            self.clock = entry.time;
        }
        match &entry.event {
            Event::Submitted(submission) => {
                if let Some(team) = submission.team {
                    self.by_team.entry(team).or_default().push(submission.id);
                }
                Affected::Submission(submission.id)
            }
            Event::Judged { submission, .. } => {
                self.judged_at.insert(*submission, entry.time);
                Affected::Submission(*submission)
            }
            Event::Ignored { submission, .. } => Affected::Submission(*submission),
            Event::Clarified(message) => Affected::Clarification(message.id),
            Event::TeamAdded(team) => Affected::Team(team.id),
            Event::TeamChanged { team, .. } | Event::WindowStarted { team, .. } => {
                Affected::Team(*team)
            }
            Event::TeamRemoved(team) => Affected::Team(*team),
            Event::JuryNamed(_)
            | Event::BalloonDelivered { .. }
            | Event::Graded { .. }
            | Event::RejudgeStarted { .. }
            | Event::Previewed { .. }
            | Event::SimilarityChecked(_)
            | Event::RejudgeDropped => Affected::Nothing,
            Event::RejudgeApplied { .. } | Event::UserRenamed(_) | Event::UserDeleted(_) => {
                Affected::Everything
            }
            _ => {
                self.clock = self.clock.max(entry.time);
                Affected::Everything
            }
        }
    }

    fn apply(&mut self, entry: LogEntry) {
        let affected = self.observe(&entry);
        let was_published = self.state.published_at.is_some();
        let count = self.notifications.len();
        self.state.apply(entry);
        match affected {
            Affected::Nothing => {}
            Affected::Submission(id) => self.update_submission(id),
            Affected::Clarification(id) => self.update_clarification(id),
            Affected::Team(id) => self.update_team_and_its_objects(id),
            Affected::Everything => self.update_everything(),
        }
        // An object is deleted only after those that refer to it.
        self.deletions
            .sort_by_key(|it| std::cmp::Reverse(it.endpoint));
        self.notifications.append(&mut self.deletions);
        // The state with `end_of_updates` has to be last, although names can still change.
        if was_published && self.notifications.len() > count {
            self.objects.remove(&Key::number(Endpoint::State, 0));
            self.update_state();
        }
    }

    /// Sets an object, and notifies those for whom that is a change.
    fn update(&mut self, key: Key, new: Option<Views>) {
        let old = self.objects.remove(&key).unwrap_or_default();
        let mut new = new.unwrap_or_default();
        let owner = new.owner.or(old.owner);
        let mut changes: Vec<Notification> = Vec::new();
        for (position, (old, new)) in old.records.into_iter().zip(&mut new.records).enumerate() {
            if old == *new {
                *new = old;
            } else if let Some(record) = new.clone().or(old) {
                let is_deletion = new.is_none();
                let is_same =
                    |it: &&mut Notification| it.is_deletion == is_deletion && it.record == record;
                match changes.last_mut().filter(is_same) {
                    Some(same) => same.recipients[position] = true,
                    None => changes.push(Notification {
                        endpoint: key.0,
                        record,
                        is_deletion,
                        owner,
                        recipients: std::array::from_fn(|it| it == position),
                    }),
                }
            }
        }
        self.deletions
            .extend(changes.extract_if(.., |it| it.is_deletion));
        self.notifications.append(&mut changes);
        if new.records.iter().any(Option::is_some) {
            self.objects.insert(key, new);
        }
    }

    fn update_state(&mut self) {
        let state = Views::public(Record::State(self.contest_state().into()));
        self.update(Key::number(Endpoint::State, 0), Some(state));
    }

    fn update_language(&mut self, position: usize) {
        let language = &self.languages[position];
        let views = (language.is_used || self.state.settings.allows(&language.id))
            .then(|| Views::public(Record::Language(language.object.clone().into())));
        self.update(Key::number(Endpoint::Languages, position as i64), views);
    }

    fn use_language(&mut self, id: &LanguageId) {
        let known = self.languages.iter().position(|it| it.id == *id);
        let position = known.unwrap_or(self.languages.len());
        (self.languages).extend(
            known
                .is_none()
                .then(|| FeedLanguage::new(id, id.as_str(), &[])),
        );
        if !std::mem::replace(&mut self.languages[position].is_used, true) {
            self.update_language(position);
        }
    }

    fn update_problems(&mut self) {
        self.problem_ids = self.choose_problem_ids();
        let mut all: BTreeMap<_, _> = (self.views_of(Endpoint::Problems))
            .map(|(key, _)| (key.clone(), (0, None)))
            .collect();
        for (ordinal, (problem, id)) in self
            .state
            .problems
            .iter()
            .zip(&self.problem_ids)
            .enumerate()
        {
            let views = self.problem_views(ordinal, problem);
            all.insert(Key::problem(id), (ordinal, views));
            (self.missing_versions)
                .extend(problem.version.filter(|it| !self.versions.contains_key(it)));
        }
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|(_, (ordinal, _))| *ordinal);
        all.into_iter()
            .for_each(|(key, (_, views))| self.update(key, views));
    }

    fn update_team(&mut self, id: TeamId) {
        self.update(Key::number(Endpoint::Teams, id.0), self.team_views(id));
    }

    fn update_submission(&mut self, id: SubmissionId) {
        let submission = self
            .state
            .submission(id)
            .filter(|it| self.counts(it))
            .cloned();
        if let Some(submission) = &submission {
            self.use_language(&submission.language);
            self.submitted_at = self.submitted_at.max(Some(submission.time));
        }
        let views = submission
            .as_ref()
            .map(|it| Views::public(self.submission_record(it)));
        self.update(Key::number(Endpoint::Submissions, id.0), views);
        let views = submission.and_then(|it| self.judgement_views(&it));
        self.update(Key::number(Endpoint::Judgements, id.0), views);
    }

    fn update_clarification(&mut self, id: ClarificationId) {
        let views = (self.state.clarification(id)).and_then(|it| self.clarification_views(it));
        self.update(Key::number(Endpoint::Clarifications, id.0), views);
    }

    fn update_team_and_its_objects(&mut self, id: TeamId) {
        self.update_team(id);
        for submission in self.by_team.get(&id).cloned().unwrap_or_default() {
            self.update_submission(submission);
        }
        if self.state.team(id).is_some_and(|team| team.is_removed) {
            self.update_clarifications();
        }
    }

    fn update_clarifications(&mut self) {
        for message in self.state.clarifications.clone().iter() {
            self.update_clarification(message.id);
        }
    }

    fn update_everything(&mut self) {
        let contest = records::contest(&self.state.slug, &self.state.settings);
        let contest = Views::public(Record::Contest(contest.into()));
        self.update(Key::number(Endpoint::Contest, 0), Some(contest));
        // A client stops at `end_of_updates`, but has to hear of the start before the problems.
        let is_last = self.state.published_at.is_some();
        if !is_last {
            self.update_state();
        }
        for (position, verdict) in (0..).zip(Verdict::ALL) {
            let views = (verdict != Verdict::JudgeError)
                .then(|| Views::public(Record::JudgementType(verdict)));
            self.update(Key::number(Endpoint::JudgementTypes, position), views);
        }
        (0..self.languages.len()).for_each(|position| self.update_language(position));
        self.update_problems();
        for team in self.state.teams.clone().iter() {
            self.update_team(team.id);
        }
        for submission in self.state.submissions.clone() {
            self.update_submission(submission.id);
        }
        self.update_clarifications();
        if is_last {
            self.update_state();
        }
    }
}
