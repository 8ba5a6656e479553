//! A result, reduced to a level of [`Feedback`].

use contest::TestFeedback;
use engine::{Accounting, GroupResult, Isolation, TestResult, Verdict};
use protocol::JudgedProgram;
use serde::Serialize;
use utoipa::ToSchema;

use super::access::{Feedback, Sealed, SubmissionAccess};
use crate::model::{JobState, SecretFigures, failed_in_public};

const JUDGE_ERROR: &str =
    "the judge failed, through no fault of the submission; an admin can see why, and rejudge it";
const CANNOT_START: &str =
    "cannot start: it needs a loader, an interpreter or a library that the judge lacks";
/// CMS's checkers start with this each line that only the jury is to read.
const ADMIN_MESSAGE: &str = "ADMIN_MESSAGE:";

/// The result of one test.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = TestReport)]
pub struct TestView {
    /// Only admins see the name of a secret test. Others get `secret/1`, `secret/2`, ...
    pub name: String,
    #[schema(value_type = String, example = "WA")]
    pub verdict: Verdict,
    /// CPU time.
    pub time_ms: Option<f64>,
    pub wall_ms: Option<f64>,
    /// Peak memory.
    pub memory_kib: Option<u64>,
    /// The reason for the verdict.
    pub message: String,
    /// The fraction of the test's points, if the checker gave one.
    pub score: Option<f64>,
    /// The absolute points, if the checker gave those.
    pub points: Option<f64>,
    /// The start of the program's output on a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The end of the dialogue of an accepted interactive run. A failure's is in its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<String>,
    #[serde(skip)]
    pub is_sample: bool,
    /// The position among the problem's secret tests, from 1.
    #[serde(skip)]
    pub secret_number: Option<usize>,
    #[serde(skip)]
    pub is_perfect: bool,
    #[serde(skip)]
    _sealed: Sealed,
}

impl TestView {
    /// A run in which nothing is secret but the checker's remarks to the jury.
    pub(super) fn whole(test: TestResult, feedback: Feedback) -> Self {
        Self {
            is_perfect: test.is_perfect(),
            secret_number: test.number,
            dialogue: test.dialogue,
            name: test.name.to_string(),
            verdict: test.verdict,
            time_ms: test.time_ms,
            wall_ms: test.wall_ms,
            memory_kib: test.memory_kib,
            message: checker_message(test.message, feedback),
            score: test.score,
            points: test.points,
            output: test.output,
            is_sample: test.name.is_sample(),
            _sealed: Sealed,
        }
    }

    pub(super) fn list(
        tests: Vec<TestResult>,
        feedback: Feedback,
        figures: SecretFigures,
    ) -> Vec<Self> {
        let mut views = Vec::from_iter(tests.into_iter().map(|test| Self::whole(test, feedback)));
        for (position, test) in (1..).zip(views.iter_mut().filter(|test| !test.is_sample)) {
            let number = *test.secret_number.get_or_insert(position);
            if feedback < Feedback::Tests {
                test.name = format!("secret/{number}");
                test.score = None;
                test.points = None;
                test.time_ms = figures.time_ms(test.time_ms);
                test.wall_ms = figures.wall_ms(test.wall_ms);
                test.memory_kib = figures.memory_kib(test.memory_kib);
            }
        }
        if feedback == Feedback::Everything {
            return views;
        }
        for test in &mut views {
            let needed = if test.is_sample {
                Feedback::Samples
            } else {
                Feedback::Tests
            };
            // A checker that fails may print anything, even on a sample.
            if feedback < needed || test.verdict == Verdict::JudgeError {
                test.message.clear();
                test.output = None;
                test.dialogue = None;
            }
        }
        views
    }
}

/// The result of a group of tests.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = GroupReport)]
pub struct GroupView {
    /// Empty for the group of all tests.
    pub name: String,
    /// The verdict by the package's own rules.
    #[schema(value_type = String)]
    pub verdict: Verdict,
    pub score: f64,
    /// The maximum score, if there is one.
    pub max_score: Option<f64>,
    /// The groups that this one requires, and whose failure costs it points.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub blocked_by: Vec<String>,
}

