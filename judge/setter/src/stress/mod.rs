//! Finds an input on which a submission fails, and makes it small.

mod plan;
mod probe;
mod shrink;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use checker::Random;
use engine::{Built, Feed, Source, Verdict, lock};
use problem::{Error, LimitOverrides};

use crate::Workshop;
use crate::bench::{Bench, Solver, Validity};
use plan::{Case, Plan};
use probe::{Failure, Probe};

/// How many fresh inputs are tried at each smaller size of a generator.
const SEEDS_FOR_A_SIZE: usize = 12;

/// How to search.
#[derive(Clone, Debug)]
pub struct StressOptions {
    /// How long to look for a failing input.
    pub search_for: Duration,
    /// How long to spend on making it smaller.
    pub shrink_for: Duration,
    /// Decides which inputs are tried.
    pub seed: u64,
    /// Limits for the submission that beat the problem's.
    pub limits: LimitOverrides,
}

/// An input on which the submission fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The input.
    pub input: Vec<u8>,
    /// What the submission prints.
    pub output: Vec<u8>,
    /// What the reference solution prints.
    pub answer: Option<Vec<u8>>,
    /// What the submission gets.
    pub verdict: Verdict,
    /// Why.
    pub message: String,
    /// The generator call or the test that gave the input, before its text was shrunk.
    pub origin: String,
    /// The size of the first failing input.
    pub first_bytes: usize,
}

/// The end of a search.
#[derive(Clone, Debug)]
pub enum Stressed {
    /// The submission does not compile, for this reason.
    Unbuildable(String),
    /// So many inputs were tried, and perhaps one failed.
    Searched(u64, Option<Counterexample>),
}

/// Runs a submission against the reference solution until it fails or the time is up.
pub fn stress(shop: Workshop, submission: &Source, options: &StressOptions) -> Result<Stressed> {
    let Workshop {
        engine, problem, ..
    } = shop;
    if problem.recipes.is_empty() && problem.tests.is_empty() {
        let help = "add a [[generate]] entry, or name one with --generator".to_owned();
        return Err(
            Error::in_file(&problem.root, "there is no generator to make inputs")
                .help(help)
                .into(),
        );
    }
    let reference = problem.any_solution().map(Some).or_else(|e| {
        if problem.needs_answers() {
            Err(e)
        } else {
            Ok(None)
        }
    })?;
    (shop.progress)("building");
    let program = match engine.build_for(problem, submission)? {
        Built::Ready(program) => program,
        Built::Failed(message) => return Ok(Stressed::Unbuildable(message)),
    };
    let reference = reference
        .filter(|_| problem.has_plain_outputs())
        .map(|source| engine.build_solution(problem, source))
        .transpose()?;
    let tools = shop.tools(problem.recipes.iter().map(|recipe| &recipe.program))?;
    let jury = engine.jury(problem)?;
    let limits = problem.limits.of(&program.language.id).with(options.limits);
    // The reference may well be a brute force.
    let patient = |program: &engine::Program| {
        let own = problem.limits.of(&program.language.id);
        problem::Limits {
            time: own.time.max(engine::TOOL_LIMITS.time),
            memory: own.memory.max(engine::TOOL_LIMITS.memory),
            ..own
        }
    };
    let new_probe = || Probe {
        bench: Bench::new(shop, &tools),
        reference: reference
            .as_ref()
            .map(|program| Solver::with_limits(&jury, program, patient(program))),
        submission: Solver::with_limits(&jury, &program, limits),
    };

    let (runs, found) = search(shop, options, &new_probe)?;
    let Some((case, first)) = found else {
        return Ok(Stressed::Searched(runs, None));
    };
    let first_bytes = first.input.len();
    let mut shrinker = Shrinker {
        shop,
        probe: new_probe(),
        deadline: Instant::now() + options.shrink_for,
        best: first,
    };
    let origin = shrinker.by_sizes(case, options.seed).describe(shop);
    // Without a validator, only what a generator prints is known to be well formed.
    if !problem.validators.is_empty() && problem.normalize {
        let (text, deadline) = (shrinker.best.input.clone(), shrinker.deadline);
        shrink::shrink(&text, deadline, &mut |candidate| shrinker.offer(candidate));
    }
    let Failure {
        input,
        output,
        answer,
        outcome,
    } = shrinker.best;
    let (verdict, message) = (outcome.verdict, outcome.message);
    Ok(Stressed::Searched(
        runs,
        Some(Counterexample {
            input,
            output,
            answer,
            verdict,
            message,
            origin,
            first_bytes,
        }),
    ))
}

