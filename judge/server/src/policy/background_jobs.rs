//! The view of a background job: a trial run, a check, a search, or the making of a version.

use engine::{Excerpt, Verdict};
use protocol::{
    BackgroundJobId, Digest, HardeningReport, JobKind, JobOutcome, JobStatus, LanguageSet,
    RevisionReport, RunText, Slug,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::access::{Feedback, Restricted, Sealed, Viewer};
use super::live::LiveStatus;
use super::results::{JudgementView, TestView, checker_message, judge_error};
use crate::error::Result;
use crate::model::{BackgroundJobRecord, JobState, SecretFigures, Timestamp, Title};

/// A job other than judging a submission.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = TaskView)]
pub struct BackgroundJobView {
    pub id: BackgroundJobId,
    pub kind: JobKind,
    pub status: JobStatus,
    pub problem: Slug,
    #[schema(value_type = String)]
    pub problem_title: Title,
    pub created_at: Timestamp,
    /// Whether only admins see the problem.
    #[serde(skip)]
    pub is_problem_hidden: bool,
    /// Null until the task is done.
    pub outcome: Option<OutcomeView>,
    #[serde(flatten)]
    pub live: LiveStatus,
    #[serde(skip)]
    _sealed: Sealed,
}

impl BackgroundJobView {
    /// `workers` are the languages of each running worker.
    pub fn new(
        viewer: Viewer,
        Restricted(record): Restricted<BackgroundJobRecord>,
        workers: &[LanguageSet],
    ) -> Result<Self> {
        let feedback = viewer.background_job_feedback(&record)?;
        Ok(Self {
            id: record.id,
            kind: record.kind,
            status: JobState::status(record.job.as_ref()),
            problem: record.problem,
            problem_title: record.problem_title,
            created_at: record.created_at,
            is_problem_hidden: record.visibility.hidden,
            outcome: record
                .outcome
                .map(|outcome| OutcomeView::new(outcome, feedback)),
            live: LiveStatus::new(record.job, feedback, SecretFigures::Shown, (), workers),
            _sealed: Sealed,
        })
    }
}

/// What a job produced.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = Outcome)]
pub enum OutcomeView {
    /// A program was judged, on all tests or on the samples.
    Judged(JudgementView),
    /// A program ran on the user's own input.
    Ran(CustomRunView),
    /// The checker gave a verdict on an output.
    Checked {
        #[schema(value_type = String)]
        verdict: Verdict,
        message: String,
        /// The fraction of the points, if the checker gave one.
        score: Option<f64>,
    },
    /// A version of the problem was made.
    Revised(RevisionReport),
    /// The request is at fault.
    Refused { message: String },
    /// The judge, or one of the problem's programs, is at fault. Only admins see the cause.
    Failed { message: String },
    /// A submission ran again on one test, or on a small input that it fails.
    Detailed(Box<DetailedRunView>),
    /// A search found no small failing input.
    NotFound { message: String },
    /// The search for what the tests miss has ended. Only admins see such a task.
    Hardened(Box<HardeningReport>),
    /// A similarity check has ended. Its pairs are at the route of the contest's jury.
    Compared,
    /// An admin ended the task.
    Cancelled,
}

/// A run with its input, output and answer.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = DetailedRun)]
pub struct DetailedRunView {
    pub test: TestView,
    pub input: Option<RunTextView>,
    pub output: Option<RunTextView>,
    pub answer: Option<RunTextView>,
    /// The start and the end of the program's standard error.
    pub stderr: String,
}

impl DetailedRunView {
    /// The hash of `input`, `output` or `answer`, if that is stored whole.
    fn file(&self, name: &str) -> Option<Digest> {
        let texts = [
            ("input", &self.input),
            ("output", &self.output),
            ("answer", &self.answer),
        ];
        let (_, text) = texts.into_iter().find(|(own, _)| *own == name)?;
        text.as_ref()?.file
    }
}

/// The input, the output or the answer of a run.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = RunText)]
pub struct RunTextView {
    /// The text, or the part of a long one around the first difference.
    pub text: String,
    /// The number of the line in which `text` starts, from 1.
    pub first_line: usize,
    /// Whether `text` is only a part. The task's files then have the whole.
    pub cut: bool,
    /// The size of the whole in bytes.
    pub size: u64,
    #[serde(skip)]
    pub excerpt: Excerpt,
    #[serde(skip)]
    file: Option<Digest>,
}

impl RunTextView {
    pub fn is_stored(&self) -> bool {
        self.file.is_some()
    }

    fn new(
        RunText {
            excerpt,
            size,
            file,
        }: RunText,
    ) -> Self {
        Self {
            text: excerpt.text(),
            first_line: excerpt.first_line,
            cut: !excerpt.is_whole(),
            size,
            excerpt,
            file,
        }
    }
}

/// A run on the user's own input.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = OwnRun)]
pub struct CustomRunView {
    pub test: TestView,
    /// The start and the end of the program's standard error.
    pub stderr: String,
    /// Why the output was not checked, if it was not. AC then only means that the run ended well.
    pub unchecked: Option<String>,
}

impl OutcomeView {
    /// The hash of the task's file of this name, if there is one.
    pub fn file(&self, name: &str) -> Option<Digest> {
        match self {
            Self::Detailed(run) => run.file(name),
            Self::Hardened(report) => report.files().find(|file| file.to_string() == name),
            _ => None,
        }
    }

    fn new(outcome: JobOutcome, feedback: Feedback) -> Self {
        match outcome {
            JobOutcome::Judged(result) => {
                Self::Judged(JudgementView::new(result, feedback, SecretFigures::Shown))
            }
            // The user wrote the input, so nothing in a custom run or a check is secret.
            JobOutcome::Ran(run) => Self::Ran(CustomRunView {
                test: TestView::whole(run.test, feedback),
                stderr: run.stderr,
                unchecked: run.unchecked,
            }),
            JobOutcome::Checked {
                verdict,
                message,
                score,
            } => Self::Checked {
                verdict,
                message: checker_message(message, feedback),
                score,
            },
            JobOutcome::Detailed(run) => Self::Detailed(Box::new(DetailedRunView {
                test: TestView::whole(run.test, feedback),
                input: run.input.map(RunTextView::new),
                output: run.output.map(RunTextView::new),
                answer: run.answer.map(RunTextView::new),
                stderr: run.stderr,
            })),
            JobOutcome::NotFound { message } => Self::NotFound { message },
            JobOutcome::Hardened(report) => Self::Hardened(report),
            JobOutcome::Compared(_) => Self::Compared,
            JobOutcome::Cancelled => Self::Cancelled,
            JobOutcome::Revised(report) => Self::Revised(report),
            JobOutcome::Refused { message } => Self::Refused { message },
            JobOutcome::Failed { message } => Self::Failed {
                message: judge_error(message, feedback),
            },
        }
    }
}
