//! Searches for valid inputs that close the gaps in the tests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use checker::Random;
use engine::lock;
use problem::{Test, TestData};
use strum::VariantArray;

use super::examiner::{Examination, Examiner, Failure};
use super::inputs::{InputKind, InputPool, Proposer};
use super::runner::input_bytes;
use super::shares::TimeShares;
use crate::verify::Side;

/// How long one input may keep a thread, so that slow solutions see many inputs too.
const MAX_TURN_TIME: Duration = Duration::from_millis(1500);
/// After so many attempts in a row without a new valid input, there are no more.
const MAX_FRUITLESS_ATTEMPTS: usize = 3000;
/// A solution without targets only has to agree with the others, and gets less of the time.
const WEIGHTS: [u32; 2] = [1, 4];

/// The name of a variable that a validator reads, and one end of its range.
pub type BoundId = (String, Side);

/// A valid input with its answer.
pub struct Input {
    pub test: Test,
    pub origin: String,
}

impl Input {
    pub fn bytes(&self) -> &[u8] {
        input_bytes(&self.test).unwrap_or_default()
    }
}

/// An input, and the targets that it was the first to catch.
pub type Catch = (Arc<Input>, Vec<(usize, Failure)>);

#[derive(Default)]
pub struct SearchState {
    /// For each solution, its targets that nothing has caught.
    pub live: Vec<Vec<usize>>,
    /// In the order of their discovery.
    pub catches: Vec<Catch>,
    pub unreached: BTreeSet<BoundId>,
    /// The inputs that were the first to reach some bounds.
    pub reaching: Vec<Arc<Input>>,
    /// The largest input from a generator call that the problem describes.
    pub largest: Option<Arc<Input>>,
    /// The hashes of the tests, and of the inputs that are invalid or have no answer.
    pub useless: HashSet<blake3::Hash>,
    /// The hash of each valid input, and the solutions that it has been drawn for.
    pub tried: HashMap<blake3::Hash, Vec<usize>>,
    /// For each solution, how many of the `catches` it has been offered.
    offered: Vec<usize>,
    fruitless_attempts: usize,
}

struct Search<'p, 'a> {
    shared: &'a Examination<'a>,
    pool: &'p InputPool<'a>,
    state: Mutex<SearchState>,
    deadline: Instant,
}

impl Search<'_, '_> {
    fn is_over(&self) -> bool {
        Instant::now() > self.deadline
            || self.shared.context.engine.is_cancelled()
            || lock(&self.state).fruitless_attempts > MAX_FRUITLESS_ATTEMPTS
    }

    fn new_input(
        &self,
        solution: usize,
        kind: InputKind,
        examiner: &mut Examiner,
        proposer: &mut Proposer,
        random: &mut Random,
    ) -> Option<Arc<Input>> {
        lock(&self.state).fruitless_attempts += 1;
        let proposal = proposer.propose(kind, random)?;
        let hash = blake3::hash(&proposal.bytes);
        let state = lock(&self.state);
        let is_tried = state
            .tried
            .get(&hash)
            .is_some_and(|all| all.contains(&solution));
        if is_tried || state.useless.contains(&hash) {
            return None;
        }
        drop(state);
        let test = examiner.new_test(&proposal.bytes);
        let bounds = examiner.validator.validate(&test);
        let answered = bounds.and_then(|bounds| Some((bounds, examiner.with_answer(test)?)));
        let Some((bounds, test)) = answered else {
            lock(&self.state).useless.insert(hash);
            return None;
        };
        let origin = proposal.origin;
        let input = Arc::new(Input { test, origin });
        if let TestData::Bytes(bytes) = &input.test.input {
            self.pool.keep(bytes.clone(), random);
        }
        let reached = bounds.into_iter().filter(|bound| bound.reached);
        let reached = BTreeSet::from_iter(reached.map(|bound| (bound.name, bound.side)));
        let mut state = lock(&self.state);
        state.fruitless_attempts = 0;
        state.tried.entry(hash).or_default().push(solution);
        if !state.unreached.is_disjoint(&reached) {
            state.unreached.retain(|bound| !reached.contains(bound));
            state.reaching.push(input.clone());
        }
        let size = state
            .largest
            .as_ref()
            .map_or(0, |largest| largest.bytes().len());
        if proposal.is_declared && input.bytes().len() > size {
            state.largest = Some(input.clone());
        }
        let live: usize = state.live.iter().map(Vec::len).sum();
        let tried = state.tried.len();
        (self.shared.context.progress)(&format!("{tried} inputs tried, {live} mutants uncaught"));
        Some(input)
    }

