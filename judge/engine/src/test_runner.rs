//! Runs one submission on one test: batch, interactive or in several passes.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use checker::{Builtin, Protocol};
use problem::{Checker, Limits, Test, TestData, Verdict};
use sandbox::{RunOutput, Termination};

use crate::blob::Blob;
use crate::built_tools::BuiltTools;
use crate::checker_protocol::{self, OUTPUT_FILE, Pass};
use crate::difference::comparator;
use crate::execute::{Executor, InputSource, RunRequest};
use crate::limits::{MAX_ATTEMPTS, host_overloaded, wall_limit};
use crate::output_checker::{OutputChecker, PassResult};
use crate::program::Program;
use crate::result::{TestOutcome, TestRun};
use crate::reuse::{RememberedRun, WantedRun};
use crate::working_files::WorkingFiles;
use crate::{interactive, protocol_variant};

/// The most wall-clock time that relaying messages may add to an interactive run.
const MAX_RELAY_TIME: Duration = Duration::from_secs(60);

impl BuiltTools<'_> {
    /// Prepares to judge a program on tests, in one thread. Its sandboxes start with the first run.
    pub fn test_runner<'a>(&'a self, program: &'a Program, limits: Limits) -> TestRunner<'a> {
        let mut output_checker = self.output_checker();
        let interactor = self.interactor.as_ref().map(|(program, _)| program);
        if let Some(validator) = interactor.or(self.checker.as_ref()) {
            output_checker.files = WorkingFiles::for_submission(self.problem, program, validator);
        }
        TestRunner {
            built_tools: self,
            program,
            default_limits: limits,
            executors: None,
            is_last_run: false,
            is_margin: false,
            env: None,
            output_checker,
        }
    }
}

/// The warm sandboxes of a program and its interactor.
#[derive(Debug)]
struct Executors<'a> {
    limits: Limits,
    program: Executor<'a>,
    interactor: Option<(Executor<'a>, Protocol)>,
}

impl<'a> Executors<'a> {
    fn start(tools: &'a BuiltTools, program: &'a Program, limits: Limits) -> Result<Self> {
        let engine = tools.engine;
        let tool_limits = tools.problem.judging.tool_limits;
        let hidden = tools.problem.hidden_paths();
        let mut interactor = None;
        let mut wait_time = Duration::ZERO;
        if let Some((program, protocol)) = &tools.interactor {
            // The relay detects idleness itself, so the sandboxes' wall-clock limits are only
            // backstops. The submission's limit expires before the interactor's.
            wait_time = tool_limits.time.0 + MAX_RELAY_TIME;
            let interactor_wait_time = wait_time + wall_limit(limits.time);
            let executor =
                engine.executor_with_wait(program, tool_limits, &hidden, interactor_wait_time)?;
            interactor = Some((executor, *protocol));
        }
        let program = engine.executor_with_wait(program, limits, &hidden, wait_time)?;
        Ok(Self {
            limits,
            program,
            interactor,
        })
    }
}

/// Judges one program on one test after another.
#[derive(Debug)]
pub struct TestRunner<'a> {
    built_tools: &'a BuiltTools<'a>,
    program: &'a Program,
    /// The limits for a test that has none of its own.
    default_limits: Limits,
    executors: Option<Executors<'a>>,
    /// Whether the next test is the last, so that no sandbox is prepared for another.
    pub(crate) is_last_run: bool,
    /// See [`JudgeOptions::is_margin`](crate::JudgeOptions::is_margin).
    pub(crate) is_margin: bool,
    /// The name and the value of a variable for the program's environment.
    pub env: Option<(&'static str, String)>,
    pub output_checker: OutputChecker<'a>,
}

/// A submission's arguments and files for a test, without the input.
fn submission_request<'a>(
    test: &'a Test,
    env: &'a [(&'a str, &'a str)],
    cancelled: &'a dyn Fn() -> bool,
) -> RunRequest<'a> {
    let files = test.settings.files.iter();
    let files = files.map(|(name, data)| (name.as_path(), InputSource::Raw(data)));
    RunRequest {
        args: test.settings.args.iter().map(Into::into).collect(),
        env,
        files: files.collect(),
        cancelled: Some(cancelled),
        ..RunRequest::default()
    }
}

impl<'a> TestRunner<'a> {
    fn limits_on(&self, test: &Test) -> Limits {
        self.built_tools
            .problem
            .judging
            .limits
            .for_test(self.default_limits, test)
    }

