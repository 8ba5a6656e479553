//! Copies the tests, and writes their groups and settings to `problem.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use problem::files::{is_junk_file, natural_order};
use problem::{Aggregation, Checker, Problem, Test, TestKind};

use super::config::ConfigWriter;
use crate::convert::names::{order_prefix, portable_name};
use crate::convert::package::{FileContents, PackageWriter};
use crate::convert::subtasks::{Subtask, flatten_groups, gives_points, is_unbounded};
use crate::convert::unsupported::cannot_convert;
use crate::tools::{takes_checker_args, validator_args};

/// Chooses a name for each test, such that the tests keep their order.
pub fn choose_test_names(package: &mut PackageWriter) -> problem::Result<Vec<String>> {
    let problem = package.context.problem;
    let tests = &problem.tests;
    let own: Vec<&str> = tests.iter().map(|test| test.name.as_str()).collect();
    let samples = tests
        .iter()
        .take_while(|test| test.name.is_sample())
        .count();
    let mut names = Vec::new();
    let mut seen = HashSet::new();
    for (part, kind) in [
        (&own[..samples], TestKind::Sample),
        (&own[samples..], TestKind::Secret),
    ] {
        let folder = kind.folder();
        let mut fits = |name: &&str| {
            !name
                .split('/')
                .any(|part| part.is_empty() || is_junk_file(part.as_ref()))
                && !name.starts_with("invalid/")
                && !problem::OutputExample::is_example_name(name)
                && TestKind::of(name) == kind
                && seen.insert(name.to_lowercase())
        };
        if part.iter().all(&mut fits) && part.is_sorted_by(|a, b| natural_order(a, b).is_lt()) {
            names.extend(part.iter().map(|&name| name.to_owned()));
            continue;
        }
        if problem.judging.mode == problem::Mode::OutputOnly {
            let feature = "its tests would be renamed, and outputs are handed in under their names";
            return Err(cannot_convert(problem, feature));
        }
        package.warn(format!(
            "the {folder} tests are numbered, to keep their order"
        ));
        for (index, name) in part.iter().enumerate() {
            let rest = name.strip_prefix(&format!("{folder}/")).unwrap_or(name);
            let prefix = order_prefix(index, part.len());
            names.push(format!("{folder}/{prefix}-{}", portable_name(rest)));
        }
    }
    for Test { name, .. } in tests[samples..].iter().filter(|test| test.name.is_sample()) {
        package.warn(format!(
            "{name} is no longer a sample, since it comes after a secret test"
        ));
    }
    Ok(names)
}

/// Writes the tests. Every validator gets the arguments of the one whose file name is `validator`.
pub fn write(
    package: &mut PackageWriter,
    config: &mut ConfigWriter,
    names: &[String],
    validator: Option<&str>,
) -> Result<()> {
    let problem = package.context.problem;
    for (test, name) in problem.tests.iter().zip(names) {
        let input = FileContents::Raw(test.input.clone());
        package.add(format!("tests/{name}.in"), input)?;
        if let Some(answer) = test.answer.clone() {
            package.add(format!("tests/{name}.ans"), FileContents::Raw(answer))?;
        }
    }
    package.copy_invalid_inputs("tests/invalid")?;
    let mut rules: Vec<ConfigWriter> = names.iter().map(|_| ConfigWriter::default()).collect();
    write_groups(problem, names, &mut rules, config)?;
    let mut all = Vec::new();
    for ((test, name), mut rule) in problem.tests.iter().zip(names).zip(rules) {
        write_settings(package, &mut rule, test, name, validator)?;
        all.push((name.as_str(), rule.finish()));
    }
    let examples = problem.validation.output_examples.iter();
    let mut example_rules = Vec::new();
    for example in examples.filter(|_| problem.has_standalone_outputs()) {
        let name = package.copy_output_example("tests", example)?;
        let mut rule = ConfigWriter::default();
        write_settings(package, &mut rule, &example.test, &name, validator)?;
        example_rules.push((name, rule.finish()));
    }
    all.extend(
        example_rules
            .iter()
            .map(|(name, rule)| (name.as_str(), rule.clone())),
    );
    write_rules("", &all, config);
    Ok(())
}

fn write_settings(
    package: &mut PackageWriter,
    rule: &mut ConfigWriter,
    test: &Test,
    name: &str,
    validator: Option<&str>,
) -> Result<()> {
    let problem = package.context.problem;
    let settings = &test.settings;
    rule.limit_keys(settings.limits);
    rule.words("args", &settings.args);
    if let Some(validator) = validator {
        rule.words("validator_args", validator_args(settings, validator));
    }
    if takes_checker_args(problem) {
        rule.words("checker_args", &settings.checker_args);
    }
    for (file, data) in &settings.files {
        let path = Path::new("files").join(name).join(file);
        package.add(path, FileContents::Raw(data.clone()))?;
    }
    rule.set_if(!settings.files.is_empty(), "files", format!("files/{name}"));
    if let (Checker::Builtin(default), Some(own)) = (&problem.judging.checker, &settings.builtin)
        && own != default
    {
        rule.builtin("[test.checker]", own);
    }
    Ok(())
}

