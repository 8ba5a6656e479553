//! Turns what the search found into the tests to add, and the report.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use engine::lock;
use problem::Test;

use super::examiner::{Examination, Examiner, Failure, answer_text, text};
use super::inputs::InputPool;
use super::report::{FoundTest, Gap, HardenReport};
use super::runner::input_bytes;
use super::search::{BoundId, Input, SearchState};
use super::select::{choose, shrink, shrink_choices};
use super::stored::StoredResult;

/// Below this size, an input is not larger than another in any way that matters.
const MIN_LARGE_BYTES: u64 = 256;

pub struct Conclusion<'a> {
    pub shared: &'a Examination<'a>,
    pub pool: &'a InputPool<'a>,
    pub state: SearchState,
    pub results: Vec<StoredResult>,
    /// Each bound's value, and whether a stored test reaches it.
    pub bounds: BTreeMap<BoundId, (String, bool)>,
    pub stored_hashes: Vec<blake3::Hash>,
    pub largest_test: u64,
}

/// Adds a test, or only its gaps if an earlier one has the same input.
fn add(found: &mut Vec<FoundTest>, test: &Test, origin: &str, closes: Vec<Gap>) {
    let input = text(input_bytes(test).unwrap_or_default());
    match found.iter_mut().find(|earlier| earlier.input == input) {
        Some(earlier) => earlier.closes.extend(closes),
        None => found.push(FoundTest {
            input,
            answer: answer_text(test),
            origin: origin.to_owned(),
            closes,
        }),
    }
}

