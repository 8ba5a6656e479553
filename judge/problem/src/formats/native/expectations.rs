//! `[[submission]]`: the score, or the result in each group, that a submission must get.

use super::scoring::named_group;
use super::values::allow_keys;
use crate::config::{Table, Value};
use crate::{
    DeclaredExpectation, Expectation, GroupId, Problem, Result, TestRule, Verdict, did_you_mean,
};

pub fn apply(table: &Table, problem: &mut Problem) -> Result<()> {
    let entries = table.get("submission", |value| value.list(Value::table))?;
    for entry in entries.unwrap_or_default() {
        allow_keys(&entry, "path score groups")?;
        let path = entry.require("path", Value::string)?;
        let total = entry.get("score", |value| score(value, GroupId(0), problem))?;
        let mut declared = Vec::from_iter(total);
        let groups = entry.get("groups", Value::table)?;
        for value in groups.iter().flat_map(Table::entries) {
            let group = named_group(value.key, problem).map_err(|help| {
                let message = format!("there is no group `{}`", value.key);
                value.error(message).help(help)
            })?;
            declared.push(match value.string() {
                Ok(code) => verdict(value, &code, group, problem)?,
                Err(_) => score(value, group, problem)?,
            });
        }
        let submissions = &mut problem.programs.submissions;
        let name = path.trim_end_matches('/');
        if let Some(submission) = submissions.iter_mut().find(|own| own.name == name) {
            submission.further_expectations.extend(declared);
        } else if problem.programs.submissions_dir.is_some() {
            // An unknown path is only a warning, since the problem can still judge others.
            let help = did_you_mean(name, submissions.iter().map(|own| own.name.as_str()));
            let message = format!("there is no submission `{name}`");
            problem.warn(entry.error(message).help(help));
        }
    }
    Ok(())
}

fn expectation(text: String, group: GroupId, rule: TestRule, problem: &Problem) -> Expectation {
    let text = match problem.scoring.groups[group.0].name.as_str() {
        "" => text,
        name => format!("{text} in {name}"),
    };
    Expectation::Declared(Box::new(DeclaredExpectation {
        text,
        rules: vec![rule],
        ..DeclaredExpectation::default()
    }))
}

/// Reads a number of points, or a list of the least and the most.
fn score(value: Value, group: GroupId, problem: &Problem) -> Result<Expectation> {
    let numbers = value.list(Value::number);
    let numbers = numbers.or_else(|_| value.number().map(|number| vec![number]));
    let (range, text) = match numbers.as_deref() {
        Ok(&[points]) => ((points, points), format!("a score of {points}")),
        Ok(&[min, max]) if min <= max => ((min, max), format!("a score of {min} to {max}")),
        _ => return Err(value.error("a score is a number, or a range such as [30, 60]")),
    };
    if !problem.scoring.scored {
        return Err(value.error("a score needs a scored problem: add a [[group]] with `points`"));
    }
    let rule = TestRule {
        scope: problem.scoring.groups[group.0].name.clone(),
        score: Some(range),
        ..TestRule::default()
    };
    Ok(expectation(text, group, rule, problem))
}

/// AC must hold for every test of the group, and any other verdict for at least one.
fn verdict(value: Value, code: &str, group: GroupId, problem: &Problem) -> Result<Expectation> {
    let mut rule = TestRule {
        scope: problem.scoring.groups[group.0].name.clone(),
        ..TestRule::default()
    };
    // A `[[test]]` entry can move a test into or out of the group's folder.
    let mut tests = problem.tests.iter();
    if tests.any(|test| (test.group == group) != test.name.is_within(&rule.scope)) {
        let members = problem.tests.iter().filter(|test| test.group == group);
        rule.more_scopes = members.map(|test| test.name.to_string()).collect();
        rule.scope = rule.more_scopes.pop().unwrap_or(rule.scope);
    }
    match code.parse() {
        Ok(Verdict::Accepted) => rule.permitted = vec![Verdict::Accepted],
        Ok(Verdict::WrongAnswer) => {
            rule.required = vec![Verdict::WrongAnswer, Verdict::PresentationError];
        }
        Ok(Verdict::CompileError | Verdict::JudgeError) | Err(_) => {
            let message = "a group's result is a score, or one of AC, WA, PE, TLE, MLE, OLE and RE";
            return Err(value.error(message));
        }
        Ok(verdict) => rule.required = vec![verdict],
    }
    Ok(expectation(code.to_uppercase(), group, rule, problem))
}
