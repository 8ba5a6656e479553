//! The panel that shows the result or the progress of a submission or a background job.

use askama::Template;
use engine::Verdict;
use protocol::JobStatus;

use super::format::{Label, WithUnit, points, subtask_label};
use super::grade::{Grade, Graded};
use super::locale::{Message, translate_error};
use super::run_details::{Replay, RunDetails};
use crate::policy::{GroupView, JudgementView, LiveStatus, TestView, VisibleProblem};

/// How many tests that have not run yet get an empty tile.
const MAX_PENDING_TESTS: usize = 300;

/// The line at the top of a panel.
#[derive(Default)]
pub struct Headline {
    /// The CSS class for the colour.
    pub tone: &'static str,
    /// The verdict or the status.
    pub title: String,
    pub note: String,
    /// Measurements, each with its name.
    pub totals: Vec<(Message, String)>,
}

impl Headline {
    pub fn new(tone: &'static str, title: impl Into<String>, note: impl Into<String>) -> Self {
        Self {
            tone,
            title: title.into(),
            note: note.into(),
            totals: Vec::new(),
        }
    }

    pub fn of(grade: Grade, note: impl Into<String>) -> Self {
        Self::new(grade.tone(), grade.label(), note)
    }

    /// Adds the time and the memory, if a program ran.
    pub fn with_usage(mut self, time_ms: Option<f64>, memory_kib: Option<u64>) -> Self {
        if time_ms.is_some() {
            (self.totals).extend([
                (t!("Time" in "used"), time_ms.with_unit()),
                (t!("Memory"), memory_kib.with_unit()),
            ]);
        }
        self
    }
}

#[derive(Default, Template)]
#[template(path = "parts/result.html")]
pub struct ResultPanel {
    pub headline: Headline,
    /// Whether no running worker can do the job.
    pub no_worker: bool,
    /// A longer message, with its title.
    pub message: Option<(Message, String)>,
    /// The dialect that was used, and likely causes of a failure.
    pub notes: Vec<String>,
    /// The tests so far.
    pub tests: Vec<TestView>,
    /// Whether the secret tests are withheld, so that a list of tests would mislead.
    pub has_only_samples: bool,
    /// How many more tests may run.
    pub pending_tests: usize,
    /// How many samples the problem has.
    pub sample_tests: usize,
    /// The groups that are worth points.
    pub groups: Vec<GroupView>,
    /// The runs that this reader may see in detail.
    pub cases: Vec<RunDetails>,
    pub replays: Vec<Replay>,
    /// The URL of the visualizer, if there is one.
    pub visualizer: Option<String>,
}

impl ResultPanel {
    pub fn new(headline: Headline) -> Self {
        Self {
            headline,
            ..Self::default()
        }
    }

    /// Adds a message, unless it is empty.
    pub fn with_message(mut self, title: Message, message: &str) -> Self {
        self.message = (!message.trim().is_empty()).then(|| (title, message.into()));
        self
    }

    /// Enables the replays, if the problem has a visualizer.
    pub fn with_visualizer(mut self, problem: &VisibleProblem) -> Self {
        let address = |_| format!("{}/visualizer", problem.url());
        self.visualizer = problem.metadata().visualizer.map(address);
        self
    }

    /// A job that is queued or running, with about this many tests.
    pub fn pending(status: JobStatus, live: &LiveStatus, tests: usize) -> Self {
        let progress = live.progress.as_ref();
        let done = progress.map_or(Vec::new(), |progress| progress.tests.clone());
        let note = match status {
            JobStatus::Queued => t!("waiting for a worker").into(),
            _ => translate_error(progress.map_or("", |progress| &progress.activity)),
        };
        Self {
            no_worker: live.no_worker,
            pending_tests: tests.saturating_sub(done.len()).min(MAX_PENDING_TESTS),
            headline: Headline::new("busy", status.label(), note),
            sample_tests: done.iter().filter(|test| test.is_sample).count(),
            tests: done,
            ..Self::default()
        }
    }

