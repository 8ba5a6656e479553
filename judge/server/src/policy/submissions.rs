//! The views of a submission.

use engine::Verdict;
use problem::LanguageId;
use protocol::{JobStatus, LanguageSet, ResultId, Slug, SubmissionId, UserName, WorkerName};
use serde::Serialize;
use utoipa::ToSchema;

use super::access::{Restricted, Sealed, SubmissionAccess, Viewer};
use super::live::LiveStatus;
use super::results::{JudgementView, TestView};
use crate::error::{Result, SiteError};
use crate::model::{JobState, ResultRecord, SubmissionRecord, Timestamp, Title};

/// What every view of a submission has.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionHead {
    pub id: SubmissionId,
    /// A rejudge sets this back to `queued`.
    pub status: JobStatus,
    /// The author.
    pub user: UserName,
    pub problem: Slug,
    #[schema(value_type = String)]
    pub problem_title: Title,
    /// The ID of the language.
    #[schema(value_type = String)]
    pub language: LanguageId,
    /// The total size of the files in bytes.
    pub size: u64,
    pub submitted_at: Timestamp,
    /// The contest that it was submitted in, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contest: Option<Slug>,
    /// Until that contest is published: whether it came after the end, and so does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub too_late: Option<bool>,
    /// Whether that contest is not yet published.
    #[serde(skip)]
    pub is_withheld: bool,
    #[serde(skip)]
    access: SubmissionAccess,
}

impl SubmissionHead {
    pub fn new(viewer: Viewer, Restricted(record): &Restricted<SubmissionRecord>) -> Result<Self> {
        let access = viewer.submission_access(record)?;
        Ok(Self {
            access,
            id: record.id,
            status: JobState::status(record.job.as_ref()),
            user: record.author.clone(),
            problem: record.problem.clone(),
            // A problem may have got a new title since it was hidden.
            problem_title: if access.problem {
                record.problem_title.clone()
            } else {
                Title::from_stored(record.problem.to_string())
            },
            language: record.language.clone(),
            size: record.size,
            submitted_at: record.submitted_at,
            contest: record.contest.clone(),
            too_late: viewer
                .contest
                .and_then(|contest| Some(contest.submission(record.id)?.too_late)),
            is_withheld: record.withheld,
        })
    }

    pub fn source_grant(&self) -> Result<SourceGrant> {
        let grant = self.access.source.then_some(SourceGrant(self.id));
        grant.ok_or(SiteError::Forbidden(
            "only its author and admins may read a source",
        ))
    }

    /// Whether the viewer may have a test run again, and see its input, output and answer.
    pub fn allows_inspection(&self) -> bool {
        self.access.feedback >= super::Feedback::Tests
    }

    /// Authors see their own submissions to a hidden problem, but not the problem.
    pub fn shows_problem(&self) -> bool {
        self.access.problem
    }

    /// Whether results list the secret tests. A contest may withhold even their number.
    pub fn lists_secret_tests(&self) -> bool {
        self.access.secret_tests == contest::TestFeedback::Tests
    }

    /// Fails unless the viewer may ask for a small input that this result's program fails.
    pub fn require_failing_input(&self, result: Option<&JudgementView>) -> Result<()> {
        if !self.access.failing_input {
            return Err(SiteError::Forbidden(
                "an admin has not allowed the search for a failing input here",
            ));
        }
        let tests = result.map_or(&[][..], |result| &result.tests);
        let has_failed = |test: &TestView| {
            !test.is_sample && !test.is_perfect && test.verdict != Verdict::JudgeError
        };
        if result.is_none_or(|result| result.is_perfect) || !tests.iter().any(has_failed) {
            return Err(SiteError::invalid(
                "this submission has failed no secret test",
            ));
        }
        Ok(())
    }

    /// One of this submission's results, unless its contest gives no feedback.
    pub fn result(&self, Restricted(record): Restricted<ResultRecord>) -> Option<ResultView> {
        Some(ResultView {
            id: record.id,
            version: record.version,
            judged_at: record.judged_at,
            worker: record.worker.filter(|_| self.access.worker),
            current: record.is_current,
            result: self.access.judgement(record.result)?,
        })
    }
}

/// Proof that the viewer may read a submission's source. The store returns none without one.
#[derive(Clone, Copy, Debug)]
pub struct SourceGrant(pub(super) SubmissionId);

impl SourceGrant {
    pub fn submission(self) -> SubmissionId {
        self.0
    }
}

/// The totals of a result that lists show.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Figures)]
pub struct TotalsView {
    /// The points earned, on a scored problem.
    pub score: Option<f64>,
    /// The maximum score, on a scored problem.
    pub max_score: Option<f64>,
    /// The most CPU time that a test took.
    pub time_ms: Option<f64>,
    /// The most memory that a test took.
    pub memory_kib: Option<u64>,
}

/// A submission in a list. The verdict and the totals are null until it is done.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionSummary {
    #[serde(flatten)]
    pub head: SubmissionHead,
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
    #[serde(flatten)]
    pub totals: TotalsView,
    #[serde(skip)]
    _sealed: Sealed,
}

impl SubmissionSummary {
    pub fn new(viewer: Viewer, record: Restricted<SubmissionRecord>) -> Result<Self> {
        let head = SubmissionHead::new(viewer, &record)?;
        let is_done = head.status == JobStatus::Done;
        let totals = record.0.totals.filter(|_| is_done).unwrap_or_default();
        let figures = head.access.figures;
        Ok(Self {
            head,
            verdict: record.0.verdict.filter(|_| is_done),
            totals: TotalsView {
                score: totals.score,
                max_score: totals.max_score,
                time_ms: figures.time_ms(totals.time_ms),
                memory_kib: figures.memory_kib(totals.memory_kib),
            },
            _sealed: Sealed,
        })
    }
}

/// A submission, as far as the caller may see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionView {
    #[serde(flatten)]
    pub head: SubmissionHead,
    /// The name of the first file. Callers other than the author and admins get the ID.
    pub submission: String,
    /// The result, once the submission is done, unless its contest gives no feedback.
    #[serde(flatten)]
    pub result: Option<JudgementView>,
    /// The number of the problem's version that gave the result.
    pub version: Option<u32>,
    #[serde(flatten)]
    pub live: LiveStatus,
    #[serde(skip)]
    _sealed: Sealed,
}

impl SubmissionView {
    /// `workers` are the languages of each running worker.
    pub fn new(
        viewer: Viewer,
        record: Restricted<SubmissionRecord>,
        workers: &[LanguageSet],
    ) -> Result<Self> {
        let head = SubmissionHead::new(viewer, &record)?;
        let SubmissionAccess {
            feedback,
            figures,
            source,
            ..
        } = head.access;
        let Restricted(record) = record;
        let result = record
            .result
            .and_then(|result| head.access.judgement(result));
        let job = record.job.map(|job| head.access.job(job));
        let summary = result
            .as_ref()
            .map(|result| (result.verdict, result.time_ms));
        Ok(Self {
            submission: if source {
                record.file_name
            } else {
                head.id.to_string()
            },
            head,
            result,
            version: record.version,
            live: LiveStatus::new(job, feedback, figures, (record.version, summary), workers),
            _sealed: Sealed,
        })
    }
}

/// One judging of a submission.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ResultView {
    pub id: ResultId,
    /// The number of the problem's version that gave the result.
    pub version: u32,
    pub judged_at: Timestamp,
    /// Null unless the caller is an admin.
    pub worker: Option<WorkerName>,
    /// Whether this is the result that counts. Exactly one is.
    pub current: bool,
    #[serde(flatten)]
    pub result: JudgementView,
}