fn input_of(shop: Workshop, probe: &mut Probe, case: &Case) -> Result<Vec<u8>> {
    match case {
        Case::Stored(test) => Feed::Input(shop.problem, &test.input).to_vec(),
        Case::Generated {
            recipe,
            seed,
            sizes,
        } => probe
            .bench
            .generate(&recipe.program, &recipe.arguments(*seed, sizes)),
    }
}

type Found<'a> = Option<(Case<'a>, Failure)>;

/// The number of inputs tried, and the earliest in the plan that failed.
fn search<'a, 'p>(
    shop: Workshop<'a>,
    options: &StressOptions,
    new_probe: &(dyn Fn() -> Probe<'p> + Sync),
) -> Result<(u64, Found<'a>)> {
    let plan = Mutex::new(Plan::new(shop.problem, options.seed).enumerate());
    let ends = Mutex::new(Vec::new());
    let (runs, deadline) = (AtomicU64::new(0), Instant::now() + options.search_for);
    let try_case = |probe: &mut Probe, case: &Case| {
        let input = input_of(shop, probe, case)?;
        let result = probe.run(&input);
        // Nearly all inputs pass, so only the others are worth validating.
        if !matches!(result, Ok(None))
            && let Validity::Invalid(reason) = probe.validate(&input)?
        {
            bail!("the validator refuses this input: {reason}");
        }
        result
    };
    shop.on_all_cores(usize::MAX, || {
        let mut probe = new_probe();
        while lock(&ends).is_empty() && Instant::now() < deadline && !engine::interrupt::requested()
        {
            let Some((index, case)) = lock(&plan).next() else {
                break;
            };
            let result = try_case(&mut probe, &case)
                .map_err(|error| anyhow::anyhow!("{}: {error:#}", case.describe(shop)));
            (shop.progress)(&format!("{} inputs tried", runs.fetch_add(1, Relaxed) + 1));
            if let Some(end) = result.transpose() {
                lock(&ends).push((index, end.map(|failure| (case, failure))));
            }
        }
    });
    let earliest = lock(&ends).drain(..).min_by_key(|(index, _)| *index);
    match earliest {
        Some((index, end)) => Ok((index as u64 + 1, Some(end?))),
        None => Ok((runs.into_inner(), None)),
    }
}

struct Shrinker<'a> {
    shop: Workshop<'a>,
    probe: Probe<'a>,
    deadline: Instant,
    best: Failure,
}

impl Shrinker<'_> {
    /// Whether an input is valid and fails as the best does. If it is smaller too, it is the new best.
    fn offer(&mut self, input: &[u8]) -> bool {
        if !matches!(self.probe.validate(input), Ok(Validity::Valid(_))) {
            return false;
        }
        let same = self
            .probe
            .run(input)
            .ok()
            .flatten()
            .filter(|f| f.outcome.verdict == self.best.outcome.verdict);
        let Some(failure) = same else { return false };
        if shrink::size(input) < shrink::size(&self.best.input) {
            (self.shop.progress)(&format!("shrunk to {} bytes", input.len()));
            self.best = failure;
        }
        true
    }

    /// Asks the generator for smaller inputs, one size at a time, and returns the call that gave
    /// the best.
    fn by_sizes<'c>(&mut self, mut best: Case<'c>, seed: u64) -> Case<'c> {
        let mut random = Random::new(!seed);
        // The rest of the time is for the text.
        let until = Instant::now() + self.deadline.saturating_duration_since(Instant::now()) / 2;
        'smaller: loop {
            for sizes in best.smaller_sizes() {
                for case in best.variants(&sizes, &mut random, SEEDS_FOR_A_SIZE) {
                    if Instant::now() > until || engine::interrupt::requested() {
                        return best;
                    }
                    let Ok(input) = input_of(self.shop, &mut self.probe, &case) else {
                        break;
                    };
                    if shrink::size(&input) < shrink::size(&self.best.input) && self.offer(&input) {
                        best = case;
                        continue 'smaller;
                    }
                }
            }
            return best;
        }
    }
}
