//! The keys of `problem.toml` that say what kind of task it is, and how it is scored.

use std::sync::Arc;

use checker::Protocol;

use super::settings::{allow, at, program, protocol};
use crate::config::{Table, Value};
use crate::files::{Root, entries};
use crate::{
    Aggregate, Checker, Group, GroupId, Included, LanguageId, Mode, Problem, Result, TestSettings,
    did_you_mean,
};

pub fn apply(
    table: &Table,
    root: &Root,
    languages: &[LanguageId],
    problem: &mut Problem,
) -> Result<()> {
    table.get("interactor", |value| {
        interactor(&value.table()?, root, table, problem)
    })?;
    let is_batch = problem.mode == Mode::Batch;
    let batch_only = |value: Value| match is_batch {
        true => Ok(()),
        false => Err(value.error(format!(
            "`{}` cannot be combined with [interactor]",
            value.key
        ))),
    };
    if table.get("output_only", |value| {
        batch_only(value).and(value.boolean())
    })? == Some(true)
    {
        problem.mode = Mode::OutputOnly;
    }
    problem.input_file = table.get("input_file", |value| {
        batch_only(value).and(file_name(value))
    })?;
    problem.output_file = table.get("output_file", |value| {
        batch_only(value).and(file_name(value))
    })?;
    table.get("passes", |value| {
        problem.passes = value.integer(1..=1000)?;
        let speaks_icpc = match (&problem.mode, &problem.checker) {
            (Mode::Interactive(_, protocol), _) | (Mode::Batch, Checker::Program(_, protocol)) => *protocol == Protocol::Icpc,
            _ => false,
        };
        let message = "`passes` needs a checker or interactor with protocol = \"icpc\", which asks for each next pass";
        if speaks_icpc || problem.passes == 1 { Ok(()) } else { Err(value.error(message)) }
    })?;
    table.get("include", |value| included(value, root, languages, problem))?;
    table.get("group", |value| groups(value, problem))?;
    Ok(())
}

fn interactor(table: &Table, root: &Root, top: &Table, problem: &mut Problem) -> Result<()> {
    allow(table, &["program", "protocol"])?;
    let program = table.require("program", |value| program(value, root))?;
    let protocol = protocol(table)?;
    if !matches!(protocol, Protocol::Icpc | Protocol::Testlib) {
        return Err(table.error("an interactor's protocol is \"icpc\" or \"testlib\""));
    }
    problem.mode = Mode::Interactive(program, protocol);
    match top.get("checker", Ok)? {
        None => problem.checker = Checker::Interactor,
        Some(checker) if protocol == Protocol::Icpc => {
            return Err(checker.error(
                "an \"icpc\" interactor gives the verdict itself, so there is no [checker]",
            ));
        }
        Some(_) => {}
    }
    Ok(())
}

fn file_name(value: Value) -> Result<String> {
    let name = value.string()?;
    match std::path::Path::new(&name).file_name() {
        Some(plain) if *plain == *name => Ok(name),
        _ => Err(value.error(format!(
            "`{}` must be a file's name, without a folder",
            value.key
        ))),
    }
}

fn included(
    value: Value,
    root: &Root,
    languages: &[LanguageId],
    problem: &mut Problem,
) -> Result<()> {
    let listing = root
        .resolve(value.string()?)
        .and_then(|folder| entries(&folder));
    for folder in listing.map_err(|error| at(value, error))? {
        root.check(&folder)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let language = languages.iter().find(|id| id.as_str() == name).cloned();
        if !folder.is_dir() || (language.is_none() && name != "default") {
            let help = did_you_mean(
                &name,
                languages.iter().map(LanguageId::as_str).chain(["default"]),
            );
            return Err(value
                .error(format!(
                    "{} is not a folder named after a language",
                    folder.display()
                ))
                .help(help));
        }
        problem.included.push(Included { language, folder });
    }
    problem.submission_stem = Some("solution".into());
    Ok(())
}

fn groups(value: Value, problem: &mut Problem) -> Result<()> {
    let mut rules = Vec::new();
    for table in value.list(Value::table)? {
        allow(
            &table,
            &[
                "name",
                "points",
                "requires",
                "scoring",
                "checker_args",
                "validator_args",
            ],
        )?;
        let name = table
            .require("name", Value::string)?
            .trim_end_matches('/')
            .to_owned();
        let inside =
            |outer: &str, inner: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
        if let Some(other) = problem.groups[1..]
            .iter()
            .find(|g| inside(&g.name, &name) || inside(&name, &g.name))
        {
            return Err(table.error(format!(
                "`{name}` overlaps the earlier group `{}`",
                other.name
            )));
        }
        let requires = table.get("requires", |list| {
            list.list(|entry| earlier_group(entry, problem))
        })?;
        let aggregate = table.get("scoring", |value| match value.string()?.as_str() {
            "min" => Ok(Aggregate::Min),
            "sum" => Ok(Aggregate::Sum),
            _ => Err(value.error("`scoring` is \"min\" or \"sum\"")),
        })?;
        let group = Group {
            name,
            parent: Some(GroupId(0)),
            aggregate: aggregate.unwrap_or(Aggregate::Min),
            max_points: table.get("points", Value::number)?,
            requires: requires.unwrap_or_default(),
            ..Group::default()
        };
        let prefix = format!("{}/", group.name);
        let count = problem
            .tests
            .iter()
            .filter(|test| test.name.as_str().starts_with(&prefix))
            .count();
        let shares = if group.aggregate == Aggregate::Sum {
            count.max(1) as f64
        } else {
            1.0
        };
        let settings = TestSettings {
            points: group.max_points.unwrap_or(0.0) / shares,
            checker_args: table.get("checker_args", Value::words)?.unwrap_or_default(),
            validator_args: table
                .get("validator_args", Value::words)?
                .unwrap_or_default(),
            ..TestSettings::default()
        };
        rules.push((prefix, GroupId(problem.groups.len()), Arc::new(settings)));
        problem.groups.push(group);
    }
    problem.scored = problem
        .groups
        .iter()
        .any(|group| group.max_points.is_some());
    problem.groups[0].max_points = problem
        .groups
        .iter()
        .filter_map(|group| group.max_points)
        .reduce(|a, b| a + b);
    problem.folders = rules;
    problem.tests = (problem.tests.iter())
        .map(|test| crate::Test {
            answer: test.answer.clone(),
            ..problem.new_test(test.name.clone(), test.input.clone())
        })
        .collect();
    Ok(())
}

fn earlier_group(value: Value, problem: &Problem) -> Result<GroupId> {
    let name = value.string()?;
    let position = problem
        .groups
        .iter()
        .skip(1)
        .position(|group| group.name == name);
    position.map(|index| GroupId(index + 1)).ok_or_else(|| {
        let help = did_you_mean(
            &name,
            problem.groups[1..].iter().map(|group| group.name.as_str()),
        );
        value
            .error(format!("there is no group `{name}` above this one"))
            .help(help)
    })
}