impl Conclusion<'_> {
    fn bound_gap(&self, bound: &BoundId) -> Gap {
        let (name, side) = bound;
        let value = self.bounds[bound]
            .0
            .parse::<f64>()
            .ok()
            .map(|_| &self.bounds[bound].0);
        let value = value.map(|value| format!(", {value}")).unwrap_or_default();
        Gap::Bound {
            bound: format!("the {side} bound of `{name}`{value}"),
        }
    }

    /// Adds inputs for the bounds that no test reaches, and for sizes that none has. They are not
    /// shrunk, since their size is their point.
    fn add_extremes(&self, found: &mut Vec<FoundTest>, warnings: &mut Vec<String>) {
        let mut examiner = Examiner::new(self.shared);
        let unreached = self.bounds.iter().filter(|(_, (_, reached))| !reached);
        let mut open = BTreeSet::from_iter(unreached.map(|(bound, _)| bound.clone()));
        let mut add_input =
            |found: &mut Vec<FoundTest>, test: &Test, origin: &str, size: Option<Gap>| {
                let bounds = examiner.validator.validate(test).into_iter().flatten();
                let reached = bounds
                    .filter(|bound| bound.reached)
                    .map(|it| (it.name, it.side));
                let reached = Vec::from_iter(reached.filter(|bound| open.contains(bound)));
                let gaps = Vec::from_iter(reached.iter().map(|it| self.bound_gap(it)).chain(size));
                if let Some(test) = (!gaps.is_empty()).then(|| examiner.agreed(test)).flatten() {
                    open.retain(|bound| !reached.contains(bound));
                    add(found, &test, origin, gaps);
                }
            };
        let problem = self.shared.context.problem;
        for chosen in found.clone() {
            let test = problem.new_test(
                self.shared.test_name.clone(),
                chosen.input.into_bytes().into(),
            );
            add_input(found, &test, &chosen.origin, None);
        }
        let is_large = |input: &&Input| {
            input.bytes().len() as u64 > (self.largest_test * 2).max(MIN_LARGE_BYTES)
        };
        if let Some(input) = self.state.largest.as_deref().filter(is_large) {
            add_input(found, &input.test, &input.origin, Some(Gap::Size));
        }
        for input in self.state.reaching.iter().rev() {
            add_input(found, &input.test, &input.origin, None);
        }
        for bound in &open {
            if let Gap::Bound { bound } = self.bound_gap(bound) {
                warnings.push(format!(
                    "no test reaches {bound}, and no such input was found"
                ));
            }
        }
    }

    /// Runs the targets that are still open on each test to be added, which the search may not have
    /// done, and notes those that fail.
    fn recheck(
        &self,
        found: &mut [FoundTest],
        caught: &mut BTreeSet<usize>,
        deadline: Instant,
    ) -> Result<()> {
        let context = self.shared.context;
        let new_examiner = || Examiner::new(self.shared);
        for found in found {
            let test = Test {
                answer: found
                    .answer
                    .clone()
                    .map(|answer| answer.into_bytes().into()),
                ..new_examiner().new_test(found.input.as_bytes())
            };
            let is_open = |index: &usize| {
                self.results[*index] == StoredResult::Passed && !caught.contains(index)
            };
            let open = Vec::from_iter((0..self.results.len()).filter(is_open));
            let parts = Vec::from_iter(open.chunks(open.len().div_ceil(context.jobs.get()).max(1)));
            let failing = context.parallel_map_with(&parts, new_examiner, |examiner, part| {
                let tried = examiner
                    .failures(part, &test)
                    .take_while(|_| Instant::now() < deadline);
                Ok(Vec::from_iter(
                    tried.filter(|(_, failure)| *failure == Some(Failure::Certain)),
                ))
            })?;
            for (index, _) in failing.into_iter().flatten() {
                caught.insert(index);
                found.closes.push(self.gap_of(index));
            }
        }
        Ok(())
    }

    fn gap_of(&self, index: usize) -> Gap {
        let programs = self.shared.programs;
        let target = &programs.targets[index];
        let path = programs.solutions[target.solution].name.clone();
        (target.diff.clone()).map_or(Gap::Submission { path }, Gap::Mutant)
    }

    /// Shrinks the inputs on which accepted solutions are wrong. Each smaller one is noted as it fails.
    fn shrink_disagreements(&self, deadline: Instant) -> Result<()> {
        let context = self.shared.context;
        let mut failing = Vec::from_iter(lock(&self.shared.notes).disagreements.clone());
        failing.retain(|((_, is_limit), _)| !is_limit);
        let should_stop = || Instant::now() > deadline || context.engine.is_cancelled();
        let new_examiner = || Examiner::new(self.shared);
        context.parallel_map_with(&failing, new_examiner, |examiner, (key, first)| {
            let (solution, _) = *key;
            shrink(
                examiner,
                self.pool,
                first.input.as_bytes(),
                &should_stop,
                |examiner, test| match examiner.with_answer(test) {
                    Some(test) => !examiner.confirm(solution, &test),
                    None => solution == 0,
                },
            );
            Ok(())
        })?;
        Ok(())
    }

    pub fn report(
        self,
        choice_deadline: Instant,
        deadline: Instant,
        recheck_time: Duration,
    ) -> Result<HardenReport> {
        let shared = self.shared;
        let programs = shared.programs;
        let now = Instant::now();
        self.shrink_disagreements(now + choice_deadline.saturating_duration_since(now) / 2)?;
        let choices = choose(shared, &self.state.catches, choice_deadline)?;
        let is_new = |input: &[u8]| !self.stored_hashes.contains(&blake3::hash(input));
        let tests = shrink_choices(shared, self.pool, &choices, &is_new, deadline)?;
        let mut report = HardenReport::default();
        let mut caught = BTreeSet::<usize>::new();
        for (choice, test) in choices.iter().zip(tests) {
            if let Some(test) = test {
                caught.extend(&choice.targets);
                let mut origin = choice.origin.clone();
                if test.input != choice.test.input {
                    origin += ", shrunk";
                }
                add(
                    &mut report.found,
                    &test,
                    &origin,
                    choice.targets.iter().map(|&it| self.gap_of(it)).collect(),
                );
            }
        }
        self.add_extremes(&mut report.found, &mut report.warnings);
        report.found.sort_by_key(|test| test.input.len());
        self.recheck(
            &mut report.found,
            &mut caught,
            Instant::now() + recheck_time,
        )?;

        report.untried = programs.unbuilt;
        report.inputs = self.state.tried.len();
        for (index, &result) in self.results.iter().enumerate() {
            let is_open = result == StoredResult::Passed && !caught.contains(&index);
            match self.gap_of(index) {
                Gap::Mutant(_) if result == StoredResult::Untried => report.untried += 1,
                Gap::Mutant(diff) => {
                    report.mutants += 1;
                    report.caught_before += usize::from(result == StoredResult::Caught);
                    report.survivors.extend(is_open.then_some(diff));
                }
                Gap::Submission { path } if is_open => report.uncaught_submissions.push(path),
                _ => {}
            }
        }
        report.caught_after = report.mutants - report.survivors.len();
        report.survivors.sort();
        let notes = std::mem::take(&mut *lock(&shared.notes));
        for ((_, is_limit), disagreement) in notes.disagreements {
            let list = if is_limit {
                &mut report.over_limits
            } else {
                &mut report.disagreements
            };
            list.push(disagreement);
        }
        report.accepted_outputs = notes.accepted_outputs;
        let failure = notes.checker_failure;
        let failure = failure.map(|cause| format!("a mutant's output gets JE, not WA: {cause}"));
        report.warnings.extend(failure);
        Ok(report)
    }
}
