//! Proposes inputs: from the generators, and as variations of the inputs that are known to be valid.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use checker::Random;
use engine::{TOOL_LIMITS, WarmExecutor, WarmRequest, WarmRun, lock};
use problem::text::normalize_text;
use problem::{GeneratorSpec, ProgramRef, SizeRange};

use super::variation::{vary_arguments, vary_number, vary_text};
use crate::context::SetterContext;
use crate::stress::{SearchPlan, Shape, StressCase};
use crate::tools::{ToolRunner, ToolSet};

const MAX_SMALL_BYTES: usize = 2 << 10;
const MAX_INPUT_BYTES: usize = 16 << 20;
/// How many small and how many large inputs are kept to be varied.
const CORPUS_SIZES: [usize; 2] = [256, 12];
/// A generator may loop for ever on arguments that its author never gave it.
const VARIED_CALL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_SAMPLE_BYTES: usize = 128 << 10;
const MAX_GENERATED_SAMPLES: usize = 60;
const MAX_SAMPLING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum InputKind {
    /// From a generator, at small sizes first.
    Generated,
    /// From a generator, mostly at the ends of its sizes.
    Extreme,
    /// From a generator, with other numbers than the problem gives it.
    VariedCall,
    SmallVariation,
    LargeVariation,
}

pub struct Proposal {
    pub bytes: Vec<u8>,
    pub origin: String,
    /// Whether the problem itself describes this call of a generator.
    pub is_declared: bool,
}

/// What all threads draw inputs from.
pub struct InputPool<'a> {
    context: SetterContext<'a>,
    tools: &'a ToolSet,
    plan: Mutex<SearchPlan<'a>>,
    /// The small and the large inputs that are known to be valid.
    corpus: Mutex<[Vec<Arc<[u8]>>; 2]>,
    pub shape: Option<Shape>,
    /// The numbers at which something changes: the validator's bounds, and the solutions' constants.
    pub notable: Vec<i64>,
}

impl<'a> InputPool<'a> {
    /// The problem must have no tests, so that the plan yields only generator calls.
    pub fn new(context: SetterContext<'a>, tools: &'a ToolSet, seed: u64) -> Self {
        Self {
            context,
            tools,
            plan: Mutex::new(SearchPlan::new(context.problem, seed)),
            corpus: Mutex::default(),
            shape: None,
            notable: Vec::new(),
        }
    }

    /// Nothing but a validator can say that a changed input is still valid.
    pub fn can_vary(&self) -> bool {
        let problem = self.context.problem;
        !problem.validation.validators.is_empty() && problem.judging.normalize
    }

    /// The share of the time that a kind of input gets.
    pub fn weight(&self, kind: InputKind) -> u32 {
        let generates = !self.context.problem.programs.generators.is_empty();
        let (weight, is_possible) = match kind {
            InputKind::Generated => (3, generates),
            InputKind::Extreme => (2, generates),
            InputKind::VariedCall => (2, generates && self.can_vary()),
            InputKind::SmallVariation => (6, self.can_vary()),
            InputKind::LargeVariation => (3, self.can_vary()),
        };
        weight * u32::from(is_possible)
    }

    /// Keeps a valid input to be varied, in the place of a random other once there are enough.
    pub fn keep(&self, input: Arc<[u8]>, random: &mut Random) {
        let class = usize::from(input.len() > MAX_SMALL_BYTES);
        let kept = &mut lock(&self.corpus)[class];
        if kept.len() == CORPUS_SIZES[class] {
            kept.swap_remove(random.range(0..kept.len()));
        }
        kept.push(input);
    }

    /// Infers the inputs' shape from the smallest of the given tests, and from generated inputs.
    pub fn learn(&mut self, mut tests: Vec<Arc<[u8]>>, random: &mut Random) {
        let deadline = Instant::now() + MAX_SAMPLING_TIME;
        tests
            .iter()
            .for_each(|test| self.keep(test.clone(), random));
        let mut proposer = Proposer::new(self);
        for _ in (0..MAX_GENERATED_SAMPLES).take_while(|_| Instant::now() < deadline) {
            let proposal = proposer.propose(InputKind::Generated, random);
            tests.extend(proposal.map(|proposal| proposal.bytes.into()));
        }
        drop(proposer);
        tests.sort_by_key(|test| test.len());
        let mut total = 0;
        let fits = |test: &&Arc<[u8]>| {
            total += test.len();
            total <= MAX_SAMPLE_BYTES
        };
        let samples = tests.iter().take_while(fits).map(|test| test.to_vec());
        self.shape = Shape::infer(&Vec::from_iter(samples));
    }

