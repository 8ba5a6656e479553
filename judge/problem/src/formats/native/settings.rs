//! Reads the top-level keys of `problem.toml`.

use super::checkers::{checker, checker_points, protocol_variant};
use super::submissions::read_submissions;
use super::values::{
    TOP_LEVEL_KEYS, allow_keys, limit_overrides, program, split_keys, unknown_key,
};
use super::{expectations, judging, scoring};
use crate::config::{Table, Value};
use crate::files::RootDir;
use crate::formats::common::Package;
use crate::text::is_listed;
use crate::{
    GeneratorSpec, LanguageId, LimitTable, Limits, Problem, Result, Validator, did_you_mean,
};

const FORMAT_VERSION: u32 = 1;
const LIMIT_KEYS: &str = "time memory output";

pub fn apply(table: &Table, package: &Package, problem: &mut Problem) -> Result<()> {
    let root = &package.root;
    // The format is checked first, since a later format may have keys that this one lacks.
    table.get("format", |value| match value.integer(1..=u32::MAX)? {
        FORMAT_VERSION => Ok(()),
        later => Err(value
            .error(format!(
                "format {later} is newer than this judge, which reads {FORMAT_VERSION}"
            ))
            .help("upgrade judge".to_owned())),
    })?;
    check_top_keys(table)?;
    if let Some(title) = table.get("title", Value::string)? {
        problem.metadata.title = title;
    }
    problem.metadata.source = table.get("source", Value::string)?;
    problem.judging.normalize = table.get("normalize", Value::boolean)?.unwrap_or(true);
    if let Some(own) = table.get("limits", Value::table)? {
        problem.judging.limits = limits(&own, package.options.languages)?;
    }
    let checker_table = table.get("checker", Value::table)?;
    if let Some(own) = &checker_table {
        problem.judging.checker = checker(own, root)?;
    }
    if let Some(own) = table.get("tool_limits", Value::table)? {
        allow_keys(&own, LIMIT_KEYS)?;
        problem.judging.tool_limits = problem.judging.tool_limits.with(limit_overrides(&own)?);
    }
    if let Some(value) = table.value("validator") {
        for entry in value.list(Ok).unwrap_or(vec![value]) {
            let validator = Validator::new(program(entry, root)?);
            problem.validation.validators.push(validator);
        }
    }
    if let Some(value) = table.value("generate") {
        problem.programs.generators = generators(value, root, &mut problem.warnings)?;
    }
    if let Some(own) = &checker_table {
        problem.scoring.absolute_points = own.get("absolute_points", Value::boolean)? == Some(true);
        checker_points(own, problem)?;
        problem.judging.protocol_variant = protocol_variant(own);
    }
    judging::apply(table, package, problem)?;
    scoring::apply(table, root, problem)?;
    if problem.scoring.absolute_points && !problem.scoring.scored {
        let value = table.value("checker").or(table.value("interactor"));
        let message = "`absolute_points` needs a scored problem: add a [[group]] with `points`";
        return Err(value.map_or_else(|| table.error(message), |value| value.error(message)));
    }
    read_submissions(table, package, problem)?;
    expectations::apply(table, problem)
}

fn check_top_keys(table: &Table) -> Result<()> {
    let keys = split_keys(TOP_LEVEL_KEYS);
    let Some(unknown) = table.first_unknown(&keys) else {
        return Ok(());
    };
    let key = unknown.key.to_lowercase();
    let limit = LIMIT_KEYS.split(' ').find(|limit| key.starts_with(limit));
    let help = limit.map(|limit| format!("write `{limit}` under [limits]"));
    Err(unknown.unknown_key(&keys).help(help))
}

fn limits(table: &Table, languages: &[LanguageId]) -> Result<LimitTable> {
    let mut limits = LimitTable::default();
    for entry in table.entries() {
        if is_listed(LIMIT_KEYS, entry.key) {
            continue;
        }
        if !entry.is_table() {
            return Err(unknown_key(entry, LIMIT_KEYS));
        }
        let language = LanguageId::new(entry.key);
        if !languages.contains(&language) {
            let help = did_you_mean(entry.key, languages.iter().map(LanguageId::as_str));
            let message = format!("unknown language `{language}`");
            return Err(entry.error(message).help(help));
        }
        allow_keys(&entry.table()?, LIMIT_KEYS)?;
        let overrides = limit_overrides(&entry.table()?)?;
        limits.by_language.insert(language, overrides);
    }
    limits.base = Limits::default().with(limit_overrides(table)?);
    Ok(limits)
}

fn generators(
    value: Value,
    root: &RootDir,
    warnings: &mut Vec<crate::Error>,
) -> Result<Vec<GeneratorSpec>> {
    let mut names = std::collections::HashSet::new();
    value.list(|entry| {
        let table = entry.table()?;
        allow_keys(&table, "name program args count skip")?;
        let name: crate::TestName = table.require("name", |value| value.parsed(str::parse))?;
        if !names.insert(name.as_str().to_lowercase()) {
            return Err(table.error(format!("an earlier [[generate]] is named `{name}` too")));
        }
        if name.as_str().starts_with("invalid/") {
            return Err(table.error("tests/invalid/ is for inputs that are written by hand"));
        }
        if crate::OutputExample::is_example_name(name.as_str()) {
            return Err(table.error(format!(
                "`{name}` is in a folder of outputs that test the checker"
            )));
        }
        let program = table.require("program", |value| program(value, root))?;
        let count = table
            .get("count", |value| value.integer(1..=100_000))?
            .unwrap_or(1);
        let args = table.get("args", Value::words)?.unwrap_or_default();
        let line = table.value("args").unwrap_or(entry);
        let spec = GeneratorSpec::new(name, program, &args, count);
        let mut spec = spec.map_err(|cause| line.error(cause))?;
        let skip = table.get("skip", |list| list.list(|value| value.integer(1..=100_000)))?;
        spec.skip.extend(skip.into_iter().flatten());
        // A mistyped number would leave in a test that the setter believes gone.
        let beyond = spec.skip.iter().find(|&&number| number > count);
        if let Some((number, list)) = beyond.zip(table.value("skip")) {
            let message =
                format!("`skip` has {number}, which leaves nothing out, since `count` is {count}");
            warnings.push(
                list.error(message)
                    .help("correct the number, or remove it".to_owned()),
            );
        }
        Ok(spec)
    })
}
