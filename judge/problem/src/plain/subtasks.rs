//! What Hydro's and Luogu's configurations both come down to: tests with points and limits.

use std::sync::Arc;

use super::Config;
use crate::{Aggregate, Group, GroupId, Problem, Result, Size, Test, Time};

/// Tests whose points add up in one way.
pub struct Subtask {
    pub name: String,
    pub aggregate: Aggregate,
    pub points: f64,
    /// The names of those that it depends on.
    pub requires: Vec<String>,
    pub tests: Vec<(Test, f64)>,
}

/// Sets the limits that all tests share. The model has none for a single test.
pub fn set_limits(config: &Config, of_tests: &[(Time, Size)], problem: &mut Problem) -> Result<()> {
    let Some(&(time, memory)) = of_tests.first() else {
        return Ok(());
    };
    if let Some((other_time, other_memory)) =
        of_tests.iter().find(|&&limits| limits != (time, memory))
    {
        let message = format!(
            "limits that differ from test to test are not supported: {time} and {memory}, but also {other_time} and {other_memory}"
        );
        return Err(config
            .error(message)
            .help("give all tests the same limits".to_owned()));
    }
    (problem.limits.base.time, problem.limits.base.memory) = (time, memory);
    Ok(())
}

/// Makes these the problem's tests.
pub fn install(config: &Config, subtasks: Vec<Subtask>, problem: &mut Problem) -> Result<()> {
    let ids: std::collections::HashMap<_, _> = subtasks
        .iter()
        .zip(1..)
        .map(|(subtask, id)| (subtask.name.clone(), GroupId(id)))
        .collect();
    if ids.len() < subtasks.len() {
        return Err(config.error("two subtasks have the same ID"));
    }
    let total: f64 = subtasks.iter().map(|subtask| subtask.points).sum();
    problem.scored = total > 0.0;
    problem.groups[0].max_points = problem.scored.then_some(total);
    problem.tests.clear();
    for subtask in subtasks {
        let id_of = |name| {
            ids.get(name)
                .copied()
                .ok_or_else(|| config.error(format!("there is no subtask {name}")))
        };
        let group = GroupId(problem.groups.len());
        for (mut test, points) in subtask.tests {
            if !(0.0..=1e12).contains(&points) {
                return Err(config.error(format!("{points} is not a number of points")));
            }
            Arc::make_mut(&mut test.settings).points = points;
            problem.tests.push(Test { group, ..test });
        }
        problem.groups.push(Group {
            requires: subtask.requires.iter().map(id_of).collect::<Result<_>>()?,
            name: subtask.name,
            parent: Some(GroupId(0)),
            aggregate: subtask.aggregate,
            max_points: problem.scored.then_some(subtask.points),
            ..Group::default()
        });
    }
    Ok(())
}
