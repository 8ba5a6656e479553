//! Decides which running jobs make way for those that wait.
//!
//! A worker never runs more programs than it has cores, since that would change CPU times. So a job
//! makes way by going back to the queue with a checkpoint of its finished tests.

use std::cmp::Reverse;
use std::time::Duration;

use protocol::{Backlog, QueuePlace};

/// How long a job keeps its slot while others wait, before it yields between two tests.
const TIME_SLICE: Duration = Duration::from_secs(3);
/// Every urgent job should start within this time, so the quantum shrinks as more of them wait.
const TARGET_LATENCY: Duration = Duration::from_secs(6);
/// The quantum is how long a job runs before an urgent one may stop it within a build or a test.
pub const MIN_QUANTUM: Duration = Duration::from_millis(400);
const MAX_QUANTUM: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preemption {
    #[default]
    None,
    BeforeNextTest,
    Now,
}

#[derive(Clone, Copy, Debug)]
pub struct RunningJob {
    pub place: QueuePlace,
    /// How long the job has been building and running in this lease.
    pub elapsed: Duration,
    /// Whether an earlier lease of the job ended in a preemption.
    pub was_preempted: bool,
    /// Whether the job is about to free its slot.
    pub is_stopping: bool,
}

/// A user's job makes way for another of the same user only if that is of a more urgent kind. A
/// contest's job never makes way for practice.
fn competes(waiting: QueuePlace, running: QueuePlace) -> bool {
    if running.priority.is_contest() && !waiting.priority.is_contest() {
        return false;
    }
    waiting.owner != running.owner || waiting.priority.demoted() < running.priority.demoted()
}

/// Returns what each of a full worker's jobs is to do. `contended` is how long urgent jobs have been
/// waiting without a break.
pub fn decide(jobs: &[RunningJob], backlog: &Backlog, contended: Duration) -> Vec<Preemption> {
    let mut urgent = backlog.waiting.clone();
    urgent.retain(|place| place.priority.is_urgent());
    urgent.sort();
    let share = TARGET_LATENCY.saturating_sub(contended) * backlog.slots;
    let short_quantum = (share / urgent.len().max(1) as u32).clamp(MIN_QUANTUM, MAX_QUANTUM);

    let yields = |job: &RunningJob| {
        let is_awaited = (backlog.waiting.iter()).any(|&place| competes(place, job.place));
        if is_awaited && job.elapsed >= TIME_SLICE {
            Preemption::BeforeNextTest
        } else {
            Preemption::None
        }
    };
    let mut decisions: Vec<_> = jobs.iter().map(yields).collect();

    let mut candidates = Vec::from_iter(0..jobs.len());
    candidates.sort_by_key(|&index| Reverse(jobs[index].elapsed));
    // A long build or test has to finish some time. So in half of the slots, the oldest jobs that
    // were preempted before are not stopped within one again.
    let mut protected = (jobs.len() / 2).max(1);
    candidates.retain(|&index| {
        let is_protected = jobs[index].was_preempted && protected > 0;
        protected -= usize::from(is_protected);
        !is_protected && !jobs[index].is_stopping
    });
    candidates.sort_by_key(|&index| (Reverse(jobs[index].place.priority), jobs[index].elapsed));
    let stopping = jobs.iter().filter(|job| job.is_stopping).count();
    for waiting in urgent.into_iter().skip(stopping) {
        let must_stop = |&index: &usize| {
            let RunningJob { place, elapsed, .. } = jobs[index];
            let is_ahead = waiting.priority <= place.priority;
            let quantum = if is_ahead { short_quantum } else { MAX_QUANTUM };
            competes(waiting, place) && elapsed >= quantum
        };
        if let Some(position) = candidates.iter().position(must_stop) {
            decisions[candidates.remove(position)] = Preemption::Now;
        }
    }
    decisions
}

#[cfg(test)]
mod tests {
    use protocol::Priority::{self, *};
    use protocol::UserId;

    use super::Preemption::{BeforeNextTest, None, Now};
    use super::*;

    fn place(priority: Priority, owner: i64) -> QueuePlace {
        let owner = Some(UserId(owner));
        QueuePlace { priority, owner }
    }

    fn job(priority: Priority, owner: i64, seconds: f64) -> RunningJob {
        RunningJob {
            place: place(priority, owner),
            elapsed: Duration::from_secs_f64(seconds),
            was_preempted: priority == SlowSubmission,
            is_stopping: false,
        }
    }

    fn with_waiting(jobs: &[RunningJob], waiting: &[QueuePlace]) -> Vec<Preemption> {
        let backlog = Backlog {
            waiting: waiting.to_vec(),
            slots: jobs.len() as u32,
        };
        decide(jobs, &backlog, Duration::ZERO)
    }

    #[test]
    fn a_job_keeps_its_slot_unless_someone_else_waits() {
        let jobs = [job(Submission, 1, 100.0), job(Submission, 1, 90.0)];
        assert_eq!(with_waiting(&jobs, &[]), [None, None]);
        assert_eq!(with_waiting(&jobs, &[place(Submission, 1)]), [None, None]);
        assert_eq!(
            with_waiting(&jobs, &[place(SlowSubmission, 2)]),
            [BeforeNextTest; 2]
        );
    }

    #[test]
    fn one_urgent_job_stops_only_one() {
        let mut jobs = [job(Submission, 1, 2.9), job(Submission, 1, 2.5)];
        let waiting = [place(Submission, 2)];
        assert_eq!(with_waiting(&jobs, &waiting), [None, Now]);
        jobs[1].is_stopping = true;
        assert_eq!(with_waiting(&jobs, &waiting), [None, None]);
    }

    #[test]
    fn the_quantum_shrinks_only_in_a_crowd_that_is_at_least_as_urgent() {
        let jobs = [job(Submission, 1, 1.0), job(Submission, 2, 0.1)];
        let crowd =
            |priority, count: i64| Vec::from_iter((10..10 + count).map(|id| place(priority, id)));
        assert_eq!(with_waiting(&jobs, &crowd(Submission, 8)), [None, None]);
        assert_eq!(with_waiting(&jobs, &crowd(Submission, 20)), [Now, None]);
        assert_eq!(with_waiting(&jobs, &crowd(Task, 20)), [None, None]);
    }

    #[test]
    fn the_oldest_preempted_job_finishes_its_step() {
        let jobs = [job(SlowSubmission, 1, 9.0), job(SlowSubmission, 2, 20.0)];
        let waiting = [place(Submission, 3), place(Submission, 4)];
        assert_eq!(with_waiting(&jobs, &waiting), [Now, BeforeNextTest]);
        assert_eq!(with_waiting(&jobs[..1], &waiting), [BeforeNextTest]);
    }

    #[test]
    fn a_contest_stops_practice_and_never_the_reverse() {
        let waiting = [place(Submission, 2)];
        assert_eq!(with_waiting(&[job(Contest, 1, 9.0)], &waiting), [None]);
        let waiting = [place(Contest, 2)];
        assert_eq!(with_waiting(&[job(Submission, 1, 2.5)], &waiting), [Now]);
        assert_eq!(with_waiting(&[job(Contest, 1, 2.5)], &waiting), [Now]);
    }

    #[test]
    fn a_users_submission_stops_their_own_search() {
        let jobs = [job(Search, 1, 2.5)];
        assert_eq!(with_waiting(&jobs, &[place(Submission, 1)]), [Now]);
    }
}
