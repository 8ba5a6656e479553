//! The job that runs `harden`, and then the site's accepted submissions on the tests that it found.
//!
//! A search cannot be resumed, so it runs in *rounds*, each of which starts from the tests that the
//! earlier ones found. The first round takes all of the time. A round is dropped as soon as another
//! job needs the slot, and the next is then half as long. One of the least length runs to its end.

use std::fs;
use std::time::Duration;

use engine::{JudgeOptions, StopPolicy, Verdict};
use problem::{Expectation, Problem, Submission, Test, TestData, TestName};
use protocol::{
    AcceptedSubmission, Digest, DisputedInput, FailingAcceptedSubmission, HardeningCheckpoint,
    HardeningReport, HardeningSpec, JobOutcome, ProposedTest, StoredText, SubmissionImpact,
};
use setter::{Disagreement, HardenOptions};

use super::context::{JobContext, Result};
use super::rounds::merge;
use crate::error::JobError;
use crate::version::Content;

const MIN_ROUND_SECONDS: u32 = 10;
/// Each target takes as much of the search's time as all mutants of one solution do.
const MAX_TARGETS: usize = 8;
const MAX_SHOWN_BYTES: usize = 2 << 10;

fn head(text: &str) -> String {
    let mut indices = (0..=MAX_SHOWN_BYTES).rev();
    let end = indices.find(|&index| text.is_char_boundary(index));
    text[..end.unwrap_or(0)].to_owned()
}

