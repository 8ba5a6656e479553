//! Runs one job, from the files of its problem to its result.

mod comparison;
mod context;
mod details;
mod hardening;
mod programs;
mod rounds;
mod versions;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use engine::{Engine, EngineError, lock};
use problem::Size;
use protocol::{JobAssignment, JobOutcome, JobResult, JobSpec, NewVersion, VersionOrigin};
use setter::SetterError;

use crate::api::WorkerApi;
use crate::cache::FileCache;
use crate::error::{JobError, without_flags};
use crate::lease::LeasedJob;
use context::{JobContext, Result, download};

/// How often a job is run if the worker's own state keeps casting doubt on the result.
const MAX_RUNS: usize = 3;
const MIN_STALL: Duration = Duration::from_millis(700);

/// No fault of the worker's can make a program pass, so such a result is always trusted.
pub fn has_passed(result: &JobResult) -> bool {
    matches!(&result.outcome, JobOutcome::Judged(program) if program.judgement.is_perfect())
}

/// Detects when this process did not run for a while: it was stopped, or its machine slept.
pub struct StallDetector(Mutex<(Instant, u64)>);

impl StallDetector {
    /// The number of stalls so far. One thread must call this every tick.
    pub fn count(&self) -> u64 {
        let (last_call, count) = &mut *lock(&self.0);
        *count += u64::from(last_call.elapsed() > MIN_STALL);
        *last_call = Instant::now();
        *count
    }
}

/// What all jobs of a worker share.
pub struct JobRunner<'a> {
    pub engine: &'a Engine,
    pub cache: FileCache,
    pub stalls: StallDetector,
    cores: NonZeroUsize,
    running_jobs: Arc<AtomicUsize>,
}

impl<'a> JobRunner<'a> {
    pub fn new(engine: &'a Engine, cores: NonZeroUsize, cache_size: Size) -> problem::Result<Self> {
        let work_dir = engine.host().work_dir().to_owned();
        Ok(Self {
            engine,
            cache: FileCache::open(engine.cache_dir().join("files"), work_dir, cache_size)?,
            stalls: StallDetector(Mutex::new((Instant::now(), 0))),
            cores,
            running_jobs: Arc::default(),
        })
    }

    /// Why no job can run on this host just now, if none can.
    pub fn host_fault(&self) -> Option<String> {
        if let Err(error) = self.engine.restore_cache() {
            return Some(format!("{error:#}"));
        }
        (self.cache.is_disk_full()).then(|| "the worker's disk is full".into())
    }

    /// An error is the worker's own. A fault of the problem or of the request is an outcome.
    pub fn run(
        &self,
        assignment: &JobAssignment,
        leased: &LeasedJob,
        api: &dyn WorkerApi,
    ) -> Result<JobResult> {
        self.running_jobs.fetch_add(1, Relaxed);
        let run = || self.run_until_trusted(assignment, leased, api);
        let result = catch_unwind(AssertUnwindSafe(run));
        self.running_jobs.fetch_sub(1, Relaxed);
        result.unwrap_or_else(|_| Err(JobError::Host("the worker panicked".into())))
    }

    /// Runs a job again if a stall or a changed file may have affected its outcome.
    fn run_until_trusted(
        &self,
        assignment: &JobAssignment,
        leased: &LeasedJob,
        api: &dyn WorkerApi,
    ) -> Result<JobResult> {
        let engine = &self.engine.with_cancellation(leased.cancellation.clone());
        for _ in 0..MAX_RUNS {
            let stalls = self.stalls.count();
            leased.set_activity("fetching the tests");
            let download = |digest, file: &mut _| download(leased, api, digest, file);
            let context = JobContext {
                engine,
                cache: &self.cache,
                cores: self.cores,
                running_jobs: &self.running_jobs,
                leased,
                api,
                folder: self.cache.job_folder(assignment.manifest, &download)?,
            };
            leased.start();
            let dispatched = dispatch(&context, &assignment.spec);
            let is_intact = context.folder.is_intact();
            let has_stalled = self.stalls.count() != stalls;
            if !is_intact || has_stalled {
                leased.discard_tests();
            }
            if engine.is_cancelled() {
                return Err(JobError::Cancelled);
            }
            let (outcome, version) = match dispatched {
                Err(JobError::Problem(error)) => (failure(error, &assignment.spec), None),
                result => result?,
            };
            let result = JobResult {
                lease: leased.lease.clone(),
                outcome: context.without_paths(&outcome)?,
                version,
            };
            if is_intact && (!has_stalled || has_passed(&result)) {
                return Ok(result);
            }
        }
        Err(JobError::Host(format!(
            "the worker stalled, or the problem's files changed, {MAX_RUNS} times over"
        )))
    }
}

fn dispatch(context: &JobContext, spec: &JobSpec) -> Result<(JobOutcome, Option<NewVersion>)> {
    let outcome = match spec {
        JobSpec::Judge { program } => context.judge(program),
        JobSpec::Try {
            program,
            input,
            without_reference,
        } => match input {
            Some(input) => context.try_input(program, input, *without_reference),
            None => context.try_samples(program),
        },
        JobSpec::Check {
            input,
            output,
            answer,
            without_reference,
        } => context.check(input, output, answer.as_deref(), *without_reference),
        JobSpec::Prepare {
            origin,
            added_tests,
        } => return context.prepare(*origin, added_tests),
        JobSpec::AddTest(test) => return context.add_test(test),
        JobSpec::AddTests { tests } => return context.add_tests(tests),
        JobSpec::Harden(spec) => context.harden(spec),
        JobSpec::Similarity => context.compare_sources(),
        JobSpec::Inspect { program, test } => context.inspect(program, test),
        JobSpec::Search { program } => context.find_failing_input(program),
    };
    Ok((outcome?, None))
}

/// Invalid files are the request's fault if it brought them or asks to examine them, and otherwise a JE.
fn failure(error: SetterError, spec: &JobSpec) -> JobOutcome {
    let brings_files = match spec {
        JobSpec::Prepare { origin, .. } => *origin == VersionOrigin::Upload,
        other => matches!(
            other,
            JobSpec::AddTest(_) | JobSpec::AddTests { .. } | JobSpec::Harden(_)
        ),
    };
    let error = match error {
        SetterError::Refused(cause) => EngineError::from(cause),
        SetterError::Engine(error) => error,
    };
    match error {
        EngineError::Invalid { mut cause, .. } if brings_files => {
            cause.help = cause.help.as_deref().and_then(without_flags);
            let message = EngineError::from(*cause).with_help();
            JobOutcome::Refused { message }
        }
        other => JobOutcome::Failed {
            message: other.with_help(),
        },
    }
}
