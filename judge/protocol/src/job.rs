//! The messages of the queue: a worker claims a job, renews its lease, and delivers or releases it.

use engine::{Isolation, TestResult};
use problem::TestName;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Type};
use utoipa::openapi::{Ref, Schema};

use crate::{
    Checkpoint, Digest, HardeningSpec, JobId, JobOutcome, LanguageSet, Priority, ProblemMetadata,
    QueuePlace, SubmittedProgram,
};

/// What a worker reports about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Offer)]
pub struct WorkerInfo {
    /// Distinguishes this process from others with the same token.
    pub instance: String,
    /// The worker's release. It must be the server's, since verdicts may differ between releases.
    pub release: String,
    /// A hash of the worker's source code. If it is given, it must be the server's too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    pub languages: LanguageSet,
    /// `full`, `landlock` or `none`.
    #[schema(value_type = String)]
    pub isolation: Isolation,
    /// How many jobs the worker runs at once.
    pub slots: u32,
}

/// The exclusive right to run a job, which expires unless it is renewed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Lease {
    pub job: JobId,
    /// A random value that differs each time that the job is leased.
    pub key: String,
}

/// A job that a worker has claimed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Assignment)]
pub struct JobAssignment {
    pub lease: Lease,
    /// How long the lease lasts from each renewal, in milliseconds.
    pub lease_ms: u32,
    /// How often the job has been leased, this time included.
    pub tries: u32,
    /// The manifest of the problem's files.
    pub manifest: Digest,
    #[serde(rename = "work")]
    #[schema(value_type = Object)]
    pub spec: JobSpec,
    pub place: QueuePlace,
    /// What an earlier lease finished before it was preempted.
    #[schema(value_type = Option<Object>)]
    pub checkpoint: Option<Checkpoint>,
}

/// What a job is to do with its problem. An absent `answer` comes from the reference solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobSpec {
    Judge {
        program: SubmittedProgram,
    },
    /// A trial run on the user's own input, or else on the samples.
    Try {
        program: SubmittedProgram,
        input: Option<String>,
        /// Whether the reference solution must not answer the input.
        #[serde(default)]
        without_reference: bool,
    },
    Check {
        input: String,
        output: String,
        answer: Option<String>,
        #[serde(default)]
        without_reference: bool,
    },
    /// Generates a package's missing tests and infers its time limit. An upload is verified too.
    Prepare {
        origin: VersionOrigin,
        /// The tests that were added on the site, to be added to this package too.
        #[serde(default)]
        added_tests: Vec<TestSpec>,
    },
    AddTest(TestSpec),
    /// Makes one version with those of the tests that are valid and new.
    AddTests {
        tests: Vec<TestSpec>,
    },
    Harden(HardeningSpec),
    /// Compares a contest's submissions. The manifest's entry is a `SimilarityInput`.
    Similarity,
    /// Runs a submission again on one test, and keeps what it read and wrote.
    Inspect {
        program: SubmittedProgram,
        test: TestName,
    },
    /// Searches for a small input that a submission fails.
    Search {
        program: SubmittedProgram,
    },
}

/// A test to be added to a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestSpec {
    pub input: Digest,
    pub answer: Option<Digest>,
    /// The default is the next free number.
    pub name: Option<String>,
    pub sample: bool,
    /// The group's folder, for a name without one.
    #[serde(default)]
    pub group: Option<String>,
    /// Whether trailing white space is kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// Judges a submission.
    Judge,
    /// Runs a program without recording a submission.
    Try,
    /// Runs the checker on an output.
    Check,
    /// Makes a version from a package.
    Prepare,
    /// Makes a version with more tests.
    AddTest,
    /// Runs a submission again on one test, for an admin.
    Inspect,
    /// Searches for a small input that a submission fails.
    Search,
    /// Searches for what the tests miss, for an admin.
    Harden,
    /// Compares a contest's submissions, for its jury.
    Similarity,
}

impl JobKind {
    /// Whether the job makes a version of a problem. Such a job is kept for good.
    pub fn makes_version(self) -> bool {
        matches!(self, Self::Prepare | Self::AddTest)
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Judge => Priority::Submission,
            Self::Search | Self::Harden | Self::Similarity => Priority::Search,
            _ => Priority::Task,
        }
    }
}

impl JobSpec {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Judge { .. } => JobKind::Judge,
            Self::Try { .. } => JobKind::Try,
            Self::Check { .. } => JobKind::Check,
            Self::Prepare { .. } => JobKind::Prepare,
            Self::AddTest(_) | Self::AddTests { .. } => JobKind::AddTest,
            Self::Harden(_) => JobKind::Harden,
            Self::Similarity => JobKind::Similarity,
            Self::Inspect { .. } => JobKind::Inspect,
            Self::Search { .. } => JobKind::Search,
        }
    }
}

/// Where a version of a problem came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Origin)]
pub enum VersionOrigin {
    /// The server's folder of problems.
    Folder,
    /// An admin's upload.
    Upload,
    /// An admin added a test to the previous version.
    AddedTest,
}

/// Whether a submission or a task waits for a worker, is running or has its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = Status)]
pub enum JobStatus {
    Queued,
    Judging,
    Done,
}

/// How far a running job is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobProgress {
    /// The current step, such as `building`.
    #[serde(rename = "doing")]
    pub activity: String,
    pub tests: Vec<TestResult>,
}

/// A version of a problem whose files have all been stored on the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewVersion {
    pub manifest: Digest,
    #[serde(rename = "facts")]
    pub metadata: ProblemMetadata,
}

/// The heartbeat of a running job, which extends its lease.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Renewal)]
pub struct LeaseRenewal {
    pub lease: Lease,
    /// Absent if nothing has changed since the last renewal.
    #[schema(schema_with = progress_schema)]
    pub progress: Option<JobProgress>,
}

/// The result with which a worker ends a job.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Delivery)]
pub struct JobResult {
    pub lease: Lease,
    #[schema(schema_with = outcome_schema)]
    pub outcome: JobOutcome,
    /// The version that the job made, if the outcome is `revised`.
    #[serde(rename = "package")]
    #[schema(value_type = Option<Object>)]
    pub version: Option<NewVersion>,
}

/// A job that a worker returns to the queue unfinished.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Release)]
pub struct JobRelease {
    pub lease: Lease,
    /// What went wrong. Without a failure, the try does not count.
    pub failure: Option<String>,
    /// What the job has finished, if it was preempted.
    #[schema(value_type = Option<Object>)]
    pub checkpoint: Option<Checkpoint>,
}

// An outcome and progress have the JSON of the views that an admin gets, which the server describes.
fn outcome_schema() -> Ref {
    Ref::from_schema_name("Outcome")
}

fn progress_schema() -> Schema {
    let null = ObjectBuilder::new().schema_type(Type::Null);
    let progress = Ref::from_schema_name("Progress");
    Schema::OneOf(OneOfBuilder::new().item(progress).item(null).build())
}
