//! Luogu's `config.yml`, which has an entry for each test's file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Config;
use super::subtasks::{Subtask, install, set_limits};
use crate::{Aggregate, Problem, Result, Size, Time};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    score: Option<f64>,
    subtask_id: Option<u32>,
    #[serde(rename = "isPretest")]
    _is_pretest: Option<IgnoredAny>,
}

/// Whether the keys are names of files, where Hydro has names of settings.
pub fn is_config(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|map| map.keys().any(|key| key.contains('.')))
}

pub fn apply(config: &Config, value: Value, problem: &mut Problem) -> Result<()> {
    let mut entries: BTreeMap<String, Entry> = config.settings(value)?;
    let (mut limits, mut subtasks) = (Vec::new(), BTreeMap::new());
    for test in std::mem::take(&mut problem.tests) {
        let files = [Some(&test.input), test.answer.as_ref()]
            .into_iter()
            .flatten();
        let entry = files
            .filter_map(|data| data.path()?.file_name()?.to_str())
            .find_map(|name| entries.remove(name));
        let number = |of: fn(&Entry) -> Option<f64>| entry.as_ref().and_then(of);
        let time = number(|entry| entry.time_limit).map(|ms| Time::limit(&format!("{ms}ms")));
        let memory =
            number(|entry| entry.memory_limit).map(|kib| Size::memory_limit(&format!("{kib}K")));
        limits.push((
            time.unwrap_or(Ok(problem.limits.base.time))
                .map_err(|why| config.error(why))?,
            memory
                .unwrap_or(Ok(problem.limits.base.memory))
                .map_err(|why| config.error(why))?,
        ));
        let id = entry
            .as_ref()
            .and_then(|entry| entry.subtask_id)
            .unwrap_or(0);
        let subtask = subtasks.entry(id).or_insert_with(|| Subtask {
            name: id.to_string(),
            aggregate: Aggregate::Sum,
            points: 0.0,
            requires: Vec::new(),
            tests: Vec::new(),
        });
        let points = number(|entry| entry.score).unwrap_or(0.0);
        subtask.points += points;
        subtask.tests.push((test, points));
    }
    if let Some(name) = entries.keys().next() {
        return Err(config.error(format!("names the file {name}, which is of no test")));
    }
    if subtasks.len() > 1 {
        let message = "does not say how a subtask is scored, so its tests' points are added up";
        problem.warnings.push(config.error(message));
    }
    set_limits(config, &limits, problem)?;
    install(config, subtasks.into_values().collect(), problem)
}
