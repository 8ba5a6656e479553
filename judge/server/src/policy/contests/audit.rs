//! The audit log: what organisers and the jury did.

use contest::Label;
use protocol::{SubmissionId, TeamId, UserName};
use serde::Serialize;
use utoipa::ToSchema;

use super::Jury;
use crate::model::{Event, LogEntry, Person, TeamChange, Timestamp};
use crate::policy::Restricted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuditAction {
    ChangeSettings,
    Thaw,
    Refreeze,
    Finalize,
    Reopen,
    Publish,
    NameJury,
    AddTeam,
    ChangeTeam,
    Disqualify,
    RemoveTeam,
    SetGrade,
    Ignore,
    Unignore,
    Answer,
    Announce,
    DeliverBalloon,
    UndeliverBalloon,
    StartRejudge,
    ApplyRejudge,
    DropRejudge,
    CheckSimilarity,
}

/// One thing that an organiser or a jury member did.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AuditEntry {
    pub number: u64,
    pub time: Timestamp,
    pub user: UserName,
    pub action: AuditAction,
    pub team: Option<TeamId>,
    pub team_name: Option<String>,
    pub problem: Option<Label>,
    pub submission: Option<SubmissionId>,
    /// The values that were set, or the text that was sent.
    pub details: String,
    pub reason: String,
}

fn names(people: &[Person]) -> String {
    Vec::from_iter(people.iter().map(|person| person.name.as_str())).join(", ")
}

fn describe(change: &TeamChange) -> String {
    let values = [
        change.name.as_ref().map(|it| format!("name = {it}")),
        change
            .members
            .as_ref()
            .map(|it| format!("members = {}", names(it))),
        change.is_guest.map(|it| format!("guest = {it}")),
        change
            .is_disqualified
            .map(|it| format!("disqualified = {it}")),
        change.extra_time.map(|it| format!("extra_time = {it}")),
        change
            .adjustment
            .map(|it| format!("minutes = {}, points = {}", it.minutes, it.points)),
    ];
    Vec::from_iter(values.into_iter().flatten()).join(", ")
}

impl Jury<'_> {
    pub fn audit_entries(self, Restricted(entries): Restricted<Vec<LogEntry>>) -> Vec<AuditEntry> {
        entries
            .into_iter()
            .filter_map(|entry| self.audit_entry(entry))
            .collect()
    }

    fn audit_entry(self, entry: LogEntry) -> Option<AuditEntry> {
        use AuditAction as Action;
        let state = self.state();
        let mut team = None;
        let mut problem = None;
        let mut submission = None;
        let mut details = String::new();
        let mut given_reason = String::new();
        let action = match entry.event {
            Event::Configured { summary, .. } => {
                details = summary;
                Action::ChangeSettings
            }
            Event::Thawed => Action::Thaw,
            Event::Refrozen => Action::Refreeze,
            Event::Finalized => Action::Finalize,
            Event::Reopened => Action::Reopen,
            Event::Published => Action::Publish,
            Event::JuryNamed(jury) => {
                details = names(&jury);
                Action::NameJury
            }
            Event::TeamAdded(added) => {
                team = Some(added.id);
                details = names(&added.members);
                Action::AddTeam
            }
            Event::TeamChanged {
                team: id,
                change,
                reason,
            } => {
                team = Some(id);
                details = describe(&change);
                given_reason = reason;
                if change.is_disqualified == Some(true) {
                    Action::Disqualify
                } else {
                    Action::ChangeTeam
                }
            }
            Event::Graded { team: id, grade } => {
                team = Some(id);
                details = grade
                    .as_ref()
                    .map(|it| format!("score = {}", it.score))
                    .unwrap_or_default();
                given_reason = grade.map(|it| it.reason).unwrap_or_default();
                Action::SetGrade
            }
            Event::TeamRemoved(id) => {
                team = Some(id);
                Action::RemoveTeam
            }
            Event::Ignored {
                submission: id,
                is_ignored,
                reason,
            } => {
                let ignored = state.submission(id)?;
                team = ignored.team;
                problem = Some(ignored.problem);
                submission = Some(id);
                given_reason = reason;
                if is_ignored {
                    Action::Ignore
                } else {
                    Action::Unignore
                }
            }
            Event::Clarified(message) => {
                team = message.to;
                problem = message.problem;
                details = message.text;
                if message.reply_to.is_some() {
                    Action::Answer
                } else {
                    Action::Announce
                }
            }
            Event::BalloonDelivered {
                team: id,
                problem: solved,
                is_delivered,
            } => {
                team = Some(id);
                problem = Some(solved);
                if is_delivered {
                    Action::DeliverBalloon
                } else {
                    Action::UndeliverBalloon
                }
            }
            Event::RejudgeStarted {
                submissions,
                reason,
                ..
            } => {
                details = format!("submissions = {}", submissions.len());
                given_reason = reason;
                Action::StartRejudge
            }
            Event::RejudgeApplied { .. } => Action::ApplyRejudge,
            Event::RejudgeDropped => Action::DropRejudge,
            Event::SimilarityChecked(_) => Action::CheckSimilarity,
            Event::Pinned(_)
            | Event::Transition
            | Event::WindowStarted { .. }
            | Event::UserRenamed(_)
            | Event::UserDeleted(_)
            | Event::Submitted(_)
            | Event::Judged { .. }
            | Event::Previewed { .. } => return None,
        };
        Some(AuditEntry {
            number: entry.number,
            time: entry.time,
            user: entry.actor?,
            action,
            team,
            team_name: team.and_then(|team| Some(state.team(team)?.name.clone())),
            problem: problem.and_then(|id| Some(state.problem(id)?.label.clone())),
            submission,
            details,
            reason: given_reason,
        })
    }
}
