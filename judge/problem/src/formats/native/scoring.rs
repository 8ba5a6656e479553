//! `[[group]]` and `[[test]]`: what tests are worth, and what differs between them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use checker::Builtin;

use super::checkers::checker;
use super::values::{allow_keys, path};
use crate::config::{Table, Value};
use crate::files::RootDir;
use crate::text::read_bounded;
use crate::{
    Aggregation, Checker, GROUP_FLAG, Group, GroupId, LimitOverrides, Mode, Problem, Result, Size,
    TestData, TestSettings, Time, did_you_mean,
};

const GROUP_KEYS: &str = "name points requires scoring checker_args validator_args";
const TEST_KEYS: &str =
    "name group points time memory args files checker checker_args validator_args";

/// The settings that one table gives a test or a folder of tests.
#[derive(Default)]
struct TestOverrides {
    group: Option<GroupId>,
    points: Option<f64>,
    time: Option<Time>,
    memory: Option<Size>,
    builtin: Option<Builtin>,
    args: Option<Vec<String>>,
    checker_args: Option<Vec<String>>,
    validator_args: Option<Vec<String>>,
    files: Option<Vec<(PathBuf, TestData)>>,
}

impl TestOverrides {
    fn with_arguments(table: &Table) -> Result<Self> {
        Ok(Self {
            args: table.get("args", Value::words)?,
            checker_args: table.get("checker_args", Value::words)?,
            validator_args: table.get("validator_args", Value::words)?,
            ..Self::default()
        })
    }
}

/// The rules by the name of their test or folder.
#[derive(Default)]
struct OverrideTable(HashMap<String, Vec<TestOverrides>>);

impl OverrideTable {
    /// The value of `field` in the innermost rule that sets it for this name.
    fn find<T>(&self, name: &str, field: impl Fn(&TestOverrides) -> Option<T>) -> Option<T> {
        scopes(name)
            .filter_map(|scope| self.0.get(scope))
            .find_map(|rules| rules.iter().rev().find_map(&field))
    }

    /// Like [`find`](Self::find), for a list that is empty unless a rule sets it.
    fn list<T: Clone>(&self, name: &str, field: fn(&TestOverrides) -> &Option<Vec<T>>) -> Vec<T> {
        let found = self.find(name, |rule| field(rule).clone());
        found.unwrap_or_default()
    }

    fn group(&self, name: &str) -> GroupId {
        self.find(name, |rule| rule.group).unwrap_or_default()
    }

    /// `shares` holds the points of a test in each group, unless a rule says otherwise.
    fn settings(&self, name: &str, shares: &[f64]) -> TestSettings {
        let share = shares[self.group(name).0];
        TestSettings {
            points: self.find(name, |rule| rule.points).unwrap_or(share),
            limits: LimitOverrides {
                time: self.find(name, |rule| rule.time),
                memory: self.find(name, |rule| rule.memory),
                output: None,
            },
            builtin: self.find(name, |rule| rule.builtin.clone()),
            args: self.list(name, |rule| &rule.args),
            checker_args: self.list(name, |rule| &rule.checker_args),
            validator_args: self.list(name, |rule| &rule.validator_args),
            files: self.list(name, |rule| &rule.files),
            ..TestSettings::default()
        }
    }
}

/// A name, then each folder that it is in, and last the empty name.
fn scopes(name: &str) -> impl Iterator<Item = &str> {
    let folders = name.rmatch_indices('/').map(|(end, _)| &name[..end]);
    [name].into_iter().chain(folders).chain([""])
}

pub fn apply(table: &Table, root: &RootDir, problem: &mut Problem) -> Result<()> {
    let mut rules = OverrideTable::default();
    let tables = |key| table.get(key, |value| value.list(Value::table));
    for table in tables("group")?.unwrap_or_default() {
        let group = group(&table, problem)?;
        let rule = TestOverrides {
            group: Some(GroupId(problem.scoring.groups.len())),
            ..TestOverrides::with_arguments(&table)?
        };
        rules.0.entry(group.name.clone()).or_default().push(rule);
        problem.scoring.groups.push(group);
    }
    let examples = problem.validation.output_examples.iter();
    let tests = problem.tests.iter().chain(examples.map(|own| &own.test));
    let test_names = tests.map(|test| test.name.as_str());
    let known: HashSet<&str> = test_names.flat_map(scopes).collect();
    for table in tables("test")?.unwrap_or_default() {
        allow_keys(&table, TEST_KEYS)?;
        let name = table.get("name", folder_name)?.unwrap_or_default();
        // An unknown name is only a warning, since its tests may not be generated yet.
        if !name.is_empty() && !known.contains(name.as_str()) {
            let message = format!("there is no test or folder of tests `{name}`");
            problem.warnings.push(table.error(message));
        }
        let rule = test_rule(&table, root, problem)?;
        rules.0.entry(name).or_default().push(rule);
    }

    // In a sum, the tests without points of their own share what the others leave.
    let unshared = |group: &Group| (group.max_points.unwrap_or(0.0), 0_u32);
    let mut left: Vec<_> = problem.scoring.groups.iter().map(unshared).collect();
    for test in &problem.tests {
        let group = rules.group(test.name.as_str()).0;
        match rules.find(test.name.as_str(), |rule| rule.points) {
            _ if problem.scoring.groups[group].aggregate != Aggregation::Sum => {}
            Some(points) => left[group].0 -= points,
            None => left[group].1 += 1,
        }
    }
    let shares: Vec<f64> = left
        .iter()
        .map(|&(points, count)| points.max(0.0) / f64::from(count.max(1)))
        .collect();
    let reads_group = checker_reads_group(problem);
    let is_interactive = matches!(problem.judging.mode, Mode::Interactive(..));
    let settings = |name: &str| {
        let mut settings = rules.settings(name, &shares);
        let group = problem.scoring.groups[rules.group(name).0].short_name();
        if let Some(group) = group.filter(|_| reads_group) {
            add_checker_group(&mut settings, group, is_interactive);
        }
        Arc::new(settings)
    };
    let examples = problem.validation.output_examples.iter_mut();
    for test in problem
        .tests
        .iter_mut()
        .chain(examples.map(|own| &mut own.test))
    {
        test.group = rules.group(test.name.as_str());
        test.settings = settings(test.name.as_str());
    }
    let mut names: Vec<_> = rules.0.keys().collect();
    names.sort();
    let folder = |name: &String| {
        let prefix = if name.is_empty() {
            String::new()
        } else {
            format!("{name}/")
        };
        (prefix, rules.group(name), settings(name))
    };
    problem.scoring.folders = names.into_iter().map(folder).collect();

    let mut maxima = problem.scoring.groups[1..].iter().map(|g| g.max_points);
    let total = maxima.clone().flatten().reduce(|a, b| a + b);
    let unbounded = problem.scoring.absolute_points && maxima.any(|max| max.is_none());
    problem.scoring.scored = total.is_some() || unbounded;
    problem.scoring.groups[0].max_points = total.filter(|_| !unbounded);
    Ok(())
}

