//! Mutation testing of a problem's tests, for `judge harden`.
//!
//! `programs` builds the *targets*: mutants of the accepted solutions, and the submissions that are
//! declared wrong. `stored` runs them on the tests. `search` looks for inputs that catch those which
//! pass, `select` chooses few of these and shrinks them, and `conclusion` writes the report.

mod conclusion;
mod examiner;
mod inputs;
mod mutants;
mod programs;
mod report;
mod runner;
mod search;
mod select;
mod shares;
mod stored;
mod validator;
mod variation;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use checker::Random;
use engine::{EngineError, InputSource};
use problem::{Error, Problem, Test, TestData, TestName};

use crate::context::SetterContext;
use crate::test_data::read_input;
use crate::tools::{ToolSet, with_runnable_validators};
use conclusion::Conclusion;
use examiner::{Examination, Examiner};
use inputs::InputPool;
use programs::Programs;
pub use report::{AcceptedOutput, Disagreement, FoundTest, Gap, HardenReport, MutantDiff};
use search::{BoundId, SearchState};
use stored::StoredResult;

/// The fractions of the time by which the builds, the runs on the tests, the search and the choice
/// end at the latest. The rest is for shrinking.
const BUILD_END: f64 = 0.25;
const TESTS_END: f64 = 0.5;
const SEARCH_END: f64 = 0.8;
const CHOICE_END: f64 = 0.92;
/// The most that running the survivors on the found tests adds to the time.
const RECHECK_SHARE: f64 = 0.1;
/// Larger tests stay on disk, and run in fresh boxes only.
const MAX_LOADED_TEST_BYTES: u64 = 4 << 20;
const MAX_LOADED_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub struct HardenOptions {
    /// How long all of it should take.
    pub duration: Duration,
    /// Determines the order of the mutants and of the inputs.
    pub seed: u64,
}

fn size_of(data: &TestData) -> u64 {
    match data {
        TestData::File(path) => path.metadata().map_or(0, |file| file.len()),
        TestData::Bytes(bytes) => bytes.len() as u64,
    }
}

/// The tests from the smallest to the largest, in memory as far as they fit.
fn load_tests(problem: &Problem) -> Result<Vec<Test>> {
    let mut tests = problem.tests.clone();
    tests.sort_by_cached_key(|test| size_of(&test.input));
    let mut total = 0;
    for test in &mut tests {
        let size = size_of(&test.input) + test.answer.as_ref().map_or(0, size_of);
        total += size;
        if size <= MAX_LOADED_TEST_BYTES && total <= MAX_LOADED_BYTES {
            test.input = read_input(problem, test)?.into();
            let answer = test
                .answer
                .as_ref()
                .map(|it| InputSource::Answer(problem, it).to_vec());
            test.answer = answer.transpose()?.map(Into::into);
        }
    }
    Ok(tests)
}

/// The folder for new tests in a scored problem. It is that of the largest secret test, since the
/// group with the fewest constraints is the one in which a new input surely belongs.
fn group_for_new_tests(problem: &Problem) -> Option<String> {
    let secret = problem.tests.iter().filter(|test| !test.name.is_sample());
    let largest = secret.max_by_key(|test| size_of(&test.input));
    let folder = largest.and_then(|test| Some(test.name.as_str().rsplit_once('/')?.0));
    let last = problem.scoring.groups[1..]
        .last()
        .map(|group| group.name.as_str());
    folder
        .or(last)
        .filter(|_| problem.scoring.scored)
        .map(Into::into)
}

/// Builds the validators, and the generators that can be built here. The others leave the problem.
fn build_tools(
    context: SetterContext,
    problem: &mut Problem,
    warnings: &mut Vec<String>,
) -> Result<ToolSet> {
    let mut generators = std::mem::take(&mut problem.programs.generators);
    generators.append(&mut problem.programs.stress_generators);
    match problem.described_generators() {
        Ok(described) => generators.extend(described),
        Err(error) => warnings.push(format!("its generators are left out: {error}")),
    }
    let context = SetterContext { problem, ..context };
    let mut tools = ToolSet::build(context, [])?;
    let wanted = HashSet::<_>::from_iter(generators.iter().map(|recipe| &recipe.program));
    let wanted = Vec::from_iter(wanted);
    let built = context.parallel_map(&wanted, |program| {
        context.announce_build(program);
        Ok(context.build_tool(program))
    })?;
    for (program, built) in wanted.into_iter().zip(built) {
        match built {
            Ok(built) => drop(tools.0.insert(program.clone(), built)),
            Err(error) => {
                let name = context.program_name(program);
                let cause = error.to_string();
                let cause = cause
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches(':');
                warnings.push(format!("the generator {name} is left out: {cause}"));
            }
        }
    }
    generators.retain(|recipe| tools.0.contains_key(&recipe.program));
    problem.programs.generators = generators;
    Ok(tools)
}

