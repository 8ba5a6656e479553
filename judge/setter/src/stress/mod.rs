//! Finds an input on which a submission fails and shrinks it, for `judge stress` and `--shrink`.

mod chunks;
mod plan;
mod programs;
mod runner;
mod samples;
mod search;
mod shape;
mod shrink;
mod shrink_text;
mod sifter;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use engine::{BuildResult, EngineError, Source, Verdict};
use problem::{Error, LimitOverrides, Test};

use crate::context::SetterContext;
use crate::test_data::input_hash;
use crate::tools::with_runnable_validators;
pub(crate) use plan::{SearchPlan, StressCase};
use programs::StressPrograms;
pub use runner::FailingRun;
use search::StressSearch;
pub(crate) use shape::Shape;
use shrink::Shrinker;
pub use shrink::TextShrinking;
pub(crate) use shrink::shrink_input;

/// How long to search before rebuilding the programs for fast startup. Most bugs show by then.
const INITIAL_SEARCH_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct StressOptions {
    /// How long to look for a failing input.
    pub search_for: Duration,
    /// How long to spend on shrinking the failing input.
    pub shrink_for: Duration,
    /// The seed that determines which inputs are tried.
    pub seed: u64,
    /// Overrides of the problem's limits, for the submission only.
    pub limits: LimitOverrides,
    /// Whether to keep the problem's tests secret. None is tried then, even if a generator or the
    /// shrinker happens to make it.
    pub avoid_tests: bool,
}

/// An input on which the submission fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub run: FailingRun,
    /// The generator call or the test that gave the input, before it was shrunk as text.
    pub origin: String,
    /// The first failing input, before any shrinking.
    pub first_input: Vec<u8>,
    pub text_shrinking: TextShrinking,
}

#[derive(Clone, Debug)]
pub enum StressResult {
    /// Holds the compiler's message on the submission.
    CompileError(String),
    /// Holds the number of inputs tried, and the counterexample if one was found.
    Searched(u64, Option<Box<Counterexample>>),
}

/// Runs a submission against the reference solution until it fails or the time is up.
pub fn stress(
    context: SetterContext,
    submission: &Source,
    options: &StressOptions,
) -> Result<StressResult, EngineError> {
    let engine = context.engine;
    let mut problem = context.problem.clone();
    if problem.programs.generators.is_empty() {
        problem.programs.generators = std::mem::take(&mut problem.programs.stress_generators);
    }
    let mut avoided = HashSet::new();
    if options.avoid_tests {
        for test in std::mem::take(&mut problem.tests) {
            if !test.name.is_sample() {
                avoided.insert(input_hash(&problem, &test)?);
            }
        }
    }
    let problem = &problem;
    let context = SetterContext { problem, ..context };
    if problem.programs.generators.is_empty() && problem.tests.is_empty() {
        let help = "add a [[generate]] entry, or name one with --generator".to_owned();
        let error = Error::in_file(&problem.root, "there is no generator to make inputs");
        return Err(error.help(help).into());
    }
    if problem.needs_answers() {
        problem.any_solution()?;
    }
    (context.progress)("building");
    let program = match engine.build_submission(problem, submission)? {
        BuildResult::Ready(program) => program,
        BuildResult::Failed(message) => return Ok(StressResult::CompileError(message)),
    };
    let built_tools = engine.build_tools(problem)?;
    let programs = StressPrograms::build(context, &built_tools, program, options.limits, &avoided)?;

    let search = StressSearch::new(context, options.seed);
    let deadline = Instant::now() + options.search_for;
    // On small inputs, loading libraries takes longer than solving. Rebuilding for fast startup
    // pays off only once the search has turned out to be long.
    if options.search_for < INITIAL_SEARCH_TIME * 4 {
        search.run_until(deadline, &programs, Some(&programs));
    } else if search.run_until(
        Instant::now() + INITIAL_SEARCH_TIME,
        &programs,
        Some(&programs),
    ) {
        let fast = programs.with_fast_startup(submission)?;
        search.run_until(deadline, &programs, Some(&fast));
    }
    let (runs, found) = search.finish(&programs)?;
    let Some((case, first)) = found else {
        return Ok(StressResult::Searched(runs, None));
    };
    let counterexample = minimize(&programs, case, first, options);
    Ok(StressResult::Searched(runs, Some(counterexample.into())))
}

fn minimize(
    programs: &StressPrograms,
    case: StressCase,
    first: FailingRun,
    options: &StressOptions,
) -> Counterexample {
    let first_input = first.files.input.clone();
    let mut shrinker = Shrinker {
        runner: programs.runner(),
        deadline: Instant::now() + options.shrink_for,
        best: first,
    };
    let case = shrinker.shrink_by_sizes(case, options.seed);
    let text_shrinking = shrinker.shrink_as_text(&case, options.seed);
    Counterexample {
        run: shrinker.best,
        origin: case.describe(programs.context),
        first_input,
        text_shrinking,
    }
}

/// Shrinks a stored test that a submission fails. The inner error says why that cannot be done.
pub fn shrink_test(
    context: SetterContext,
    submission: &Source,
    test: &Test,
    options: &StressOptions,
) -> Result<Result<Counterexample, &'static str>, EngineError> {
    let mut problem = with_runnable_validators(context, drop);
    // Building the generators would take longer than their samples are worth beside the tests.
    problem.programs.generators.clear();
    let problem = &problem;
    let context = SetterContext { problem, ..context };
    let BuildResult::Ready(program) = context.engine.build_submission(problem, submission)? else {
        return Ok(Err("the submission does not compile"));
    };
    let built_tools = context.engine.build_tools(problem)?;
    let avoided = HashSet::new();
    let programs = StressPrograms::build(context, &built_tools, program, options.limits, &avoided)?;
    let case = StressCase::Stored(test);
    let mut runner = programs.runner();
    let input = runner.input_of(&case)?;
    let Some(first) = runner.run(&case, &input)? else {
        return Ok(Err(
            "the submission does not fail it again, or gives the reference solution's output",
        ));
    };
    let is_checked = matches!(
        first.outcome.verdict,
        Verdict::Accepted | Verdict::WrongAnswer | Verdict::PresentationError
    );
    if is_checked && problem.needs_answers() && programs.reference.is_none() {
        return Ok(Err(
            "smaller inputs need answers; name a correct solution, however slow, with --reference",
        ));
    }
    drop(runner);
    Ok(Ok(minimize(&programs, case, first, options)))
}
