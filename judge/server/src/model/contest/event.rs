//! The entries of a contest's log.

use contest::{Settings, Timestamp};
use protocol::{BackgroundJobId, ProblemId, SubmissionId, TeamId, UserId, UserName};
use serde::{Deserialize, Serialize};

use super::{
    Clarification, ContestResult, ContestSubmission, ManualGrade, Person, Pin, Team, TeamChange,
};

#[derive(Clone, Debug)]
pub struct LogEntry {
    /// Entries are numbered from 1, without gaps, in the transaction of their change.
    pub number: u64,
    pub time: Timestamp,
    /// The organiser or jury member who did it, by their name at the time.
    pub actor: Option<UserName>,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The first event of every log. `problems` are those of the settings, in their order, and
    /// `summary` lists the keys that changed.
    Configured {
        settings: Box<Settings>,
        problems: Vec<ProblemId>,
        summary: String,
    },
    Pinned(Pin),
    /// The contest started, froze or ended. The entry's time says which.
    Transition,
    Thawed,
    /// The thaw is taken back.
    Refrozen,
    Finalized,
    Reopened,
    Published,
    JuryNamed(Vec<Person>),
    TeamAdded(Team),
    TeamChanged {
        team: TeamId,
        change: TeamChange,
        reason: String,
    },
    TeamRemoved(TeamId),
    Graded {
        team: TeamId,
        grade: Option<ManualGrade>,
    },
    WindowStarted {
        team: TeamId,
        time: Timestamp,
    },
    UserRenamed(Person),
    UserDeleted(UserId),
    Submitted(ContestSubmission),
    Judged {
        submission: SubmissionId,
        result: ContestResult,
    },
    Ignored {
        submission: SubmissionId,
        is_ignored: bool,
        reason: String,
    },
    Clarified(Clarification),
    BalloonDelivered {
        team: TeamId,
        problem: ProblemId,
        is_delivered: bool,
    },
    RejudgeStarted {
        submissions: Vec<SubmissionId>,
        pins: Vec<Pin>,
        reason: String,
    },
    Previewed {
        rejudge: u32,
        submission: SubmissionId,
        result: ContestResult,
    },
    /// `requeued` missed the preview, and are now judged by the versions that it pins.
    RejudgeApplied {
        requeued: Vec<SubmissionId>,
    },
    RejudgeDropped,
    /// A similarity check was queued as this job.
    SimilarityChecked(BackgroundJobId),
}

impl Event {
    /// The users whom the event brings into the contest.
    pub fn people(&self) -> &[Person] {
        match self {
            Self::JuryNamed(people) => people,
            Self::TeamAdded(team) => &team.members,
            Self::TeamChanged { change, .. } => change.members.as_deref().unwrap_or_default(),
            Self::Submitted(submission) => std::slice::from_ref(&submission.author),
            _ => &[],
        }
    }
}