impl JobContext<'_> {
    fn store_text(&self, text: String) -> Result<StoredText> {
        let stored = StoredText {
            text: head(&text),
            size: text.len() as u64,
            file: Digest::of(text.as_bytes()),
        };
        let content = Content::Bytes(text.into_bytes());
        (self.leased).retry(|| self.api.upload(stored.file, &content))?;
        Ok(stored)
    }

    fn store_disputed(&self, all: Vec<Disagreement>) -> Result<Vec<DisputedInput>> {
        let store = |found: Disagreement| {
            Ok(DisputedInput {
                path: found.path,
                verdict: found.verdict,
                message: head(&found.message),
                input: self.store_text(found.input)?,
                output: found.output.as_deref().map(head),
                answer: found.answer.as_deref().map(head),
            })
        };
        all.into_iter().map(store).collect()
    }

    /// The found tests, as they would be in the problem.
    fn found_tests(&self, problem: &Problem, report: &HardeningReport) -> Result<Vec<Test>> {
        let folder = report.group.as_deref().unwrap_or("secret");
        let fetch = |text: &StoredText| -> Result<TestData> {
            Ok(fs::read(self.fetch(text.file)?)?.into())
        };
        let test = |(number, found): (usize, &ProposedTest)| {
            let name = TestName::unchecked(format!("{folder}/found-{number}"));
            Ok(Test {
                answer: found.answer.as_ref().map(fetch).transpose()?,
                ..problem.new_test(name, fetch(&found.input)?)
            })
        };
        (1..).zip(&report.found).map(test).collect()
    }

    /// Searches once. The `targets` count as declared wrong, so that inputs are sought that they fail.
    fn run_round(
        &self,
        mut problem: Problem,
        targets: &[AcceptedSubmission],
        options: &HardenOptions,
    ) -> Result<HardeningReport> {
        let mut names = Vec::new();
        for target in targets {
            let name = format!("submission {}", target.id);
            if let Ok((program, _)) = self.source_in(&name, &problem, &target.program)? {
                names.push(name.clone());
                problem.programs.submissions.push(Submission {
                    name,
                    program,
                    expectation: Expectation::Rejected,
                    further_expectations: Vec::new(),
                });
            }
        }
        let mut round = self.with_setter(&problem, |tools| setter::harden(tools, options))?;
        (round.uncaught_submissions).retain(|name| !names.contains(name));
        let store = |test: setter::FoundTest| {
            Ok(ProposedTest {
                input: self.store_text(test.input)?,
                answer: (test.answer.map(|answer| self.store_text(answer))).transpose()?,
                origin: test.origin,
                closes: test.closes,
            })
        };
        Ok(HardeningReport {
            disagreements: self.store_disputed(round.disagreements)?,
            over_limits: self.store_disputed(round.over_limits)?,
            mutants: round.mutants,
            untried: round.untried,
            inputs: round.inputs,
            found: round.found.into_iter().map(store).collect::<Result<_>>()?,
            group: round.group,
            survivors: round.survivors,
            accepted_outputs: round.accepted_outputs,
            uncaught_submissions: round.uncaught_submissions,
            warnings: round.warnings,
            ..HardeningReport::default()
        })
    }

    /// Judges a submission on a problem that has only the found tests.
    fn add_impact(
        &self,
        problem: &Problem,
        submission: &AcceptedSubmission,
        impact: &mut SubmissionImpact,
    ) -> Result<()> {
        let name = format!("submission {}", submission.id);
        self.leased.set_activity(&format!("trying {name}"));
        let Ok((_, source)) = self.source_in(&name, problem, &submission.program)? else {
            impact.unjudged.push(submission.id);
            return Ok(());
        };
        let options = JudgeOptions {
            stop: StopPolicy::AtFailure,
            jobs: std::num::NonZeroUsize::MIN,
            ..JudgeOptions::default()
        };
        let judgement = (self.engine.judge(problem, &source, &options, &mut |_| {})).judgement;
        let mut results = judgement.tests.iter();
        let failed = results.find(|result| result.verdict != Verdict::Accepted);
        match (judgement.verdict, failed) {
            (Verdict::JudgeError | Verdict::CompileError, _) => impact.unjudged.push(submission.id),
            (_, None) => impact.passing += 1,
            (_, Some(result)) => impact.failing.push(FailingAcceptedSubmission {
                id: submission.id,
                user: submission.user.clone(),
                verdict: result.verdict,
                test: (problem.tests.iter().take_while(|it| it.name != result.name)).count() + 1,
                message: head(&result.message),
            }),
        }
        Ok(())
    }

    /// Keeps a finished step, unless a cancellation may have spoilt it.
    fn finish_step(&self, state: &HardeningCheckpoint) -> Result<()> {
        if self.engine.is_cancelled() {
            return Err(JobError::Cancelled);
        }
        self.leased.save_hardening(state, true);
        Ok(())
    }

    fn start_step(&self) -> Result<()> {
        self.leased.yield_if_asked();
        if self.engine.is_cancelled() {
            return Err(JobError::Cancelled);
        }
        Ok(())
    }

    pub fn harden(&self, spec: &HardeningSpec) -> Result<JobOutcome> {
        let problem = self.problem()?;
        let mut state = self.leased.hardening().unwrap_or(HardeningCheckpoint {
            report: HardeningReport::default(),
            seconds_left: spec.seconds,
            round_seconds: spec.seconds,
        });
        // A checkpoint means that the last round was cut short, or that others wait.
        if self.leased.was_preempted {
            state.round_seconds = (state.round_seconds / 2).max(MIN_ROUND_SECONDS);
        }
        self.leased.save_hardening(&state, false);
        let runs_to_end = self.leased.was_preempted && state.round_seconds == MIN_ROUND_SECONDS;
        while state.seconds_left > 0 {
            self.start_step()?;
            self.leased.set_interruptible(!runs_to_end);
            let seconds = state.round_seconds.min(state.seconds_left);
            let number = state.report.rounds;
            let options = HardenOptions {
                duration: Duration::from_secs(seconds.into()),
                seed: spec.seed.wrapping_add(number.into()),
            };
            // A target is run on all tests however long that takes, so a short round has only one.
            let batch = if runs_to_end { 1 } else { MAX_TARGETS };
            let targets = spec.submissions.chunks(batch).cycle().nth(number as usize);
            let mut extended = problem.clone();
            (extended.tests).extend(self.found_tests(&problem, &state.report)?);
            let round = self.run_round(extended, targets.unwrap_or_default(), &options)?;
            merge(&mut state.report, round);
            state.seconds_left -= seconds;
            self.finish_step(&state)?;
        }
        self.leased.set_interruptible(false);

        if !state.report.found.is_empty() {
            let only_found = problem.unscored_with(self.found_tests(&problem, &state.report)?);
            let done = state.report.submissions.tried();
            for submission in spec.submissions.iter().skip(done) {
                self.start_step()?;
                self.add_impact(&only_found, submission, &mut state.report.submissions)?;
                self.finish_step(&state)?;
            }
        }
        state.report.submissions.cut = spec.submissions_cut;
        Ok(JobOutcome::Hardened(Box::new(HardeningReport {
            version: spec.version,
            seed: spec.seed,
            ..state.report
        })))
    }
}
