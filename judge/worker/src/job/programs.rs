//! The jobs that users ask for: judging a submission, a trial run, and checking an output.

use std::fs;
use std::io::{self, Cursor};
use std::sync::Arc;

use engine::{
    BuildResult, EngineError, InputSource, JudgeEvent, JudgeOptions, Source, StopPolicy,
    TestResult, Verdict,
};
use problem::{Error, Group, GroupId, Problem, ProgramRef, Size, Test};
use protocol::{CustomRun, JobOutcome, JudgedProgram, RelativePath, SubmittedProgram};

use super::context::{JobContext, Result};

/// How much of a sample's output is kept, unless a visualizer is to replay it.
const MAX_OUTPUT_BYTES: u64 = 4 << 10;
const MAX_REPLAY_BYTES: u64 = 256 << 10;
/// The limit on the outputs of all samples together, which keeps a result small.
const MAX_TOTAL_OUTPUT_BYTES: usize = 1 << 20;
const MAX_UNZIPPED_SIZE: Size = Size::mib(256);

pub fn compile_error(message: String) -> JobOutcome {
    JobOutcome::Judged(JudgedProgram::untested(Verdict::CompileError, message))
}

/// The total size of a zip file's entries, or `None` if the bytes are not a zip file.
fn unzipped_size(bytes: &[u8]) -> Option<u64> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let sizes = (0..zip.len()).map(|index| {
        zip.by_index_raw(index)
            .map_or(u64::MAX, |entry| entry.size())
    });
    Some(sizes.fold(0, u64::saturating_add))
}

/// A test of the user's own input, without the files and arguments of any secret test.
fn custom_test(problem: &Problem, input: &str) -> Test {
    let mut test = problem.custom_test(input.as_bytes().to_vec().into());
    let sample = problem.tests.iter().find(|test| test.name.is_sample());
    let settings = Arc::make_mut(&mut test.settings);
    settings.files.clear();
    settings.args = sample.map_or_else(Vec::new, |sample| sample.settings.args.clone());
    test
}

/// Numbers the secret tests of a result by their places in the problem.
struct SecretNumbering<'a> {
    remaining: std::slice::Iter<'a, Test>,
    in_problem: usize,
    in_result: usize,
}

impl<'a> SecretNumbering<'a> {
    fn new(problem: &'a Problem) -> Self {
        Self {
            remaining: problem.tests.iter(),
            in_problem: 0,
            in_result: 0,
        }
    }

    /// The number of the result's next test, if it differs from the test's place in the result.
    fn next(&mut self, result: &TestResult) -> Option<usize> {
        if result.name.is_sample() {
            return None;
        }
        let mut secret = (self.remaining.by_ref()).filter(|test| !test.name.is_sample());
        self.in_problem += 1 + secret.position(|test| test.name == result.name)?;
        self.in_result += 1;
        (self.in_problem != self.in_result).then_some(self.in_problem)
    }
}

