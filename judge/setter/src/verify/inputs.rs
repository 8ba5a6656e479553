//! Checks that the inputs are distinct, valid and up to date with their generators.

use std::collections::HashMap;

use anyhow::Result;
use problem::text::pluralize;
use problem::{Format, Problem, Test, TestData};

use super::bounds::ReachedBounds;
use super::groups;
use super::report::{CheckResult, VerifyReport};
use crate::context::SetterContext;
use crate::generate::planned_tests;
use crate::lockfile;
use crate::test_data::{input_hash, tests_by_name};
use crate::testlib::ToolSource;
use crate::tools::{TestlibFlags, ToolRunner, ToolSet, Validity};

pub fn check_duplicates(problem: &Problem, report: &mut VerifyReport) -> CheckResult {
    let mut seen = HashMap::new();
    for test in &problem.tests {
        let first = seen.entry(input_hash(problem, test)?).or_insert(test);
        if first.name != test.name {
            report.error(format!("{} is a duplicate of {}", test.name, first.name));
        }
    }
    Ok((problem.tests.len() > 1).then(|| "no two tests have the same input".into()))
}

/// Runs `validate` on each test. It stops at a validator's crash, which would repeat on the others.
fn validate_all<R: Send>(
    context: SetterContext,
    tools: &ToolSet,
    tests: &[Test],
    validate: impl Fn(&mut ToolRunner, &Test) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let new_runner = || ToolRunner::new(context, tools);
    context.parallel_map_with(tests, new_runner, |runner, test| {
        (context.progress)(&format!("validating {}", test.name));
        validate(runner, test).map_err(|error| anyhow::anyhow!("{}: {error:#}", test.name))
    })
}

/// Validates a test with as many of testlib's flags as the validators accept, since the problem did
/// not ask for those. Also returns the reason if the test is valid only without its group.
fn validate_leniently(runner: &mut ToolRunner, test: &Test) -> Result<(Validity, Option<String>)> {
    if let Ok(valid @ Validity::Valid(_)) = runner.validate_with(test, TestlibFlags::GroupAndLog) {
        return Ok((valid, None));
    }
    let reason = match runner.validate(test) {
        Ok(Validity::Invalid(reason)) => reason,
        Ok(valid) => return Ok((valid, None)),
        Err(crash) => format!("{crash:#}"),
    };
    Ok((
        runner.validate_with(test, TestlibFlags::None)?,
        Some(reason),
    ))
}

pub fn check_valid(
    context: SetterContext,
    tools: &ToolSet,
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    if problem.validation.validators.is_empty() || problem.tests.is_empty() {
        return Ok(None);
    }
    let mut bounds = ReachedBounds::default();
    let mut is_any_valid = false;
    let results = validate_all(context, tools, &problem.tests, validate_leniently)?;
    for (test, result) in problem.tests.iter().zip(results) {
        let name = &test.name;
        match result {
            (Validity::Valid(printed), None) => {
                is_any_valid = true;
                bounds.record(test.group, &printed);
            }
            (Validity::Valid(_), Some(reason)) => {
                let group = groups::list_groups(problem, &[test.group]);
                report.warning(format!("{name} is not a valid input for {group}: {reason}"));
            }
            (Validity::Invalid(reason), _) => {
                report.error(format!("{name} is not a valid input: {reason}"))
            }
        }
    }
    let differs_by_group = groups::check_validators(context, report);
    bounds.report(problem, differs_by_group, report);
    let mut summary = pluralize(problem.tests.len(), "valid input");
    if !bounds.is_empty() {
        summary += ", and they reach every bound";
    } else if is_any_valid && problem.package.format == Format::Native {
        warn_of_unlogged_bounds(context, report);
    }
    Ok(Some(summary))
}

fn warn_of_unlogged_bounds(context: SetterContext, report: &mut VerifyReport) {
    for validator in &context.problem.validation.validators {
        let source = ToolSource::read(context, &validator.program);
        if source.is_testlib_validator() && source.reads_ranges() {
            report.warning(format!(
                "{} logs no bounds, so nothing shows that the tests reach them; call `registerValidation(argc, argv)`, leave the arguments to testlib, and name each value, as in `inf.readInt(1, 100, \"n\")`",
                context.program_name(&validator.program)
            ));
        }
    }
}

pub fn check_invalid(
    context: SetterContext,
    tools: &ToolSet,
    report: &mut VerifyReport,
) -> CheckResult {
    let problem = context.problem;
    if problem.validation.validators.is_empty() || problem.validation.invalid_inputs.is_empty() {
        return Ok(None);
    }
    let inputs = problem.validation.invalid_inputs.iter();
    let tests: Vec<Test> = inputs
        .map(|(name, path)| problem.new_test(name.clone(), TestData::File(path.clone())))
        .collect();
    // Invalid inputs are not normalised, since a wrong line end may be what makes one invalid.
    let mut raw = problem.clone();
    raw.judging.normalize = false;
    let context = SetterContext {
        problem: &raw,
        ..context
    };
    let results = validate_all(context, tools, &tests, |runner, test| {
        runner.validate_with(test, TestlibFlags::None)
    })?;
    for (test, validity) in tests.iter().zip(results) {
        if matches!(validity, Validity::Valid(_)) {
            let name = &test.name;
            report.error(format!(
                "the validator accepts {name}, which it must refuse"
            ));
        }
    }
    let inputs = pluralize(tests.len(), "invalid input");
    Ok(Some(format!("the validator refuses {inputs}")))
}

pub fn check_generated(context: SetterContext, report: &mut VerifyReport) -> CheckResult {
    let problem = context.problem;
    let plan = planned_tests(problem);
    let stored = tests_by_name(problem);
    let tools = ToolSet::build(context, plan.iter().map(|planned| planned.generator))?;
    let messages = context.parallel_map_with(&plan, || ToolRunner::new(context, &tools), |runner, planned| {
        let name = &planned.name;
        (context.progress)(&format!("generating {name}"));
        let Some(test) = stored.get(name) else {
            return Ok(Some(format!("the generated test {name} is missing; run `judge generate`")));
        };
        Ok(if runner.generates(planned.generator, &planned.args, test)? {
            None
        } else if runner.generate(planned.generator, &planned.args)? == runner.generate(planned.generator, &planned.args)? {
            Some(format!("the generated test {name} is out of date or was edited; run `judge generate`"))
        } else {
            let generator = context.program_name(planned.generator);
            Some(format!("{name} is not reproducible: {generator} prints something else each time; seed it with {{seed}}"))
        })
    })?;
    for message in messages.into_iter().flatten() {
        report.error(message);
    }
    let mut listed = lockfile::read(problem)?;
    for planned in &plan {
        listed.remove(&planned.name);
    }
    for name in listed.keys().filter(|name| stored.contains_key(name)) {
        report.error(format!("the generated test {name} is out of date: nothing describes it any more; run `judge generate`"));
    }
    let tests = pluralize(plan.len(), "generated test");
    Ok((!plan.is_empty()).then(|| format!("{tests}, up to date and reproducible")))
}
