//! A package's groups, points and dependencies.

use std::collections::HashMap;
use std::sync::Arc;

use roxmltree::Node;

use super::Package;
use crate::foreign::squeezed_source;
use crate::xml::{all, attribute};
use crate::{Aggregate, Checker, Group, GroupId, Mode, Problem, Result};

const PERCENT: &str = "treat-points-from-checker-as-percent";

fn points_of(package: &Package, node: Node) -> Result<f64> {
    let text = attribute(node, "points").unwrap_or("0");
    let points = text
        .parse()
        .ok()
        .filter(|points| (0.0..=1e12).contains(points));
    points.ok_or_else(|| package.error(node, format!("`{text}` is not a number of points")))
}

/// Puts the tests, which are read already, into their groups.
pub fn read<'a>(package: &Package, testset: Node<'a, 'a>, problem: &mut Problem) -> Result<()> {
    let (declared, tests) = (all(testset, "groups/group"), all(testset, "tests/test"));
    let names = (declared
        .iter()
        .filter_map(|&group| attribute(group, "name")))
    .chain(tests.iter().filter_map(|&test| attribute(test, "group")));
    let mut ids = HashMap::new();
    for name in names {
        ids.entry(name).or_insert_with(|| {
            problem.groups.push(Group {
                name: name.to_owned(),
                parent: Some(GroupId(0)),
                ..Group::default()
            });
            GroupId(problem.groups.len() - 1)
        });
    }
    let id_in = |node: Node, key| {
        let name = attribute(node, key).unwrap_or_default();
        ids.get(name)
            .copied()
            .ok_or_else(|| package.error(node, format!("there is no group `{name}`")))
    };

    let mut worth = vec![0.0; problem.groups.len()];
    let mut has_tests = vec![false; problem.groups.len()];
    for (test, &node) in problem.tests.iter_mut().zip(&tests) {
        if attribute(node, "group").is_some() {
            test.group = id_in(node, "group")?;
        }
        Arc::make_mut(&mut test.settings).points = points_of(package, node)?;
        worth[test.group.0] += test.settings.points;
        has_tests[test.group.0] = true;
    }
    for node in declared {
        let id = id_in(node, "name")?;
        let group = &mut problem.groups[id.0];
        group.aggregate = match attribute(node, "points-policy") {
            Some("complete-group") => Aggregate::Min,
            Some("each-test") | None => Aggregate::Sum,
            Some(other) => {
                return Err(package.error(
                    node,
                    format!("the points policy `{other}` is not supported"),
                ));
            }
        };
        let own = points_of(package, node)?;
        if group.aggregate == Aggregate::Min && own > 0.0 && has_tests[id.0] {
            worth[id.0] = own;
        }
        for dependency in all(node, "dependencies/dependency") {
            group.requires.push(id_in(dependency, "group")?);
        }
    }

    let total: f64 = worth.iter().sum();
    problem.scored = total > 0.0;
    // Without points to share out, a checker's partial result must not pass as a full one.
    problem.absolute_points = problem.scored;
    if !problem.scored {
        return Ok(());
    }
    for test in &mut problem.tests {
        if problem.groups[test.group.0].aggregate == Aggregate::Min {
            Arc::make_mut(&mut test.settings).points = worth[test.group.0];
        }
    }
    worth[0] = total;
    for (group, worth) in problem.groups.iter_mut().zip(worth) {
        group.max_points = Some(worth);
    }
    check_partial_points(package, problem)
}

fn check_partial_points(package: &Package, problem: &mut Problem) -> Result<()> {
    let ((Checker::Program(program, _), _) | (_, Mode::Interactive(program, _))) =
        (&problem.checker, &problem.mode)
    else {
        return Ok(());
    };
    let source = squeezed_source(&program.path)?;
    let calls_for_points = ["quitp(", "(_points", "exit(7)"]
        .iter()
        .any(|call| source.contains(call));
    let as_percent = package
        .top
        .descendants()
        .find(|node| node.attribute(PERCENT) == Some("true"));
    if let Some(node) = as_percent.filter(|_| calls_for_points) {
        return Err(package.error(node, format!("`{PERCENT}` is not supported")));
    }
    if calls_for_points
        && problem
            .groups
            .iter()
            .any(|group| group.aggregate == Aggregate::Min)
    {
        let message =
            "the checker gives points, so a complete group earns the least that it gives to a test";
        problem.warnings.push(package.warning(message));
    }
    Ok(())
}
