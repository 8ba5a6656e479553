//! What a worker needs in order to share its slots fairly: priorities, the backlog and checkpoints.

use engine::TestResult;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{HardeningCheckpoint, UserId};

/// The classes of the queue, the most urgent first. The numbers are stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    strum::FromRepr,
)]
#[serde(rename_all = "snake_case")]
#[repr(u8)]
pub enum Priority {
    /// A submission that counts in a contest.
    Contest = 4,
    /// Those of a team whose job had to make way for others, and a contest's rejudges.
    SlowContest = 6,
    Submission = 10,
    /// Trial runs, checks, and admins' tasks.
    Task = 20,
    /// The submissions of a user whose job had to make way for others.
    SlowSubmission = 30,
    SlowTask = 40,
    Rejudge = 50,
    /// The search for a small failing input, for what the tests miss, or for similar solutions.
    Search = 60,
}

impl Priority {
    /// The class that a job moves to when it is preempted.
    pub fn demoted(self) -> Self {
        match self {
            Self::Contest => Self::SlowContest,
            Self::Submission => Self::SlowSubmission,
            Self::Task => Self::SlowTask,
            other => other,
        }
    }

    /// Whether the job goes before all practice, and runs on one core whatever the load.
    pub fn is_contest(self) -> bool {
        self <= Self::SlowContest
    }

    /// Whether someone waits for this job who has not yet had a slot for long.
    pub fn is_urgent(self) -> bool {
        self.demoted() != self
    }
}

/// Whose turn a job takes, and in which class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct QueuePlace {
    pub priority: Priority,
    /// Null for rejudges and the server's own jobs.
    pub owner: Option<UserId>,
}

/// The front of the queue, as far as one worker can run it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Backlog {
    /// Each place once, however many jobs wait there.
    pub waiting: Vec<QueuePlace>,
    /// How many jobs all running workers can have at once.
    pub slots: u32,
}

/// What a preempted job has done, and need not do again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    tests: Vec<CompletedTest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hardening: Option<HardeningCheckpoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct CompletedTest {
    result: TestResult,
    /// A result's own JSON leaves this out.
    reached_task_limit: bool,
}

impl Checkpoint {
    pub fn new(tests: Vec<TestResult>) -> Self {
        let complete = |result: TestResult| CompletedTest {
            reached_task_limit: result.reached_task_limit,
            result,
        };
        let tests = tests.into_iter().map(complete).collect();
        Self {
            tests,
            hardening: None,
        }
    }

    pub fn into_tests(self) -> impl Iterator<Item = TestResult> {
        self.tests.into_iter().map(|test| TestResult {
            reached_task_limit: test.reached_task_limit,
            ..test.result
        })
    }
}