impl JobContext<'_> {
    /// Writes a program out, and reads it as `judge run` would. The inner error is a CE's message.
    pub fn source(
        &self,
        problem: &Problem,
        program: &SubmittedProgram,
    ) -> Result<Result<Source, String>> {
        let read = self.source_in("program", problem, program)?;
        Ok(read.map(|(_, source)| source))
    }

    /// Like [`source`](Self::source), in a folder of this name, for a job with several programs.
    pub fn source_in(
        &self,
        folder: &str,
        problem: &Problem,
        program: &SubmittedProgram,
    ) -> Result<Result<(ProgramRef, Source), String>> {
        let folder = self.folder.path(folder);
        let is_outputs = program.language.is_outputs();
        let mut path = folder.clone();
        for (name, contents) in &program.files {
            let file = folder.join(RelativePath::new(name).map_err(Error::new)?.as_path());
            fs::create_dir_all(file.parent().unwrap_or(&folder))?;
            fs::write(&file, &contents.0)?;
            let unzipped = is_outputs.then(|| unzipped_size(&contents.0)).flatten();
            if unzipped.is_some_and(|size| size > MAX_UNZIPPED_SIZE.0) {
                return Ok(Err(format!(
                    "{name} holds more than the limit of {MAX_UNZIPPED_SIZE}"
                )));
            }
            if program.files.len() == 1 && (!is_outputs || unzipped.is_some()) {
                path = file;
            }
        }
        let reference = ProgramRef {
            language: (!is_outputs).then(|| program.language.clone()),
            ..ProgramRef::new(path)
        };
        match Source::read_submission(problem, &reference, self.engine.languages()) {
            Ok(source) if source.is_outputs() != is_outputs => {
                Ok(Err("outputs must not be named like programs".into()))
            }
            Err(error) if error.is_host_fault => Err(error.into()),
            Err(error) => Ok(Err(error.to_string())),
            Ok(source) => Ok(Ok((reference, source))),
        }
    }

    fn run_tests(
        &self,
        problem: &Problem,
        program: &SubmittedProgram,
        stop: StopPolicy,
    ) -> Result<JobOutcome> {
        let source = match self.source(problem, program)? {
            Ok(source) => source,
            Err(message) => return Ok(compile_error(message)),
        };
        let mut options = JudgeOptions {
            stop,
            jobs: self.cores,
            sample_output_bytes: MAX_OUTPUT_BYTES,
            concurrent_judgements: Some(self.running_jobs.clone()),
            completed: self.leased.completed_tests(),
            ..JudgeOptions::default()
        };
        // A lone job would take all cores, and a team's times would then depend on the load.
        if self.leased.place.priority.is_contest() {
            options.jobs = std::num::NonZeroUsize::MIN;
        }
        if problem.root.join("visualizer.html").exists() {
            options.sample_output_bytes = MAX_REPLAY_BYTES;
        }
        let mut built = false;
        let mut numbering = SecretNumbering::new(problem);
        self.leased.set_activity("building");
        let mut observe = |event: JudgeEvent| match event {
            JudgeEvent::Compiled(..) => {
                built = true;
                self.leased.set_activity("running the tests");
            }
            JudgeEvent::Starting => self.leased.yield_if_asked(),
            JudgeEvent::Test(test, _) => self.leased.add_test(TestResult {
                number: numbering.next(test),
                ..test.clone()
            }),
            JudgeEvent::Done(_) => {}
        };
        let report = self.engine.judge(problem, &source, &options, &mut observe);
        let mut judgement = report.judgement;
        let mut bytes_left = MAX_TOTAL_OUTPUT_BYTES;
        let mut numbering = SecretNumbering::new(problem);
        for test in &mut judgement.tests {
            test.number = numbering.next(test);
            test.output.take_if(|output| output.len() > bytes_left);
            bytes_left -= test.output.as_ref().map_or(0, String::len);
        }
        Ok(JobOutcome::Judged(JudgedProgram {
            judgement,
            built,
            cancelled: false,
        }))
    }

    pub fn judge(&self, program: &SubmittedProgram) -> Result<JobOutcome> {
        self.run_tests(&self.problem()?, program, StopPolicy::AtFailure)
    }

    pub fn try_samples(&self, program: &SubmittedProgram) -> Result<JobOutcome> {
        let mut problem = self.problem()?;
        problem.tests.retain(|test| test.name.is_sample());
        // The problem stays scored, so that a partial score is not WA, but no group has a result.
        problem.scoring.groups = vec![Group::default()];
        problem.scoring.strict_scores = false;
        (problem.tests.iter_mut()).for_each(|test| test.group = GroupId::default());
        let mut outcome = self.run_tests(&problem, program, StopPolicy::AtTimeout)?;
        if let JobOutcome::Judged(JudgedProgram { judgement, .. }) = &mut outcome {
            judgement.score = None;
            judgement.groups.clear();
        }
        Ok(outcome)
    }

    pub fn try_input(
        &self,
        program: &SubmittedProgram,
        input: &str,
        without_reference: bool,
    ) -> Result<JobOutcome> {
        let problem = &self.problem()?;
        let source = match self.source(problem, program)? {
            Ok(source) => source,
            Err(message) => return Ok(compile_error(message)),
        };
        self.leased.set_activity("building");
        let built = match self.engine.build_submission(problem, &source)? {
            BuildResult::Ready(built) => built,
            BuildResult::Failed(message) => return Ok(compile_error(message)),
        };
        self.leased.set_activity("running");
        let built_tools = self.engine.build_tools(problem)?;
        let test = custom_test(problem, input);
        // The errors of a problem's own programs may quote their source, so they are dropped.
        let checkable = self.with_setter(problem, |tools| {
            let valid = setter::validate_input(tools, test.clone())
                .map_err(|_| "the input could not be validated")??;
            if without_reference && problem.needs_answers() {
                return Err("the reference solution does not answer your own inputs here".into());
            }
            setter::with_reference_answer(tools, &built_tools, valid)
                .map_err(|_| "no reference solution gave an answer to compare with".to_owned())
        });
        let mut runner = built_tools.test_runner(&built, built.language.limits_for(problem));
        let run = match &checkable {
            Ok(test) => runner.judge(test, &|| false),
            Err(_) if problem.has_standalone_outputs() => runner.run_unchecked(&test),
            Err(message) => {
                let message = message.clone();
                return Ok(JobOutcome::Refused { message });
            }
        };
        if run.outcome.verdict == Verdict::JudgeError {
            let message = run.outcome.message;
            return Ok(JobOutcome::Failed { message });
        }
        let output = run.output.map(|output| output.head(MAX_REPLAY_BYTES));
        let name = "input".parse().map_err(io::Error::other)?;
        Ok(JobOutcome::Ran(CustomRun {
            test: TestResult {
                output: output.transpose().map_err(EngineError::from)?,
                dialogue: run
                    .dialogue
                    .filter(|_| run.outcome.verdict == Verdict::Accepted),
                ..TestResult::new(name, run.outcome, run.report)
            },
            stderr: run.stderr,
            unchecked: checkable.err(),
        }))
    }

    pub fn check(
        &self,
        input: &str,
        output: &str,
        answer: Option<&str>,
        without_reference: bool,
    ) -> Result<JobOutcome> {
        let problem = &self.problem()?;
        let mut test = custom_test(problem, input);
        test.answer = answer.map(|answer| answer.as_bytes().to_vec().into());
        let lack = match problem.any_solution() {
            Err(_) => Some("this problem has no reference solution"),
            Ok(_) => without_reference
                .then_some("the reference solution does not answer your own inputs here"),
        };
        if let Some(lack) = lack.filter(|_| test.answer.is_none() && problem.needs_answers()) {
            let message = format!("{lack}, so give the answer too");
            return Ok(JobOutcome::Refused { message });
        }
        self.leased.set_activity("checking");
        self.with_setter(problem, |tools| {
            let test = match setter::validate_input(tools, test)? {
                Ok(test) => test,
                Err(message) => return Ok(JobOutcome::Refused { message }),
            };
            let outcome = setter::check_output(tools, test, InputSource::Bytes(output.as_bytes()));
            let message = outcome.message;
            Ok(match outcome.verdict {
                Verdict::JudgeError if answer.is_some() => JobOutcome::Refused {
                    message:
                        "the checker failed, which it does if the given answer is not a right one"
                            .into(),
                },
                Verdict::JudgeError => JobOutcome::Failed { message },
                verdict => JobOutcome::Checked {
                    verdict,
                    message,
                    score: outcome.score,
                },
            })
        })
    }
}
