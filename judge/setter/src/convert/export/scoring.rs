//! Writes subtasks as the test groups of either version of the ICPC format.

use std::collections::BTreeSet;

use anyhow::Result;
use problem::{Aggregation, Problem};
use serde::Serialize;

use super::data_writer::{DataWriter, ordered_names};
use super::output_validator::TestScore;
use super::yaml::YamlWriter;
use crate::convert::names::order_prefix;
use crate::convert::subtasks::{Subtask, gives_points, has_partial_scores, is_unbounded};
use crate::convert::unsupported::cannot_convert;

pub fn legacy_rules(
    on_reject: &str,
    flags: &str,
    accept_score: Option<f64>,
    max_score: Option<f64>,
) -> YamlWriter {
    let mut yaml = YamlWriter::default();
    yaml.set("on_reject", on_reject);
    yaml.set("grader_flags", flags);
    if let Some(score) = accept_score {
        yaml.set("accept_score", score);
    }
    yaml.set("range", format!("0 {}", max_score.unwrap_or(f64::INFINITY)));
    yaml
}

/// Returns the subtasks that a subtask requires, directly or indirectly.
fn prerequisites(subtasks: &[Subtask], subtask: &Subtask) -> BTreeSet<usize> {
    let mut all = BTreeSet::new();
    let mut pending = Vec::from_iter(&subtask.requires);
    while let Some(&next) = pending.pop() {
        if all.insert(next) {
            pending.extend(&subtasks[next].requires);
        }
    }
    all
}

/// Returns the error for scoring that only the legacy format can express.
fn only_in_legacy(problem: &Problem, feature: String) -> anyhow::Error {
    let help = "use --format legacy".to_owned();
    cannot_convert(problem, feature).help(help).into()
}

fn group_name(subtask: &Subtask) -> &str {
    let name = &subtask.name;
    name.strip_prefix("secret/").unwrap_or(name)
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ScoreAggregation {
    PassFail,
    Min,
    Sum,
}

/// A test group of the 2025-09 format.
struct PlannedGroup<'a> {
    name: String,
    tests: &'a [usize],
    aggregation: ScoreAggregation,
    points: Option<f64>,
    /// The indices of the required groups, where `None` stands for `sample`.
    requires: Vec<Option<usize>>,
}

impl DataWriter<'_, '_> {
    fn points(&self, test: usize) -> f64 {
        self.problem.tests[test].settings.points
    }