/// Writes one `[[test]]` table for each largest folder whose tests all have the same settings.
fn write_rules(scope: &str, tests: &[(&str, String)], config: &mut ConfigWriter) {
    let Some((_, first)) = tests.first() else {
        return;
    };
    if tests.iter().all(|(_, keys)| keys == first) {
        if !first.is_empty() {
            config.table("[[test]]");
            config.set_if(!scope.is_empty(), "name", scope);
            config.append(first);
        }
        return;
    }
    let mut inner: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (name, keys) in tests {
        let start = scope.len() + usize::from(!scope.is_empty());
        let slash = name.get(start..).and_then(|rest| rest.find('/'));
        let child = &name[..slash.map_or(name.len(), |slash| start + slash)];
        inner.entry(child).or_default().push((*name, keys.clone()));
    }
    for (name, tests) in inner {
        // If a test has the same name as a folder, the rules for the folder's tests override its
        // rule.
        let tests = if name == scope { &tests[..1] } else { &tests };
        write_rules(name, tests, config);
    }
}

fn write_groups(
    problem: &Problem,
    names: &[String],
    rules: &mut [ConfigWriter],
    config: &mut ConfigWriter,
) -> Result<()> {
    let subtasks = flatten_groups(problem)?;
    let inside = |outer: &str, inner: &str| Path::new(inner).starts_with(outer);
    let mut labels: Vec<String> = Vec::new();
    for (index, subtask) in subtasks.iter().enumerate() {
        // A group includes every test in the folder of its name, so its name must match no other
        // test.
        let is_free = |label: &String| {
            let overlaps = |other: &String| inside(other, label) || inside(label, other);
            let is_other = |test: &usize| subtask.tests.binary_search(test).is_err();
            let mut others = (0..names.len()).filter(is_other);
            !label.is_empty()
                && !labels.iter().any(overlaps)
                && !others.any(|test| inside(label, &names[test]))
        };
        let numbered = (index + 1..).map(|number| format!("subtask-{number}"));
        let mut candidates = [subtask.name.clone()].into_iter().chain(numbered);
        let label = candidates.find(is_free).unwrap_or_default();
        let is_required = subtasks.iter().any(|other| other.requires.contains(&index));
        if subtask.points != 0.0 || is_required || gives_points(problem) || subtasks.len() == 1 {
            let default_points = write_group(problem, subtask, &label, &labels, config);
            for &test in &subtask.tests {
                rules[test].set_if(!inside(&label, &names[test]), "group", &label);
                let points = problem.tests[test].settings.points;
                let differs = |default: f64| (default - points).abs() > 1e-12 * points.abs();
                if default_points.is_some_and(differs) {
                    rules[test].number("points", points);
                }
            }
        }
        labels.push(label);
    }
    Ok(())
}

/// Writes a `[[group]]` table. Returns the points that each of its tests gets by default, if they
/// matter, or infinity if each test has to state its own.
fn write_group(
    problem: &Problem,
    subtask: &Subtask,
    label: &str,
    labels: &[String],
    config: &mut ConfigWriter,
) -> Option<f64> {
    config.table("[[group]]");
    config.set("name", label);
    let is_bounded = !is_unbounded(problem) || subtask.scoring == Aggregation::AllOrNothing;
    let points = if is_bounded { subtask.points } else { 0.0 };
    if is_bounded {
        config.number("points", points);
    }
    let requires = Vec::from_iter(subtask.requires.iter().map(|&other| &labels[other]));
    config.set_if(!requires.is_empty(), "requires", requires);
    let tests = &subtask.tests;
    let points_of = |test: usize| problem.tests[test].settings.points;
    let has_first_points = |&test: &usize| points_of(test) == points_of(tests[0]);
    let (scoring, default_points) = match subtask.scoring {
        Aggregation::Sum if tests.iter().all(has_first_points) => {
            (Some("sum"), Some(points / tests.len() as f64))
        }
        Aggregation::Sum => (Some("sum"), Some(f64::INFINITY)),
        Aggregation::AllOrNothing => (Some("all"), None),
        Aggregation::Max => (Some("max"), Some(points)),
        Aggregation::Average => (Some("average"), Some(points)),
        Aggregation::Min | Aggregation::Grader(..) => (None, Some(points)),
    };
    config.set_some("scoring", scoring);
    default_points
}
