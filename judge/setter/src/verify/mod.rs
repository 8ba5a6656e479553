//! Runs every check of a problem's soundness, for `judge verify`.

mod answers;
mod bounds;
mod coverage;
mod groups;
mod inputs;
mod leniency;
mod mutation;
mod report;
mod statement;
mod submissions;
mod timing;
mod tolerance;

use engine::{EngineError, RunCacheMode};
use problem::Format;

use crate::context::SetterContext;
use crate::tools::{ToolSet, with_runnable_validators};
pub(crate) use bounds::{PrintedBound, Side, read_bounds};
use report::with_help;
pub use report::{Severity, SubmissionCheck, VerifyFinding, VerifyReport};

/// Checks that depend on no others. Only inferring the time limit can fail.
type Part = fn(SetterContext, &mut VerifyReport) -> Result<(), EngineError>;

/// The parts all run at once, and report in this order.
const PARTS: [Part; 5] = [
    check_files,
    check_inputs,
    check_generated,
    check_submissions,
    check_checker,
];

/// Runs every check, after inferring the time limit if the problem needs one. Any failure along the
/// way becomes a finding. At most `context.jobs` programs run at once.
pub fn verify(context: SetterContext, mode: RunCacheMode) -> VerifyReport {
    let problem = context.problem;
    let engine = &context
        .engine
        .with_job_limit(context.jobs)
        .with_run_cache(mode);
    let context = SetterContext { engine, ..context };
    let parts = engine::map_in_threads(PARTS.len(), &PARTS, |part| {
        let mut report = VerifyReport::default();
        part(context, &mut report).map(|()| report)
    });
    let mut report = VerifyReport {
        problem: problem.id.clone(),
        reused: engine.save_runs(),
        ..VerifyReport::default()
    };
    for part in parts {
        match part {
            Ok(part) => report.append(part),
            Err(error) => return VerifyReport::from_error(problem, &error),
        }
    }
    report.findings.sort_by_key(|finding| finding.severity);
    report.use_archive_paths(problem);
    let is_error = |finding: &VerifyFinding| finding.severity == Severity::Error;
    report.ok = !report.findings.iter().any(is_error);
    report
}

fn check_files(context: SetterContext, report: &mut VerifyReport) -> Result<(), EngineError> {
    let problem = context.problem;
    for warning in &problem.warnings {
        if warning.impact.fails_verify() {
            report.error(with_help(warning));
        }
    }
    report.check_native_rule(problem, |report| statement::check(problem, report));
    // Only our own format forbids duplicates: others repeat a test to put it in a second group.
    if problem.package.format == Format::Native {
        report.check(|report| inputs::check_duplicates(problem, report));
    }
    Ok(())
}

fn check_inputs(context: SetterContext, report: &mut VerifyReport) -> Result<(), EngineError> {
    report.check(|report| {
        let problem = &with_runnable_validators(context, |warning| report.warning(warning));
        let context = SetterContext { problem, ..context };
        let tools = ToolSet::build(context, [])?;
        report.check(|report| inputs::check_valid(context, &tools, report));
        report.check(|report| inputs::check_invalid(context, &tools, report));
        report.check_native_rule(problem, |report| {
            mutation::check_validators(context, &tools, report)
        });
        Ok(None)
    });
    Ok(())
}

fn check_generated(context: SetterContext, report: &mut VerifyReport) -> Result<(), EngineError> {
    let problem = &with_runnable_validators(context, drop);
    report.check(|report| inputs::check_generated(SetterContext { problem, ..context }, report));
    Ok(())
}

fn check_submissions(context: SetterContext, report: &mut VerifyReport) -> Result<(), EngineError> {
    let mut problem = context.problem.clone();
    let sources = submissions::build(context);
    context
        .engine
        .infer_time_limit(&mut problem, context.jobs, context.progress)?;
    let context = SetterContext {
        problem: &problem,
        ..context
    };
    report.check(|report| {
        problem.require_tests()?;
        let built_tools = context.engine.build_tools(&problem)?;
        report.check(|report| submissions::check(context, &sources, report));
        coverage::check(&problem, report);
        report.check(|report| {
            leniency::check_passing_submissions(context, &built_tools, &sources, report)
        });
        timing::check(context, report)
    });
    Ok(())
}

fn check_checker(context: SetterContext, report: &mut VerifyReport) -> Result<(), EngineError> {
    let problem = context.problem;
    report.check(|report| {
        problem.require_tests()?;
        let built_tools = context.engine.build_tools(problem)?;
        if problem.has_standalone_outputs() {
            report.check(|report| answers::check_example_outputs(&built_tools, report));
            report.check_native_rule(problem, |report| {
                answers::check_answers(context, &built_tools, report)
            });
            report.check(|report| leniency::check_examples(&built_tools, report));
            report.check(|report| tolerance::check(problem, report));
            report.check_native_rule(problem, |report| {
                mutation::check_checker(context, &built_tools, report)
            });
        }
        Ok(None)
    });
    Ok(())
}
