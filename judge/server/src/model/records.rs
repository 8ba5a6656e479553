//! Problems, submissions and jobs as they are stored. No record is `Serialize`, and the store hands
//! them out as [`Restricted`](crate::policy::Restricted).

use engine::Verdict;
use problem::LanguageId;
use protocol::{
    BackgroundJobId, Digest, JobKind, JobOutcome, JobProgress, JobStatus, JudgedProgram,
    LanguageSet, ProblemId, ProblemMetadata, ResultId, Slug, SubmissionId, UserId, UserName,
    VersionId, WorkerName,
};
use serde::{Deserialize, Serialize};

use super::{Disclosure, DisclosureOverrides, Timestamp, Title};

/// The facts of a problem that decide who may see it and its submissions.
#[derive(Clone, Copy, Debug)]
pub struct ProblemVisibility {
    pub id: ProblemId,
    pub hidden: bool,
    /// Whether a contest in which some team has time left has the problem.
    pub awaited: bool,
    /// Whether one of those contests is not a class's assignment.
    pub contested: bool,
    /// The current version. A problem has none until its first package is prepared.
    pub current_version: Option<VersionId>,
    pub login_required: bool,
    pub overrides: DisclosureOverrides,
    /// The problem's own settings together with the site's.
    pub disclosure: Disclosure,
}

#[derive(Clone, Debug)]
pub struct ProblemRecord {
    pub id: ProblemId,
    pub slug: Slug,
    pub title: Title,
    pub source: Option<String>,
    pub submissions: u64,
    pub accepted: u64,
    /// How often the user in the query's scope has submitted, if at all.
    pub attempts: Option<u64>,
    /// That user's first perfect submission.
    pub solved_by: Option<SubmissionId>,
    pub visibility: ProblemVisibility,
}

/// One version of a problem, which never changes.
#[derive(Clone, Debug)]
pub struct Version {
    pub id: VersionId,
    /// The number, from 1.
    pub number: u32,
    pub manifest: Digest,
    pub metadata: ProblemMetadata,
}

/// The job of a submission or a background job, which exists until there is a result.
#[derive(Clone, Debug)]
pub struct JobState {
    pub needs: LanguageSet,
    pub is_leased: bool,
    pub progress: Option<JobProgress>,
}

impl JobState {
    pub fn status(job: Option<&Self>) -> JobStatus {
        match job {
            None => JobStatus::Done,
            Some(job) if job.is_leased => JobStatus::Judging,
            Some(_) => JobStatus::Queued,
        }
    }
}

#[derive(Clone, Debug)]
pub struct SubmissionRecord {
    pub id: SubmissionId,
    pub author_id: UserId,
    pub author: UserName,
    pub problem: Slug,
    pub problem_title: Title,
    pub language: LanguageId,
    /// The name of the first file.
    pub file_name: String,
    pub size: u64,
    pub submitted_at: Timestamp,
    /// The verdict and the totals of the last result, which a rejudge in progress has outdated.
    pub verdict: Option<Verdict>,
    pub totals: Option<ResultTotals>,
    /// The current result and the number of the version that gave it. Lists leave these out.
    pub result: Option<JudgedProgram>,
    pub version: Option<u32>,
    pub contest: Option<Slug>,
    /// Whether that contest is not yet published, and so decides who sees the submission.
    pub withheld: bool,
    pub visibility: ProblemVisibility,
    pub job: Option<JobState>,
}

/// The part of a result that is stored beside its submission, so that lists read no results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResultTotals {
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub time_ms: Option<f64>,
    pub memory_kib: Option<u64>,
}

/// One judging of a submission.
#[derive(Clone, Debug)]
pub struct ResultRecord {
    pub id: ResultId,
    pub version: u32,
    pub judged_at: Timestamp,
    pub worker: Option<WorkerName>,
    pub is_current: bool,
    pub result: JudgedProgram,
}

#[derive(Clone, Debug)]
pub struct BackgroundJobRecord {
    pub id: BackgroundJobId,
    pub kind: JobKind,
    /// The user who asked for the job, unless the server did.
    pub owner: Option<UserId>,
    pub problem: Slug,
    pub problem_title: Title,
    pub created_at: Timestamp,
    pub outcome: Option<JobOutcome>,
    pub visibility: ProblemVisibility,
    pub job: Option<JobState>,
}
