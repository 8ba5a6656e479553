//! A job that the worker has leased: its progress, its cancellation, and the heartbeat that renews
//! its lease.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use engine::{TestResult, Verdict, interrupt, lock};
use problem::TestName;
use protocol::{
    Checkpoint, HardeningCheckpoint, JobAssignment, JobProgress, Lease, LeaseRenewal, QueuePlace,
};

use crate::api::WorkerApi;
use crate::backoff::{Backoff, sleep};
use crate::error::{ClientError, ClientResult};
use crate::preemption::{Preemption, RunningJob};

/// Several renewals in a row may fail before the lease expires.
const RENEWALS_PER_LEASE: u32 = 7;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug)]
struct JobState {
    progress: JobProgress,
    has_changed: bool,
    last_sent: Instant,
    /// When the job's files were in place.
    started: Option<Instant>,
    /// The results that a checkpoint would hold.
    completed: HashMap<TestName, TestResult>,
    /// Whether a test has finished in this lease, so that yielding would not undo all progress.
    has_advanced: bool,
    should_yield: bool,
    hardening: Option<HardeningCheckpoint>,
    /// Whether the current step is so long that the job drops it when it is asked to yield.
    is_interruptible: bool,
}

#[derive(Debug)]
pub struct LeasedJob {
    pub lease: Lease,
    /// Set when the job is preempted or its lease is lost.
    pub cancellation: Arc<AtomicBool>,
    pub place: QueuePlace,
    pub was_preempted: bool,
    /// What earlier leases finished of a search for gaps in the tests.
    resumed_hardening: Option<HardeningCheckpoint>,
    renewal_interval: Duration,
    state: Mutex<JobState>,
    is_lost: AtomicBool,
}

impl LeasedJob {
    pub fn new(assignment: &mut JobAssignment) -> Self {
        let was_preempted = assignment.checkpoint.is_some();
        let mut checkpoint = assignment.checkpoint.take().unwrap_or_default();
        let resumed_hardening = checkpoint.hardening.take();
        let tests = checkpoint.into_tests();
        let state = JobState {
            progress: JobProgress::default(),
            has_changed: false,
            last_sent: Instant::now(),
            started: None,
            completed: tests.map(|test| (test.name.clone(), test)).collect(),
            has_advanced: false,
            should_yield: false,
            hardening: resumed_hardening.clone(),
            is_interruptible: false,
        };
        Self {
            lease: assignment.lease.clone(),
            cancellation: Arc::default(),
            place: assignment.place,
            was_preempted,
            resumed_hardening,
            renewal_interval: Duration::from_millis(assignment.lease_ms.into())
                / RENEWALS_PER_LEASE,
            state: Mutex::new(state),
            is_lost: AtomicBool::new(false),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.load(SeqCst)
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(SeqCst)
    }

    /// Starts the job's time slice. Fetching its files does not count, since that is not lost.
    pub fn start(&self) {
        lock(&self.state).started.get_or_insert_with(Instant::now);
    }

    pub fn status(&self) -> RunningJob {
        let started = lock(&self.state).started;
        RunningJob {
            place: self.place,
            elapsed: started.map_or(Duration::ZERO, |time| time.elapsed()),
            was_preempted: self.was_preempted,
            is_stopping: self.is_cancelled(),
        }
    }

    pub fn preempt(&self, preemption: Preemption) {
        let mut state = lock(&self.state);
        state.should_yield = preemption == Preemption::BeforeNextTest;
        let drops_step = state.should_yield && state.is_interruptible;
        (self.cancellation).fetch_or(preemption == Preemption::Now || drops_step, SeqCst);
    }

    pub fn set_interruptible(&self, is_interruptible: bool) {
        lock(&self.state).is_interruptible = is_interruptible;
    }

    pub fn hardening(&self) -> Option<HardeningCheckpoint> {
        lock(&self.state).hardening.clone()
    }

    /// Sets what a checkpoint would hold. If a step `has_advanced` it, the job may now yield.
    pub fn save_hardening(&self, hardening: &HardeningCheckpoint, has_advanced: bool) {
        let mut state = lock(&self.state);
        state.hardening = Some(hardening.clone());
        state.has_advanced |= has_advanced;
    }

    /// Cancels the job, if it has been asked to yield before its next test.
    pub fn yield_if_asked(&self) {
        let state = lock(&self.state);
        (self.cancellation).fetch_or(state.should_yield && state.has_advanced, SeqCst);
    }

    pub fn completed_tests(&self) -> HashMap<TestName, TestResult> {
        lock(&self.state).completed.clone()
    }

    /// Forgets the results that are in doubt, so that those tests run again.
    pub fn discard_tests(&self) {
        let mut state = lock(&self.state);
        state.completed.clear();
        state.hardening.clone_from(&self.resumed_hardening);
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::new(self.completed_tests().into_values().collect());
        checkpoint.hardening = self.hardening();
        checkpoint
    }

    /// Starts a new step, which clears the tests reported so far.
    pub fn set_activity(&self, activity: &str) {
        let mut state = lock(&self.state);
        state.progress.activity = activity.to_owned();
        state.progress.tests.clear();
        state.has_changed = true;
    }

    /// Keeps a test's result for a checkpoint, and reports it without its texts.
    pub fn add_test(&self, test: TestResult) {
        let mut state = lock(&self.state);
        state.progress.tests.push(TestResult {
            message: String::new(),
            output: None,
            dialogue: None,
            ..test.clone()
        });
        state.has_changed = true;
        if test.verdict != Verdict::JudgeError {
            state.has_advanced |= state.completed.insert(test.name.clone(), test).is_none();
        }
    }

    /// Renews the lease if that is due, or if there is progress to report.
    pub fn heartbeat(&self, api: &dyn WorkerApi) {
        let progress = {
            let mut state = lock(&self.state);
            let mut interval = self.renewal_interval;
            if state.has_changed {
                // A report holds all tests so far, so long ones are sent less often.
                let extra = Duration::from_micros(500) * state.progress.tests.len() as u32;
                interval = interval.min(PROGRESS_INTERVAL + extra);
            }
            if state.last_sent.elapsed() < interval || self.is_lost() {
                return;
            }
            state.last_sent = Instant::now();
            std::mem::take(&mut state.has_changed).then(|| state.progress.clone())
        };
        let lease = self.lease.clone();
        match api.renew(&LeaseRenewal { lease, progress }) {
            Ok(()) => {}
            Err(ClientError::LeaseLost) => {
                self.is_lost.store(true, SeqCst);
                self.cancellation.store(true, SeqCst);
            }
            Err(_) => lock(&self.state).has_changed = true,
        }
    }

    /// Repeats a call until the site answers it, the lease is lost or the worker is stopping.
    pub fn retry<T>(&self, mut call: impl FnMut() -> ClientResult<T>) -> ClientResult<T> {
        let mut backoff = Backoff::up_to(Duration::from_secs(2));
        loop {
            match call() {
                Err(ClientError::Unavailable(_)) if self.is_lost() => {
                    return Err(ClientError::LeaseLost);
                }
                Err(ClientError::Unavailable(_)) if !interrupt::requested() => {
                    sleep(backoff.next_delay());
                }
                result => return result,
            }
        }
    }
}
