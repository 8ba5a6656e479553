//! Hydro's `config.yaml`.

use std::collections::HashSet;
use std::path::Path;

use checker::Protocol;
use serde::Deserialize;
use serde_json::Value;

use super::Config;
use super::subtasks::{Subtask, install, set_limits};
use crate::files::tidy;
use crate::foreign::{is_file_name, supply_testlib};
use crate::{
    Aggregate, Checker, Data, Error, Mode, Problem, ProgramRef, Result, Size, Test, TestName, Time,
};

/// Settings that concern only the website.
const COSMETIC: [&str; 4] = ["detail", "langs", "validator", "redirect"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    #[serde(rename = "type")]
    kind: Option<String>,
    time: Value,
    memory: Value,
    score: Option<f64>,
    filename: Option<String>,
    checker_type: Option<String>,
    checker: Value,
    interactor: Value,
    judge_extra_files: Vec<String>,
    cases: Vec<Case>,
    subtasks: Vec<Section>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Section {
    id: Option<u32>,
    #[serde(rename = "type")]
    kind: Option<String>,
    time: Value,
    memory: Value,
    score: Option<f64>,
    #[serde(rename = "if")]
    requires: Vec<u32>,
    cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    input: String,
    output: Option<String>,
    time: Value,
    memory: Value,
    score: Option<f64>,
}

/// Returns whether it says which checker to use.
pub fn apply(config: &Config, mut value: Value, problem: &mut Problem) -> Result<bool> {
    if let Some(map) = value.as_object_mut() {
        // Hydro's editor writes many settings that it leaves empty.
        let is_empty = |value: &Value| {
            value.is_null()
                || value == ""
                || value.as_array().is_some_and(Vec::is_empty)
                || value.as_object().is_some_and(|map| map.is_empty())
        };
        map.retain(|key, value| !COSMETIC.contains(&key.as_str()) && !is_empty(value));
    }
    let mut settings = config
        .settings::<Option<Settings>>(value)?
        .unwrap_or_default();
    read_programs(config, &settings, problem)?;
    if let Some(name) = &settings.filename {
        if !is_file_name(name) || problem.mode != Mode::Batch {
            return Err(config.error(format!("`filename: {name}` is not supported here")));
        }
        (problem.input_file, problem.output_file) =
            (Some(format!("{name}.in")), Some(format!("{name}.out")));
    }
    let defaults = (Time(std::time::Duration::from_secs(1)), Size::mib(256));
    let shared = limits(config, &settings.time, &settings.memory, defaults)?;
    set_limits(config, &[shared], problem)?;
    if !settings.cases.is_empty() {
        let count = settings.cases.len() as f64;
        settings.subtasks = vec![Section {
            kind: Some("sum".into()),
            score: settings.score.map(|each| each * count),
            cases: std::mem::take(&mut settings.cases),
            ..Section::default()
        }];
    }
    if !settings.subtasks.is_empty() {
        read_subtasks(config, &settings.subtasks, shared, problem)?;
    }
    Ok(settings.checker_type.is_some() || problem.mode != Mode::Batch)
}

fn read_programs(config: &Config, settings: &Settings, problem: &mut Problem) -> Result<()> {
    let mut program = |key: &str, value: &Value| {
        let name = value.get("file").unwrap_or(value).as_str();
        let name = name.ok_or_else(|| config.error(format!("`{key}` does not name a file")))?;
        let mut program = ProgramRef::new(config.file_named(name)?);
        supply_testlib(&mut program, config.testlib.clone(), &mut problem.warnings)?;
        Ok::<_, Error>(program)
    };
    let unsupported = |key, value| config.error(format!("`{key}: {value}` is not supported"));
    if let Some(name) = settings
        .judge_extra_files
        .iter()
        .find(|name| !name.ends_with(".h"))
    {
        return Err(unsupported("judge_extra_files", name.as_str()));
    }
    match settings.kind.as_deref() {
        None | Some("default") => {}
        Some("interactive") => {
            problem.mode = Mode::Interactive(
                program("interactor", &settings.interactor)?,
                Protocol::Testlib,
            );
            problem.checker = Checker::Interactor;
            return Ok(());
        }
        Some(other) => return Err(unsupported("type", other)),
    }
    let protocol = match settings.checker_type.as_deref() {
        None if !settings.checker.is_null() => {
            return Err(config.error("`checker` needs a `checker_type`"));
        }
        None | Some("default" | "strict") => return Ok(()),
        Some("testlib") => Protocol::Testlib,
        Some("hustoj") => Protocol::Hustoj,
        Some("kattis") => Protocol::Icpc,
        Some(other) => return Err(unsupported("checker_type", other)),
    };
    problem.checker = Checker::Program(program("checker", &settings.checker)?, protocol);
    Ok(())
}

/// A bare number is in milliseconds or MiB.
fn limits(
    config: &Config,
    time: &Value,
    memory: &Value,
    outer: (Time, Size),
) -> Result<(Time, Size)> {
    let spelled = |value: &Value, unit| {
        let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
        let unit = if text.ends_with(|c: char| c.is_ascii_digit()) {
            unit
        } else {
            ""
        };
        (!value.is_null()).then(|| text + unit)
    };
    let time = spelled(time, "ms").map_or(Ok(outer.0), |text| Time::limit(&text));
    let memory = spelled(memory, "M").map_or(Ok(outer.1), |text| Size::memory_limit(&text));
    time.and_then(|time| Ok((time, memory?)))
        .map_err(|why| config.error(why))
}

/// What each of those without a score gets: an equal part of what the others leave.
fn share(total: f64, scores: impl Iterator<Item = Option<f64>> + Clone) -> f64 {
    let left = total - scores.clone().flatten().sum::<f64>();
    left.max(0.0) / scores.filter(Option::is_none).count().max(1) as f64
}

fn read_subtasks(
    config: &Config,
    sections: &[Section],
    shared: (Time, Size),
    problem: &mut Problem,
) -> Result<()> {
    let data = |name: &str| match name {
        "/dev/null" => Ok(Data::from(Vec::new())),
        _ => config.file_named(name).map(Data::File),
    };
    let (mut subtasks, mut all_limits, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    let unscored_section = share(100.0, sections.iter().map(|section| section.score));
    for (section, position) in sections.iter().zip(1..) {
        let id = section.id.unwrap_or(position);
        let aggregate = match section.kind.as_deref() {
            None | Some("min") => Aggregate::Min,
            Some("max") => Aggregate::Max,
            Some("sum") => Aggregate::Sum,
            Some(other) => {
                return Err(config.error(format!("the subtask type `{other}` is not supported")));
            }
        };
        if section.cases.is_empty() {
            return Err(config.error(format!("subtask {id} lists no `cases`")));
        }
        let mut points = section.score.unwrap_or(unscored_section);
        let unscored_case = share(points, section.cases.iter().map(|case| case.score));
        let outer = limits(config, &section.time, &section.memory, shared)?;
        let mut tests = Vec::new();
        for case in &section.cases {
            all_limits.push(limits(config, &case.time, &case.memory, outer)?);
            // A file may serve several subtasks, and each use is a test of its own.
            let mut name = format!(
                "{id}/{}",
                Path::new(&case.input)
                    .file_stem()
                    .unwrap_or_default()
                    .display()
            );
            if !names.insert(name.clone()) {
                name += &format!("#{}", tests.len() + 1);
            }
            let test = Test {
                answer: case.output.as_deref().map(data).transpose()?,
                ..problem.new_test(TestName::found(name), data(&case.input)?)
            };
            let worth = if aggregate == Aggregate::Sum {
                case.score.unwrap_or(unscored_case)
            } else {
                points
            };
            tests.push((test, worth));
        }
        if aggregate == Aggregate::Sum && section.cases.iter().all(|case| case.score.is_some()) {
            points = tests.iter().map(|(_, worth)| worth).sum();
        }
        let requires = section.requires.iter().map(u32::to_string).collect();
        subtasks.push(Subtask {
            name: id.to_string(),
            aggregate,
            points,
            requires,
            tests,
        });
    }
    let listed: HashSet<_> = subtasks
        .iter()
        .flat_map(|s| &s.tests)
        .filter_map(|(test, _)| test.input.path())
        .collect();
    for input in problem.tests.iter().filter_map(|test| test.input.path()) {
        if !listed.contains(&*tidy(input)) {
            problem
                .warnings
                .push(Error::in_file(input, "in no subtask, so it is not judged"));
        }
    }
    set_limits(config, &all_limits, problem)?;
    install(config, subtasks, problem)
}