    /// An input that caught another solution's target, and so is likelier than most to catch more.
    fn next_offer(&self, solution: usize) -> Option<Arc<Input>> {
        let SearchState {
            catches, offered, ..
        } = &mut *lock(&self.state);
        let is_own =
            |&(target, _): &(usize, _)| self.shared.programs.targets[target].solution == solution;
        while let Some((input, caught)) = catches.get(offered[solution]) {
            offered[solution] += 1;
            if !caught.iter().any(is_own) {
                return Some(input.clone());
            }
        }
        None
    }

    fn try_input(
        &self,
        solution: usize,
        input: &Arc<Input>,
        examiner: &mut Examiner,
        random: &mut Random,
    ) {
        let started = Instant::now();
        let Some(baseline) = examiner.runner.baseline(solution, &input.test) else {
            examiner.confirm(solution, &input.test);
            return;
        };
        let mut targets = lock(&self.state).live[solution].clone();
        random.shuffle(&mut targets);
        let mut caught = Vec::new();
        for target in targets {
            caught.extend(
                examiner
                    .failure(target, &baseline)
                    .map(|failure| (target, failure)),
            );
            if started.elapsed() > MAX_TURN_TIME || self.is_over() {
                break;
            }
        }
        // An input that cannot become a test must not use up the targets.
        if caught.is_empty() || examiner.agreed(&input.test).is_none() {
            return;
        }
        let mut state = lock(&self.state);
        caught.retain(|(target, _)| state.live[solution].contains(target));
        state.live[solution].retain(|live| caught.iter().all(|(target, _)| target != live));
        state.catches.push((input.clone(), caught));
    }
}

pub fn search<'a>(
    shared: &'a Examination<'a>,
    pool: &InputPool<'a>,
    mut state: SearchState,
    seed: u64,
    deadline: Instant,
) -> SearchState {
    let solutions = &shared.programs.solutions;
    state.offered = vec![0; solutions.len()];
    let search = Search {
        shared,
        pool,
        state: Mutex::new(state),
        deadline,
    };
    let solution_shares = TimeShares::new(solutions.len());
    let kind_shares = TimeShares::new(InputKind::VARIANTS.len());
    let next_seed = AtomicU64::new(seed);
    engine::run_in_threads(shared.context.jobs.get(), || {
        let mut random = Random::new(Random::new(next_seed.fetch_add(1, Relaxed)).next_u64());
        let mut examiner = Examiner::new(shared);
        let mut proposer = Proposer::new(pool);
        let weight = |solution: usize| {
            let has_targets = !lock(&search.state).live[solution].is_empty();
            let is_needed = has_targets || solutions[solution].is_accepted;
            WEIGHTS[usize::from(has_targets)] * u32::from(is_needed)
        };
        while let Some(turn) = solution_shares.next(weight).filter(|_| !search.is_over()) {
            if let Some(input) = search.next_offer(turn.index) {
                search.try_input(turn.index, &input, &mut examiner, &mut random);
                continue;
            }
            let Some(kind) = kind_shares.next(|kind| pool.weight(InputKind::VARIANTS[kind])) else {
                break;
            };
            if let Some(input) = search.new_input(
                turn.index,
                InputKind::VARIANTS[kind.index],
                &mut examiner,
                &mut proposer,
                &mut random,
            ) {
                search.try_input(turn.index, &input, &mut examiner, &mut random);
            }
        }
    });
    std::mem::take(&mut *lock(&search.state))
}