    /// The sandboxes for a test. They are made anew if its limits differ from the previous test's.
    fn executors(&mut self, test: &Test) -> Result<&mut Executors<'a>> {
        let limits = self.limits_on(test);
        let mut executors = match self.executors.take().filter(|it| it.limits == limits) {
            Some(executors) => executors,
            None => Executors::start(self.built_tools, self.program, limits)?,
        };
        if self.is_last_run {
            executors.program.mark_last_run();
        }
        Ok(self.executors.insert(executors))
    }

    /// Runs the reference solution called `name` on a test and returns its output. A failed run is
    /// an error.
    pub fn answer(&mut self, test: &Test, name: &str) -> Result<Blob> {
        let mut test_run = TestRun::without_run(TestOutcome::new(Verdict::Accepted, ""));
        let pass = Pass::first(self.built_tools.problem, test);
        let failure = if self.built_tools.interactor.is_some() {
            // The file that the interactor writes for the checker counts as the output.
            let (outcome, files) = self.run_interactive(pass, &|| false, &mut test_run)?;
            let written = files.into_iter().find(|(name, _)| name == OUTPUT_FILE);
            test_run.output = written.map(|(_, blob)| blob);
            Some(outcome).filter(|outcome| outcome.verdict != Verdict::Accepted)
        } else {
            self.run(pass, &|| false, &mut test_run)?
        };
        if let Some(TestOutcome {
            verdict, message, ..
        }) = failure
        {
            bail!("the reference solution {name} gets {verdict}: {message}");
        }
        let work_dir = self.built_tools.engine.host.work_dir();
        Ok(test_run.output.unwrap_or_else(|| Blob::new(work_dir)))
    }

    /// Runs the program without an interactor or a checker, so AC only means that it exited
    /// normally.
    pub fn run_unchecked(&mut self, test: &Test) -> TestRun {
        let mut test_run = TestRun::without_run(TestOutcome::new(Verdict::Accepted, ""));
        let pass = Pass::first(self.built_tools.problem, test);
        match self.run(pass, &|| false, &mut test_run) {
            Ok(None) => {}
            Ok(Some(failure)) => test_run.outcome = failure,
            Err(error) => test_run.outcome = TestOutcome::from_error(error),
        }
        test_run
    }

    pub fn judge(&mut self, test: &Test, cancelled: &dyn Fn() -> bool) -> TestRun {
        let mut test_run = TestRun::without_run(TestOutcome::new(Verdict::JudgeError, ""));
        test_run.outcome = match self.recall_or_run(test, cancelled, &mut test_run) {
            Ok(outcome) => self.built_tools.apply_scoring(test, outcome),
            Err(error) => TestOutcome::from_error(error),
        };
        test_run
    }

    /// A remembered run has no output and no standard error.
    fn recall_or_run(
        &mut self,
        test: &Test,
        cancelled: &dyn Fn() -> bool,
        test_run: &mut TestRun,
    ) -> Result<TestOutcome> {
        let tools = self.built_tools;
        let Some(reuse) = tools.engine.reuse.as_deref().filter(|_| self.env.is_none()) else {
            return self.run_passes(test, cancelled, test_run);
        };
        let limits = self.limits_on(test);
        let program = reuse.program_key(self.program);
        let mut key = reuse.test_key(tools, test)?;
        key.add(format!("{:?}", (limits.memory, limits.output)));
        let wanted = WantedRun {
            limits,
            is_margin: self.is_margin,
            is_standalone: tools.problem.has_standalone_outputs(),
        };
        let accept = |run: RememberedRun, origin| run.outcome(origin, wanted);
        if let Some((outcome, report)) = reuse.cache.find(&program, &key, accept) {
            test_run.report = Some(report);
            return Ok(outcome);
        }
        let outcome = self.run_passes(test, cancelled, test_run)?;
        // An interactor may reject a program that was cut off.
        let is_whole = !cancelled() && !tools.engine.is_cancelled();
        if let Some(run) = RememberedRun::new(&outcome, test_run, limits).filter(|_| is_whole) {
            reuse.cache.insert(&program, &key, &run);
        }
        Ok(outcome)
    }

    fn run_passes(
        &mut self,
        test: &Test,
        cancelled: &dyn Fn() -> bool,
        test_run: &mut TestRun,
    ) -> Result<TestOutcome> {
        let problem = self.built_tools.problem;
        let mut feedback = Vec::new();
        for number in 1..=problem.judging.passes {
            let pass = Pass {
                problem,
                test,
                feedback: &feedback,
            };
            let (mut outcome, files) = if self.built_tools.interactor.is_some() {
                self.run_interactive(pass, cancelled, test_run)?
            } else if let Some(failure) = self.run(pass, cancelled, test_run)? {
                (failure, Vec::new())
            } else if test_run.output.as_ref().is_some_and(Blob::is_as_expected) {
                (checker::Outcome::accepted().into(), Vec::new())
            } else {
                let output = test_run.output.as_ref();
                let output = output.map_or(InputSource::Empty, InputSource::Blob);
                self.output_checker.check_pass(pass, output)?
            };
            if outcome.verdict != Verdict::Accepted && problem.judging.passes > 1 {
                outcome.message = format!("pass {number}: {}", outcome.message);
            }
            if outcome.verdict != Verdict::Accepted || Pass::requested_input(&files).is_none() {
                return Ok(outcome);
            }
            feedback = files;
        }
        bail!(
            "the checker asks for another pass, but the problem allows only {}",
            problem.judging.passes
        )
    }

    /// Runs the program without an interactor. Returns its verdict if it failed, or `None` if the
    /// checker is to decide.
    fn run(
        &mut self,
        pass: Pass,
        cancelled: &dyn Fn() -> bool,
        test_run: &mut TestRun,
    ) -> Result<Option<TestOutcome>> {
        let judging = &pass.problem.judging;
        let output_file = &judging.output_file;
        let env = self.env.clone();
        let env = env.as_ref().map(|(name, value)| (*name, value.as_str()));
        let mut request = submission_request(pass.test, env.as_slice(), cancelled);
        match &judging.input_file {
            Some(name) => request.files.push((Path::new(name), pass.input())),
            None => request.stdin = pass.input(),
        }
        request.copy_out.extend(output_file.iter().map(Into::into));
        // These comparators accept any output that equals the answer.
        if let Some(Builtin::Tokens(_) | Builtin::Lines(_) | Builtin::Exact) =
            comparator(pass.problem, pass.test)
        {
            request.expected_output = pass.test.answer.as_ref().and_then(TestData::path);
        }
        let mut run = self.executors(pass.test)?.program.run(&request)?;
        test_run.add_report(run.report);
        let failure = run.failure();
        test_run.stderr = std::mem::take(&mut run.stderr);
        test_run.output = if output_file.is_some() {
            run.files.pop().map(|(_, blob)| blob)
        } else {
            Some(run.stdout)
        };
        if let (None, None, Some(name)) = (&failure, &test_run.output, output_file) {
            let message = format!("the program wrote no file {name}");
            return Ok(Some(TestOutcome::new(Verdict::WrongAnswer, message)));
        }
        Ok(failure)
    }

    fn run_interactive(
        &mut self,
        pass: Pass,
        cancelled: &dyn Fn() -> bool,
        test_run: &mut TestRun,
    ) -> Result<PassResult> {
        self.executors(pass.test)?;
        let Some(Executors {
            limits,
            program,
            interactor: Some((interactor, protocol)),
        }) = &mut self.executors
        else {
            bail!("there is no interactor")
        };
        let protocol = *protocol;
        let judging = &pass.problem.judging;
        let interactor_decides = judging.checker == Checker::Interactor;
        let engine = self.built_tools.engine;
        let cancelled = &|| engine.is_cancelled() || cancelled();
        let idle_limit = wall_limit(limits.time);
        let files = self.output_checker.files.clone();
        let env = (self.env.as_ref()).map(|(name, value)| (*name, value.as_str()));
        let submission_request = submission_request(pass.test, env.as_slice(), cancelled);
        let interactor_request = files.add_to(checker_protocol::run_request(protocol, pass, None));
        for _ in 0..MAX_ATTEMPTS {
            let permit = engine.permit();
            let submission = program.prepare(&submission_request)?;
            let interactor_run = interactor.prepare(&interactor_request)?;
            let accepts =
                |status, stderr: &str| checker_protocol::may_accept(protocol, status, stderr);
            let session =
                interactive::run(&submission, &interactor_run, accepts, idle_limit, cancelled)?;
            drop(permit);
            let is_overloaded =
                |run: &RunOutput| run.report.termination == Termination::HostOverloaded;
            if is_overloaded(&session.program) || is_overloaded(&session.interactor) {
                continue;
            }
            let submission = submission.finish(&submission_request, session.program)?;
            let interactor_run = interactor_run.finish(&interactor_request, session.interactor)?;
            test_run.add_report(submission.report);
            test_run.stderr.clone_from(&submission.stderr);
            test_run.dialogue = Some(session.transcript.clone());
            let interpret = || match judging.protocol_variant {
                Some(variant) if interactor_decides => {
                    protocol_variant::interpret(variant, &interactor_run, "the interactor", pass)
                }
                _ => checker_protocol::interpret(protocol, &interactor_run, "the interactor", pass),
            };
            let interactor_outcome = (interactor_run.report.termination != Termination::Stopped)
                .then(interpret)
                .transpose()?;
            let mut outcome = match (interactor_outcome, submission.failure()) {
                (Some(outcome), _) if outcome.verdict != Verdict::Accepted => outcome,
                (_, Some(mut failure)) => {
                    if submission.report.termination == Termination::WallLimit {
                        failure.message += "\nhint: flush standard output after each message";
                    }
                    failure
                }
                (Some(outcome), None) if interactor_decides => outcome,
                (Some(interactor_outcome), None) => {
                    let written = interactor_run
                        .file(OUTPUT_FILE)
                        .map_or(InputSource::Empty, InputSource::Blob);
                    let (checker_outcome, _) = self.output_checker.check_pass(pass, written)?;
                    // The interactor's score stands unless the checker rejects or gives its own.
                    let is_plain =
                        |outcome: &TestOutcome| outcome.is_perfect() && outcome.points.is_none();
                    if is_plain(&checker_outcome) && !is_plain(&interactor_outcome) {
                        interactor_outcome
                    } else {
                        checker_outcome
                    }
                }
                (None, None) => bail!("the interactor was stopped"),
            };
            if outcome.verdict != Verdict::Accepted && !session.transcript.is_empty() {
                if outcome.message.is_empty() {
                    outcome.message = "the interactor rejects it".into();
                }
                outcome.message += "\ndialogue (> from the program, < to it):\n";
                outcome.message += &session.transcript;
            }
            return Ok((outcome, interactor_run.files));
        }
        Err(host_overloaded())
    }
}