    /// Splits tests into runs of equal points.
    fn equal_runs<'t>(&self, tests: &'t [usize]) -> Vec<&'t [usize]> {
        let is_equal = |&a: &usize, &b: &usize| self.points(a) == self.points(b);
        tests.chunk_by(is_equal).collect()
    }

    /// Whether a subtask consists of exactly the samples, and earns nothing.
    fn is_sample(&self, subtask: &Subtask) -> bool {
        let tests = &self.problem.tests;
        let samples = (0..tests.len()).filter(|&test| tests[test].name.is_sample());
        samples.eq(subtask.tests.iter().copied())
            && subtask.requires.is_empty()
            && subtask.has_no_points(self.problem)
    }

    pub fn write_groups(&mut self, subtasks: &[Subtask]) -> Result<()> {
        let problem = self.problem;
        let partial = has_partial_scores(problem);
        let unbounded = is_unbounded(problem);
        let mut planned: Vec<PlannedGroup> = Vec::new();
        // For each subtask, the group that others require in its place.
        let mut required_groups = Vec::new();
        for (index, subtask) in subtasks.iter().enumerate() {
            if self.is_sample(subtask) {
                required_groups.push(None);
                continue;
            }
            let name = group_name(subtask);
            let requires: Vec<_> = prerequisites(subtasks, subtask)
                .into_iter()
                .map(|other| required_groups[other])
                .collect();
            let mut plan = |name: &str, tests, aggregation, points: f64| {
                let points = Some(points)
                    .filter(|_| !unbounded || aggregation == ScoreAggregation::PassFail);
                planned.push(PlannedGroup {
                    name: name.to_owned(),
                    tests,
                    aggregation,
                    points,
                    requires: requires.clone(),
                });
            };
            let is_binary = subtask.scoring == Aggregation::AllOrNothing
                || (subtask.scoring == Aggregation::Min && !partial)
                || (subtask.points == 0.0 && !gives_points(problem));
            let tests = &subtask.tests[..];
            let runs = self.equal_runs(tests);
            let is_sum = subtask.scoring == Aggregation::Sum;
            match subtask.scoring {
                _ if is_binary => plan(name, tests, ScoreAggregation::PassFail, subtask.points),
                Aggregation::Min => plan(name, tests, ScoreAggregation::Min, subtask.points),
                Aggregation::Sum if gives_points(problem) && (unbounded || runs.len() <= 1) => {
                    plan(name, tests, ScoreAggregation::Sum, subtask.points)
                }
                // A group's tests have equal shares, so each run of equal points becomes a group.
                Aggregation::Sum | Aggregation::Average if is_sum || !gives_points(problem) => {
                    let divisor = if is_sum { 1 } else { tests.len() };
                    for run in runs {
                        let points = self.points(run[0]) * run.len() as f64 / divisor as f64;
                        plan(name, run, ScoreAggregation::Sum, points);
                    }
                }
                _ => {
                    let feature = format!(
                        "the 2025-09 format cannot score {} by its best or average test",
                        subtask.name
                    );
                    return Err(only_in_legacy(problem, feature));
                }
            }
            // Only a pass-fail group can be required.
            if !is_binary && subtasks.iter().any(|other| other.requires.contains(&index)) {
                let name = format!("{name}-passed");
                plan(&name, tests, ScoreAggregation::PassFail, 0.0);
                self.package.warn(format!("the tests of {} are in the package twice, so that other groups can require them", subtask.name));
            }
            required_groups.push(Some(planned.len() - 1));
        }
        let names = ordered_names(planned.iter().map(|group| group.name.as_str()));
        let mut total = 0;
        for (group, name) in planned.iter().zip(&names) {
            let mut yaml = YamlWriter::default();
            match group.points {
                None => yaml.set("max_score", "unbounded"),
                Some(points)
                    if (points - points.round()).abs() < 1e-9 && (0.0..1e12).contains(&points) =>
                {
                    yaml.set("max_score", points.round() as u64);
                    total += points.round() as u64;
                }
                Some(points) => {
                    let feature = format!(
                        "the 2025-09 format has only whole points, and {} has {points}",
                        group.name
                    );
                    return Err(only_in_legacy(problem, feature));
                }
            }
            yaml.set("score_aggregation", group.aggregation);
            let path_of = |index: &Option<usize>| match index {
                Some(index) => format!("secret/{}", names[*index]),
                None => "sample".to_owned(),
            };
            let required: Vec<_> = group.requires.iter().map(path_of).collect();
            yaml.set_list("require_pass", &required);
            let score = match group.aggregation {
                ScoreAggregation::PassFail => TestScore::Fixed(0.0),
                ScoreAggregation::Min | ScoreAggregation::Sum => TestScore::Scaled,
            };
            self.write_folder(&format!("secret/{name}"), group.tests, yaml, score)?;
        }
        let mut secret = YamlWriter::default();
        if unbounded {
            secret.set("max_score", "unbounded")
        } else {
            secret.set("max_score", total)
        }
        secret.set("score_aggregation", ScoreAggregation::Sum);
        Ok(secret.save("data/secret/test_group.yaml", self.package)?)
    }

    /// Writes the groups of the legacy format. It has no dependencies, so a group starts with a
    /// copy of the tests that it requires, and stops if one of them fails.
    pub fn write_legacy_groups(&mut self, subtasks: &[Subtask]) -> Result<()> {
        const ACCEPT_IF_ANY: &str = "first_error accept_if_any_accepted";
        let unbounded = is_unbounded(self.problem);
        let bound = |points: f64| (!unbounded).then_some(points);
        let total = bound(subtasks.iter().map(|subtask| subtask.points).sum());
        let mut scoring = Vec::from_iter(subtasks);
        scoring.retain(|subtask| !self.is_sample(subtask));
        let names = ordered_names(scoring.iter().map(|subtask| group_name(subtask)));
        for (subtask, name) in scoring.into_iter().zip(names) {
            let max_score = bound(subtask.points);
            let mut folder = format!("secret/{name}");
            let required: Vec<_> = prerequisites(subtasks, subtask)
                .into_iter()
                .flat_map(|other| subtasks[other].tests.clone())
                .collect();
            if !required.is_empty() {
                let warning = format!(
                    "{} holds copies of the tests that it requires",
                    subtask.name
                );
                self.package.warn(warning);
                let outer = legacy_rules("break", "first_error sum", None, max_score);
                self.write_rules(&folder, &outer)?;
                let copies = format!("{folder}/1-required");
                let inner = legacy_rules("break", "first_error min", Some(0.0), Some(0.0));
                self.write_folder(&copies, &required, inner, TestScore::Fixed(0.0))?;
                folder += "/2-own";
            }
            let runs = self.equal_runs(&subtask.tests);
            let (on_reject, flags) = match subtask.scoring {
                Aggregation::Sum => ("continue", format!("{ACCEPT_IF_ANY} sum")),
                Aggregation::Max => ("continue", format!("{ACCEPT_IF_ANY} max")),
                Aggregation::Average if runs.len() == 1 => {
                    ("continue", format!("{ACCEPT_IF_ANY} avg"))
                }
                Aggregation::Average => {
                    let feature = "average of tests with unequal points";
                    return Err(self.version.lacks(self.problem, feature).into());
                }
                _ => ("break", "first_error min".to_owned()),
            };
            // Shares such as a third may add up to slightly more than the whole.
            let max_score = max_score.map(|max_score| {
                if max_score.fract() == 0.0 && self.points(runs[0][0]).fract() == 0.0 {
                    max_score
                } else {
                    max_score + 1e-9
                }
            });
            let rules = |score| legacy_rules(on_reject, &flags, score, max_score);
            if subtask.scoring == Aggregation::AllOrNothing {
                let score = TestScore::Fixed(subtask.points);
                self.write_folder(&folder, &subtask.tests, rules(Some(subtask.points)), score)?;
            } else if let [tests] = runs[..] {
                let rules = rules(Some(self.points(tests[0])));
                self.write_folder(&folder, tests, rules, TestScore::Scaled)?;
            } else {
                self.write_rules(&folder, &rules(None))?;
                for (index, tests) in runs.iter().enumerate() {
                    let folder = format!("{folder}/{}", order_prefix(index, runs.len()));
                    let rules = rules(Some(self.points(tests[0])));
                    self.write_folder(&folder, tests, rules, TestScore::Scaled)?;
                }
            }
        }
        let secret = legacy_rules("continue", &format!("{ACCEPT_IF_ANY} sum"), None, total);
        self.write_rules("secret", &secret)?;
        let root = legacy_rules("continue", "first_error ignore_sample", None, total);
        self.write_rules("", &root)
    }
}