/// Whether the checker uses testlib and asks for its group. Others may refuse the flag.
fn checker_reads_group(problem: &Problem) -> bool {
    let Checker::Program(program, _) = &problem.judging.checker else {
        return false;
    };
    let source = read_bounded(&program.path, Size::mib(1)).unwrap_or_default();
    let source = String::from_utf8_lossy(&source);
    source.contains("registerTestlibCmd") && source.contains("checker.group(")
}

/// Tells the checker its group, unless `checker_args` does. testlib's interactors refuse the flag.
fn add_checker_group(settings: &mut TestSettings, group: &str, is_interactive: bool) {
    if !settings.checker_args.iter().any(|arg| arg == GROUP_FLAG) {
        settings.interactor_args = is_interactive.then(|| settings.checker_args.clone());
        settings
            .checker_args
            .extend([GROUP_FLAG, group].map(String::from));
    }
}

fn folder_name(value: Value) -> Result<String> {
    Ok(value.string()?.trim_end_matches('/').to_owned())
}

fn group(table: &Table, problem: &Problem) -> Result<Group> {
    allow_keys(table, GROUP_KEYS)?;
    let name = table.require("name", folder_name)?;
    let inside = |outer: &str, inner: &str| scopes(inner).any(|scope| scope == outer);
    let overlaps = |other: &&str| inside(other, &name) || inside(&name, other);
    if let Some(other) = group_names(problem).find(overlaps) {
        return Err(table.error(format!("`{name}` overlaps the earlier group `{other}`")));
    }
    let requires = table.get("requires", |list| {
        list.list(|entry| earlier_group(entry, problem))
    })?;
    let aggregate = table.get("scoring", |value| match value.string()?.as_str() {
        "min" => Ok(Aggregation::Min),
        "sum" => Ok(Aggregation::Sum),
        "all" => Ok(Aggregation::AllOrNothing),
        "max" => Ok(Aggregation::Max),
        "average" => Ok(Aggregation::Average),
        _ => Err(value.error("`scoring` is \"min\", \"sum\", \"all\", \"max\" or \"average\"")),
    })?;
    Ok(Group {
        name,
        parent: Some(GroupId(0)),
        aggregate: aggregate.unwrap_or(Aggregation::Min),
        max_points: table.get("points", Value::number)?,
        requires: requires.unwrap_or_default(),
        ..Group::default()
    })
}

fn test_rule(table: &Table, root: &RootDir, problem: &Problem) -> Result<TestOverrides> {
    let builtin =
        |value: Value| match (checker(&value.table()?, root)?, &problem.judging.checker) {
            (Checker::Builtin(builtin), Checker::Builtin(_)) => Ok(builtin),
            _ => Err(value
                .error("a test's `checker` is a built-in one, in place of another built-in one")),
        };
    let files = |value: Value| {
        let folder = path(value, root)?;
        let mut names = root.files_below(&folder)?;
        names.sort();
        let file = |name: &PathBuf| (name.clone(), TestData::File(folder.join(name)));
        Ok(names.iter().map(file).collect())
    };
    Ok(TestOverrides {
        group: table.get("group", |value| earlier_group(value, problem))?,
        points: table.get("points", Value::number)?,
        time: table.get("time", |value| value.parsed(Time::limit))?,
        memory: table.get("memory", |value| value.parsed(Size::memory_limit))?,
        builtin: table.get("checker", builtin)?,
        files: table.get("files", files)?,
        ..TestOverrides::with_arguments(table)?
    })
}

/// The names of the groups so far, without the root group.
fn group_names(problem: &Problem) -> impl Iterator<Item = &str> {
    problem.scoring.groups[1..].iter().map(|g| g.name.as_str())
}

/// The group of this name, or else a suggestion.
pub fn named_group(name: &str, problem: &Problem) -> Result<GroupId, Option<String>> {
    let index = group_names(problem).position(|known| known == name);
    let index = index.ok_or_else(|| did_you_mean(name, group_names(problem)))?;
    Ok(GroupId(index + 1))
}

fn earlier_group(value: Value, problem: &Problem) -> Result<GroupId> {
    let name = value.string()?;
    let error = || value.error(format!("there is no group `{name}` above this one"));
    named_group(&name, problem).map_err(|help| error().help(help))
}
