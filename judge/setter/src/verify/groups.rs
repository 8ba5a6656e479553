//! Checks that the validators and the checker know which group a test is in.

use std::collections::BTreeMap;

use problem::{Format, GROUP_FLAG, GroupId, Problem, Test};

use super::report::VerifyReport;
use crate::context::SetterContext;
use crate::testlib::ToolSource;
use crate::tools::{implied_group, own_validator_args};

const MAX_LISTED_GROUPS: usize = 6;

/// Returns the groups that hold tests and are worth points, each with its first test.
pub fn subtasks(problem: &Problem) -> BTreeMap<GroupId, &Test> {
    let is_subtask = |test: &&Test| {
        let group = &problem.scoring.groups[test.group.0];
        test.group != GroupId(0) && !group.ignored && group.max_points > Some(0.0)
    };
    let tests = problem.tests.iter().rev().filter(is_subtask);
    tests.map(|test| (test.group, test)).collect()
}

pub fn list_groups(problem: &Problem, groups: &[GroupId]) -> String {
    let listed = groups.iter().take(MAX_LISTED_GROUPS);
    let names = Vec::from_iter(listed.map(|id| problem.scoring.groups[id.0].name.as_str()));
    let plural = if groups.len() == 1 { "" } else { "s" };
    let more = if groups.len() > names.len() {
        ", ..."
    } else {
        ""
    };
    format!("the group{plural} {}{more}", names.join(", "))
}

/// Warns of subtasks that the validators cannot tell apart. Returns whether they can tell any.
pub fn check_validators(context: SetterContext, report: &mut VerifyReport) -> bool {
    let problem = context.problem;
    let validators = &problem.validation.validators;
    let sources = validators
        .iter()
        .map(|own| (own, ToolSource::read(context, &own.program)));
    let sources = Vec::from_iter(sources);
    let subtasks = subtasks(problem);
    let mut by_args = BTreeMap::<_, Vec<GroupId>>::new();
    for (&group, test) in &subtasks {
        let mut used_args = Vec::new();
        for (validator, source) in &sources {
            let args = own_validator_args(validator, test);
            let is_used = source.validator_reads_group() || source.may_parse_arguments();
            let implied = implied_group(problem, test, args, source);
            used_args.push((is_used.then_some(args), implied));
        }
        by_args.entry(used_args).or_default().push(group);
    }
    let is_native = problem.package.format == Format::Native;
    for alike in by_args.values().filter(|groups| groups.len() > 1) {
        let fix = if is_native {
            "; give each its own `validator_args`, or use `validator.group()` of testlib"
        } else {
            ""
        };
        report.warning(format!(
            "the tests of {} are validated without their group, so a test that breaks its subtask's limits goes unnoticed{fix}",
            list_groups(problem, alike)
        ));
    }
    for (validator, source) in &sources {
        let implied = |test: &&Test| {
            implied_group(problem, test, own_validator_args(validator, test), source)
        };
        let names: Option<Vec<_>> = subtasks.values().map(implied).collect();
        if let Some(names) = names.filter(|names| names.len() > 1 && source.knows_none_of(names)) {
            report.warning(format!(
                "the tests may be validated without their group: {} mentions none of the names that it gets ({}); to pass others, set `validator_args = \"{GROUP_FLAG} NAME\"` in each [[group]]",
                context.program_name(&validator.program),
                names.join(", ")
            ));
        }
    }
    by_args.len() > 1
}
