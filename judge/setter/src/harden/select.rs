//! Chooses few of the found inputs that close all the gaps that any of them closes, and shrinks them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use engine::lock;
use problem::Test;

use super::examiner::{Examination, Examiner, Failure};
use super::inputs::InputPool;
use super::runner::input_bytes;
use super::search::Catch;
use crate::stress::shrink_input;

/// An input with the targets that it is kept for.
pub struct Choice {
    pub test: Test,
    pub origin: String,
    /// The hardest to catch comes first, so that a smaller input is refused soon.
    pub targets: Vec<usize>,
}

/// Goes through the inputs from the last found to the first. A later one catches a target that all
/// before it missed, so it tends to catch theirs as well. After the deadline, an input is kept for
/// its own targets only.
pub fn choose(shared: &Examination, catches: &[Catch], deadline: Instant) -> Result<Vec<Choice>> {
    let context = shared.context;
    let found = catches.iter().rev().flat_map(|(_, caught)| caught);
    let mut open = Vec::from_iter(found.map(|(target, _)| *target));
    let examiners =
        Vec::from_iter((0..context.jobs.get()).map(|_| Mutex::new(Examiner::new(shared))));
    let mut choices = Vec::new();
    for (input, caught) in catches.iter().rev() {
        let own = BTreeMap::from_iter(caught.iter().copied().filter(|(it, _)| open.contains(it)));
        // A mutant that is merely slow is no reason for a test.
        let is_needed = own.values().any(|failure| *failure == Failure::Certain)
            || (own.keys().next())
                .is_some_and(|&it| lock(&examiners[0]).confirm_hang(it, &input.test));
        if !is_needed {
            continue;
        }
        (context.progress)(&format!("choosing tests for {} mutants", open.len()));
        open.retain(|target| !own.contains_key(target));
        let parts = Vec::from_iter(examiners.iter().enumerate());
        let also = context.parallel_map(&parts, |&(number, examiner)| {
            let part = Vec::from_iter(open.iter().copied().skip(number).step_by(parts.len()));
            let mut examiner = lock(examiner);
            let tried = examiner.failures(&part, &input.test);
            let tried = tried.take_while(|_| Instant::now() < deadline);
            Ok(Vec::from_iter(
                tried.filter_map(|(target, failure)| failure.map(|_| target)),
            ))
        })?;
        let also = BTreeSet::from_iter(also.concat());
        let also = open.extract_if(.., |target| also.contains(target));
        choices.push(Choice {
            test: input.test.clone(),
            origin: input.origin.clone(),
            targets: own.into_keys().chain(also).collect(),
        });
    }
    Ok(choices)
}

/// The smallest valid input that is found to satisfy `fails`, which gets it without
/// its answer.
pub fn shrink<'a>(
    examiner: &mut Examiner<'a>,
    pool: &InputPool,
    input: &[u8],
    should_stop: &dyn Fn() -> bool,
    mut fails: impl FnMut(&mut Examiner<'a>, Test) -> bool,
) -> Vec<u8> {
    if !pool.can_vary() {
        return input.to_vec();
    }
    shrink_input(input, pool.shape.as_ref(), should_stop, &mut |candidate| {
        let test = examiner.new_test(candidate);
        examiner.validator.validate(&test).is_some() && fails(examiner, test)
    })
}

/// Shrinks each choice as far as it still catches all of its targets. One on which an accepted
/// solution then fails stays as it was.
pub fn shrink_choices(
    shared: &Examination,
    pool: &InputPool,
    choices: &[Choice],
    is_new: &(dyn Fn(&[u8]) -> bool + Sync),
    deadline: Instant,
) -> Result<Vec<Option<Test>>> {
    let context = shared.context;
    let waiting = AtomicUsize::new(choices.len());
    context.parallel_map_with(
        choices,
        || Examiner::new(shared),
        |examiner, choice| {
            let left = waiting.fetch_sub(1, Relaxed);
            (context.progress)(&format!("shrinking {left} more tests"));
            let remaining: Duration = deadline.saturating_duration_since(Instant::now());
            let end = Instant::now() + remaining / left.div_ceil(context.jobs.get()) as u32;
            let should_stop = || Instant::now() > end || context.engine.is_cancelled();
            let mut targets = choice.targets.clone();
            let input = input_bytes(&choice.test).unwrap_or_default();
            let shrunk = shrink(examiner, pool, input, &should_stop, |examiner, test| {
                let Some(test) = &examiner.with_answer(test) else {
                    return false;
                };
                let mut failures = examiner.failures(&targets, test);
                let missed = failures.position(|(_, failure)| failure.is_none() || should_stop());
                drop(failures);
                // The target that one smaller input misses is likely to be missed by the next.
                targets[..=missed.unwrap_or(0)].rotate_right(1);
                missed.is_none() && input_bytes(test).is_some_and(is_new)
            });
            let shrunk = examiner.new_test(&shrunk);
            Ok(examiner
                .agreed(&shrunk)
                .or_else(|| examiner.agreed(&choice.test)))
        },
    )
}