    /// `problem` is the version that gave the result, if the viewer may see it.
    pub fn judged(result: &JudgementView, problem: Option<&VisibleProblem>) -> Self {
        let sample_tests = result.tests.iter().filter(|test| test.is_sample).count();
        let sample_tests = problem.map_or(sample_tests, |it| it.metadata().judging.sample_tests);
        let mut panel = Self {
            notes: result.notes.clone(),
            tests: result.tests.clone(),
            groups: result.groups.clone(),
            sample_tests,
            ..Self::default()
        };
        panel.groups.retain(|group| !group.name.is_empty());
        let deciding = result.deciding_test;
        let note = match (deciding, result.tests.len()) {
            (Some(index), _) if result.tests[index].is_sample => {
                t!("on test {number}").with("number", index + 1).into()
            }
            (Some(index), _) => t!("on test {number}, which is secret")
                .with("number", panel.number(&index))
                .into(),
            (None, 0) => String::new(),
            (None, count) => t!("after {count} test", "after {count} tests")
                .count(count)
                .into(),
        };
        let mut headline = Headline::of(result.grade(), note);
        let score = points(result.score, result.max_score);
        headline
            .totals
            .extend(score.map(|score| (t!("Points"), score)));
        panel.headline = headline.with_usage(result.time_ms, result.memory_kib);
        let mut is_explained = false;
        if let Some(problem) = problem {
            for (index, test) in result.tests.iter().enumerate() {
                is_explained |= panel.add_sample(test, problem) && deciding == Some(index);
            }
            panel = panel.with_visualizer(problem);
        }
        match result.verdict {
            Verdict::CompileError => {
                panel.with_message(t!("The compiler's message"), &result.message)
            }
            _ if is_explained => panel,
            Verdict::JudgeError => {
                panel.with_message(t!("The reason"), &translate_error(&result.message))
            }
            _ => panel.with_message(t!("The reason"), &result.message),
        }
    }

    /// The same without a count of tests, for a result that lists only the samples.
    pub fn without_secret_tests(mut self, result: &JudgementView) -> Self {
        if result.deciding_test.is_none() {
            self.headline.note = match result.verdict {
                Verdict::Accepted | Verdict::CompileError | Verdict::JudgeError => "",
                _ => t!("on a secret test").as_str(),
            }
            .into();
        }
        self.has_only_samples = true;
        self
    }

    /// Whether every test has its time and memory, which may be withheld for secret ones.
    fn has_figures(&self) -> bool {
        (self.tests.iter()).all(|test| test.is_sample || test.time_ms.is_some())
    }

    /// Adds a test's details if it is a sample, and returns whether it did.
    fn add_sample(&mut self, test: &TestView, problem: &VisibleProblem) -> bool {
        let mut samples = (1..).zip(&problem.metadata().samples);
        // The policy gives readers other than the author neither an output nor a reason.
        let is_shown = test.output.is_some() || test.dialogue.is_some() || !test.message.is_empty();
        let Some((number, sample)) =
            samples.find(|(_, sample)| is_shown && sample.name == test.name)
        else {
            return false;
        };
        let title = t!("Sample {number}").with("number", number);
        if let Some(output) = test.output.as_ref().filter(|_| !sample.cut) {
            let texts = [sample.input.as_str(), output];
            (self.replays).push(Replay::new(
                title.clone(),
                texts,
                Some(test.verdict),
                &test.message,
            ));
        }
        let is_special = problem.metadata().judging.special_checker;
        let mut case = RunDetails::of_sample(title.into(), sample, test, is_special);
        case.is_open = !test.is_perfect && !self.cases.iter().any(|case| case.is_open);
        self.cases.push(case);
        true
    }

    /// The number in the problem of the test at this index, which counts skipped tests too.
    fn number(&self, index: &usize) -> usize {
        let earlier = self.tests[..=*index]
            .iter()
            .filter(|test| !test.is_sample)
            .count();
        match self.tests[*index].secret_number {
            Some(number) if number != earlier => self.sample_tests + number,
            _ => index + 1,
        }
    }

    /// Why a subtask earns less than its tests' verdicts suggest, if there is a known cause.
    fn group_cause(&self, group: &GroupView) -> Option<String> {
        let required: Vec<_> = group
            .blocked_by
            .iter()
            .map(|name| subtask_label(name))
            .collect();
        if !required.is_empty() {
            return Some(
                t!("It counts only as far as this is solved: {subtasks}")
                    .with("subtasks", required.join(", "))
                    .into(),
            );
        }
        let is_partial = group.verdict == Verdict::Accepted && !group.grade().is_perfect();
        is_partial.then(|| t!("Some outputs earn only a part of their points").into())
    }

    fn group_points(&self, group: &GroupView) -> String {
        points(Some(group.score), group.max_score).unwrap_or_default()
    }

    /// The replay to open with: the first that failed.
    fn first_replay(&self) -> usize {
        (self.replays.iter().position(|replay| replay.is_failed)).unwrap_or(0)
    }
}