/// The result of a program, with the fields of `judge run --json`.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Report)]
pub struct JudgementView {
    /// `AC`, `WA`, `PE`, `TLE`, `MLE`, `OLE`, `RE`, `CE` or `JE`.
    #[schema(value_type = String, example = "WA")]
    pub verdict: Verdict,
    /// The reason for a verdict other than AC. For CE it is the compiler's message.
    pub message: String,
    /// The fallback dialect of the build, if any, and likely causes of a failure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The points earned, on a scored problem.
    pub score: Option<f64>,
    /// The maximum score, on a scored problem.
    pub max_score: Option<f64>,
    /// `full`, `landlock` or `none`.
    #[schema(value_type = Option<String>)]
    pub isolation: Option<Isolation>,
    /// How time and memory were measured.
    #[schema(value_type = Option<String>)]
    pub accounting: Option<Accounting>,
    /// The tests that were judged, in order.
    pub tests: Vec<TestView>,
    /// The result of each group on a scored problem, starting with the group of all tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupView>,
    /// Whether the program compiled. If it did, a CE came from starting it on a test.
    pub built: bool,
    /// Whether this is the JE of a job that an admin ended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub cancelled: bool,
    /// The most CPU time and the most memory that a test took.
    #[serde(skip)]
    pub time_ms: Option<f64>,
    #[serde(skip)]
    pub memory_kib: Option<u64>,
    #[serde(skip)]
    pub is_perfect: bool,
    /// The index of the test that decided the verdict, if one did.
    #[serde(skip)]
    pub deciding_test: Option<usize>,
    #[serde(skip)]
    _sealed: Sealed,
}

impl JudgementView {
    pub(super) fn new(result: JudgedProgram, feedback: Feedback, figures: SecretFigures) -> Self {
        let JudgedProgram {
            judgement,
            built,
            cancelled,
        } = result;
        let time_ms = figures.time_ms(judgement.max_time_ms());
        let memory_kib = figures.memory_kib(judgement.max_memory_kib());
        let is_perfect = judgement.is_perfect();
        let deciding = judgement.deciding_test();
        let deciding_index = deciding.and_then(|test| judgement.tests.element_offset(test));
        let tests = TestView::list(judgement.tests, feedback, figures);
        let message = match (feedback, judgement.verdict) {
            (Feedback::Everything, _) => judgement.message,
            _ if cancelled => judgement.message,
            (_, Verdict::JudgeError) => judge_error(judgement.message, feedback),
            (Feedback::Verdicts, _) => String::new(),
            // A program can fake the loader's error message, and quote a secret input in it.
            (_, Verdict::CompileError) if built => CANNOT_START.into(),
            (_, Verdict::CompileError) => judgement.message,
            _ => deciding_index
                .map(|index| tests[index].message.clone())
                .unwrap_or_default(),
        };
        let group = |group: GroupResult| GroupView {
            name: group.name,
            verdict: group.verdict,
            score: group.score,
            max_score: group.max_score,
            blocked_by: group.blocked_by,
        };
        Self {
            verdict: judgement.verdict,
            message,
            notes: if feedback >= Feedback::Samples {
                judgement.notes
            } else {
                Vec::new()
            },
            score: judgement.score,
            max_score: judgement.max_score,
            isolation: judgement.isolation,
            accounting: judgement.accounting,
            tests,
            groups: judgement.groups.into_iter().map(group).collect(),
            built,
            cancelled,
            time_ms,
            memory_kib,
            is_perfect,
            deciding_test: deciding_index,
            _sealed: Sealed,
        }
    }
}

impl SubmissionAccess {
    /// The result, unless a contest gives no feedback on it.
    pub(super) fn judgement(self, result: JudgedProgram) -> Option<JudgementView> {
        let failed_in_public = failed_in_public(&result.judgement);
        let mut view = JudgementView::new(result, self.feedback, self.figures);
        if self.secret_tests < TestFeedback::Tests {
            // The number of tests would say which one failed, and a note why.
            let deciding = view
                .deciding_test
                .map(|index| view.tests[index].name.clone());
            view.tests.retain(|test| test.is_sample);
            view.deciding_test = view
                .tests
                .iter()
                .position(|test| Some(&test.name) == deciding.as_ref());
            view.notes.retain(|_| failed_in_public);
        }
        if self.secret_tests < TestFeedback::Groups {
            view.groups.clear();
        }
        if self.secret_tests == TestFeedback::None {
            view.score = None;
            view.time_ms = None;
            view.memory_kib = None;
            view.notes.clear();
            return failed_in_public.then_some(view);
        }
        Some(view)
    }

    /// A running job, without what its progress would tell about the secret tests.
    pub(super) fn job(self, mut job: JobState) -> JobState {
        if let Some(progress) = job
            .progress
            .as_mut()
            .filter(|_| self.secret_tests < TestFeedback::Tests)
        {
            progress.tests.retain(|test| test.name.is_sample());
        }
        job
    }
}

pub(super) fn checker_message(message: String, feedback: Feedback) -> String {
    if feedback == Feedback::Everything || !message.contains(ADMIN_MESSAGE) {
        return message;
    }
    let lines = message
        .lines()
        .filter_map(|line| match line.split_once(ADMIN_MESSAGE) {
            Some((before, _)) => {
                Some(before.trim_end_matches([':', ' '])).filter(|it| !it.is_empty())
            }
            None => Some(line),
        });
    lines.collect::<Vec<_>>().join("\n")
}

/// The cause of a JE, or else a message that names none.
pub(super) fn judge_error(cause: String, feedback: Feedback) -> String {
    if feedback == Feedback::Everything {
        cause
    } else {
        JUDGE_ERROR.into()
    }
}