/// Each bound that the validators report on the tests of the new tests' group: its value, and
/// whether a test reaches it.
fn bounds_of(shared: &Examination, tests: &[Test]) -> Result<BTreeMap<BoundId, (String, bool)>> {
    let context = shared.context;
    let new_test = context
        .problem
        .new_test(shared.test_name.clone(), Vec::new().into());
    let as_new = |test: &Test| Test {
        input: test.input.clone(),
        ..new_test.clone()
    };
    let validate =
        |examiner: &mut Examiner, test: &Test| Ok(examiner.validator.validate(&as_new(test)));
    let printed = context.parallel_map_with(tests, || Examiner::new(shared), validate)?;
    let mut bounds = BTreeMap::<_, (String, bool)>::new();
    for bound in printed.into_iter().flatten().flatten() {
        let (value, reached) = bounds.entry((bound.name, bound.side)).or_default();
        *value = bound.value;
        *reached |= bound.reached;
    }
    Ok(bounds)
}

/// Finds what the problem's tests miss, and inputs that catch it. It changes nothing.
pub fn harden(
    context: SetterContext,
    options: &HardenOptions,
) -> Result<HardenReport, EngineError> {
    let started = Instant::now();
    let at = |fraction: f64| started + options.duration.mul_f64(fraction);
    let mut random = Random::new(options.seed);
    let mut warnings = Vec::new();
    context.problem.any_solution()?;
    context.problem.require_tests()?;
    if context.problem.needs_answers() && !context.problem.has_standalone_outputs() {
        let message = "its checker needs answers, which no interactive solution can write";
        return Err(Error::in_file(&context.problem.root, message).into());
    }
    let mut problem = with_runnable_validators(context, |warning| warnings.push(warning));
    // What one validator would refuse, the others may accept.
    if !warnings.is_empty() {
        problem.validation.validators.clear();
    }
    let tools = &build_tools(context, &mut problem, &mut warnings)?;
    let problem = &problem;
    let context = SetterContext { problem, ..context };
    let programs = &Programs::build(context, at(BUILD_END), &mut random)?;
    warnings.extend(programs.warnings.iter().cloned());
    let group = group_for_new_tests(problem);
    let test_name = format!("{}/new", group.as_deref().unwrap_or("secret"));
    let shared = &Examination {
        context,
        built_tools: &context.engine.build_tools(problem)?,
        tools,
        programs,
        test_name: TestName::unchecked(test_name),
        notes: Mutex::default(),
    };

    let tests = load_tests(problem)?;
    let bounds = bounds_of(shared, &tests)?;
    // Slow builds leave the later steps their shares of what remains, and at least half the time.
    let remaining = at(1.0).saturating_duration_since(Instant::now());
    let remaining = remaining.max(options.duration / 2);
    let built = Instant::now();
    let at = |fraction: f64| built + remaining.mul_f64((fraction - BUILD_END) / (1.0 - BUILD_END));
    let (results, failing) = stored::run_on_tests(shared, &tests, at(TESTS_END));
    warnings.extend(failing);

    let without_tests = &problem.unscored_with(Vec::new());
    let pool_context = SetterContext {
        problem: without_tests,
        ..context
    };
    let mut pool = InputPool::new(pool_context, tools, options.seed);
    let values = bounds
        .values()
        .filter_map(|(value, _)| value.parse::<i64>().ok());
    // The bounds are listed several times, so that they are drawn as often as the constants.
    let values = Vec::from_iter(values);
    pool.notable = values.repeat(
        programs
            .constants
            .len()
            .div_ceil(values.len().max(1))
            .max(1),
    );
    pool.notable.extend(&programs.constants);
    let loaded = tests.iter().filter_map(|test| match &test.input {
        TestData::Bytes(bytes) => Some(Arc::clone(bytes)),
        TestData::File(_) => None,
    });
    let loaded = Vec::from_iter(loaded);
    let stored_hashes = Vec::from_iter(loaded.iter().map(|bytes| blake3::hash(bytes)));
    pool.learn(loaded, &mut random);
    if !pool.can_vary() {
        let cause = "without a validator for text, only the generators' own inputs are tried";
        warnings.push(format!("{cause}, and none is shrunk"));
    }
    let mut state = SearchState::default();
    state.live = vec![Vec::new(); programs.solutions.len()];
    for (index, target) in programs.targets.iter().enumerate() {
        if results[index] == StoredResult::Passed {
            state.live[target.solution].push(index);
        }
    }
    let unreached = bounds.iter().filter(|(_, (_, reached))| !reached);
    state.unreached = unreached.map(|(bound, _)| bound.clone()).collect();
    state.useless = stored_hashes.iter().copied().collect();
    let state = search::search(shared, &pool, state, options.seed, at(SEARCH_END));

    let conclusion = Conclusion {
        shared,
        pool: &pool,
        state,
        results,
        bounds,
        stored_hashes,
        largest_test: tests.last().map_or(0, |test| size_of(&test.input)),
    };
    let mut report = conclusion.report(
        at(CHOICE_END),
        at(1.0),
        options.duration.mul_f64(RECHECK_SHARE),
    )?;
    report.group = group;
    report.warnings.splice(..0, warnings);
    if context.engine.is_cancelled() {
        return Err(anyhow!("interrupted").into());
    }
    Ok(report)
}