    fn vary(&self, is_large: bool, random: &mut Random) -> Option<Vec<u8>> {
        let pick = |random: &mut Random| {
            let [small, large] = &*lock(&self.corpus);
            let takes_large =
                !large.is_empty() && (small.is_empty() || is_large && random.chance(0.5));
            let kept = if takes_large { large } else { small };
            (!kept.is_empty()).then(|| random.pick(kept).clone())
        };
        let mut input = pick(random)?.to_vec();
        let other = pick(random)?;
        let max_bytes = if is_large {
            MAX_INPUT_BYTES
        } else {
            MAX_SMALL_BYTES.max(input.len())
        };
        for _ in 0..*random.pick(&[1, 1, 1, 2, 2, 3]) {
            let mut number =
                |number, random: &mut Random| vary_number(number, &self.notable, random);
            let max_count = max_bytes / 2;
            let shape = self.shape.as_ref().filter(|_| random.chance(0.6));
            match shape.and_then(|shape| shape.vary(&input, &other, max_count, &mut number, random))
            {
                Some(varied) => input = varied,
                None => vary_text(&mut input, &self.notable, random),
            }
        }
        (input.len() <= max_bytes).then_some(input)
    }
}

/// One thread's boxes for the generators.
pub struct Proposer<'p, 'a> {
    pool: &'p InputPool<'a>,
    warm: HashMap<&'a ProgramRef, WarmExecutor<'a>>,
    fresh: ToolRunner<'a>,
}

fn extreme_size(range: SizeRange, random: &mut Random) -> i64 {
    let (low, high) = (range.first.min(range.last), range.first.max(range.last));
    let any = random.range(low..=high);
    *random.pick(&[low, high, high, high, any])
}

impl<'p, 'a> Proposer<'p, 'a> {
    pub fn new(pool: &'p InputPool<'a>) -> Self {
        Self {
            pool,
            warm: HashMap::new(),
            fresh: ToolRunner::new(pool.context, pool.tools),
        }
    }

    fn generate(
        &mut self,
        recipe: &GeneratorSpec,
        args: &[String],
        is_declared: bool,
    ) -> Option<Proposal> {
        let context = self.pool.context;
        let (key, program) = self.pool.tools.0.get_key_value(&recipe.program)?;
        let hidden = || context.problem.hidden_paths();
        let start = || context.engine.warm_executor(program, TOOL_LIMITS, hidden());
        let run = self.warm.entry(key).or_insert_with(start).run(WarmRequest {
            args,
            timeout: (!is_declared).then_some(VARIED_CALL_TIMEOUT),
            ..WarmRequest::default()
        });
        let bytes = match run {
            WarmRun::Finished { output, .. } if !context.problem.judging.normalize => output,
            WarmRun::Finished { output, .. } => normalize_text(&output).ok()?,
            WarmRun::Unknown if is_declared => self.fresh.generate(key, args).ok()?,
            _ => return None,
        };
        let call = format!("{} {}", context.program_name(key), args.join(" "));
        (1..=MAX_INPUT_BYTES)
            .contains(&bytes.len())
            .then(|| Proposal {
                bytes,
                origin: format!("`{}`", call.trim_end()),
                is_declared,
            })
    }

    /// An input that has yet to be validated, or `None` if this attempt gave none.
    pub fn propose(&mut self, kind: InputKind, random: &mut Random) -> Option<Proposal> {
        let pool = self.pool;
        if pool.weight(kind) == 0 {
            return None;
        }
        match kind {
            InputKind::Generated => {
                let (_, StressCase::Generated(case)) = lock(&pool.plan).next()? else {
                    return None;
                };
                self.generate(case.recipe, &case.args(), true)
            }
            InputKind::Extreme | InputKind::VariedCall => {
                let recipe = random.pick(&pool.context.problem.programs.generators);
                let sizes = recipe.sizes().into_iter();
                let sizes = Vec::from_iter(sizes.map(|range| extreme_size(range, random)));
                let mut args = recipe.arguments(random.range(0..=i32::MAX as u32), &sizes);
                let changes = if kind == InputKind::Extreme {
                    0
                } else {
                    random.range(1..=3)
                };
                for _ in 0..changes {
                    vary_arguments(&mut args, &pool.notable, random);
                }
                self.generate(recipe, &args, changes == 0)
            }
            InputKind::SmallVariation | InputKind::LargeVariation => Some(Proposal {
                bytes: pool.vary(kind == InputKind::LargeVariation, random)?,
                origin: "a variation of other inputs".into(),
                is_declared: false,
            }),
        }
    }
}
