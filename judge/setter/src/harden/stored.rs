//! Runs the targets on the problem's own tests.

use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use engine::lock;
use problem::Test;

use super::examiner::{Examination, Examiner};
use super::runner::Baseline;
use super::shares::TimeShares;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredResult {
    Untried,
    Caught,
    Passed,
}

/// One solution's targets that wait for their turn, and its baseline on each test.
struct Queue {
    targets: Mutex<Vec<usize>>,
    baselines: Vec<OnceLock<Option<Baseline>>>,
}

/// Returns each target's result, and a warning for each solution that fails a test unchanged. The
/// tests should be ordered by size, since most mutants fail the first that they meet.
pub fn run_on_tests(
    shared: &Examination,
    tests: &[Test],
    deadline: Instant,
) -> (Vec<StoredResult>, Vec<String>) {
    let Examination {
        context, programs, ..
    } = shared;
    let queue_of = |solution| {
        let targets = (0..programs.targets.len()).rev();
        let own = targets.filter(|&target| programs.targets[target].solution == solution);
        Queue {
            targets: Mutex::new(own.collect()),
            baselines: tests.iter().map(|_| OnceLock::new()).collect(),
        }
    };
    let queues = Vec::from_iter((0..programs.solutions.len()).map(queue_of));
    let shares = TimeShares::new(queues.len());
    let results = Mutex::new(vec![StoredResult::Untried; programs.targets.len()]);
    // A submission that is declared wrong is always judged to the end.
    let is_over = |solution: usize| {
        context.engine.is_cancelled()
            || programs.solutions[solution].is_accepted && Instant::now() > deadline
    };
    let is_waiting = |solution| !is_over(solution) && !lock(&queues[solution].targets).is_empty();
    engine::run_in_threads(context.jobs.get(), || {
        let mut examiner = Examiner::new(shared);
        while let Some(turn) = shares.next(|solution| is_waiting(solution).into()) {
            let solution = turn.index;
            let Some(target) = lock(&queues[solution].targets).pop() else {
                continue;
            };
            let mut pairs = tests.iter().zip(&queues[solution].baselines);
            let ending = pairs.find_map(|(test, baseline)| {
                let baseline = baseline.get_or_init(|| examiner.runner.baseline(solution, test));
                match baseline.as_ref().filter(|_| !is_over(solution)) {
                    Some(baseline) => examiner
                        .failure(target, baseline)
                        .map(|_| StoredResult::Caught),
                    None => Some(StoredResult::Untried),
                }
            });
            let mut results = lock(&results);
            results[target] = ending.unwrap_or(StoredResult::Passed);
            let done = results
                .iter()
                .filter(|it| **it != StoredResult::Untried)
                .count();
            (context.progress)(&format!(
                "{done} of {} mutants tried on the tests",
                results.len()
            ));
            drop(results);
            let variant = programs.targets[target].variant;
            examiner
                .runner
                .retain(|build| build != variant.build || variant.number > 0);
        }
    });
    let mut results = std::mem::take(&mut *lock(&results));
    let mut warnings = Vec::new();
    for (solution, queue) in queues.iter().enumerate() {
        let has_failed = |baseline: &OnceLock<_>| matches!(baseline.get(), Some(None));
        if let Some(test) = queue.baselines.iter().position(has_failed) {
            let name = &programs.solutions[solution].name;
            let test = &tests[test].name;
            warnings.push(format!(
                "the mutants of {name} are left out, since it fails {test} unchanged; see `judge verify`"
            ));
            let own = programs.targets.iter().zip(&mut results);
            own.filter(|(target, _)| target.solution == solution)
                .for_each(|(_, result)| *result = StoredResult::Untried);
        }
    }
    (results, warnings)
}
