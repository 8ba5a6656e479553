//! A package's tests, their limits, and how to make those that it lacks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use roxmltree::Node;

use super::Package;
use super::programs::Programs;
use crate::foreign::is_file_name;
use crate::text::{clean, read_bounded};
use crate::xml::{self, all, attribute, first};
use crate::{
    Checker, Data, GeneratorCall, GroupId, Problem, ProgramRef, Recipe, Result, Size, Test,
    TestName, TestSettings, Time,
};

/// A path with a place for a test's number: `tests/%02d.a`.
struct Pattern {
    before: String,
    width: usize,
    after: String,
}

impl Pattern {
    fn read<'a>(package: &Package, testset: Node<'a, 'a>, name: &str) -> Result<Self> {
        let node = package.child(testset, name)?;
        let text = xml::text(node);
        let parse = || {
            let (before, rest) = text.trim().split_once('%').filter(|_| text.len() < 1000)?;
            let (width, after) = rest.split_once('d')?;
            let width = match width.as_bytes() {
                [] => 0,
                [b'0', digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            Some(Self {
                before: before.into(),
                width,
                after: after.into(),
            })
        };
        parse().ok_or_else(|| {
            package.error(node, format!("<{name}> is not a pattern like tests/%02d"))
        })
    }

    fn path(&self, number: usize) -> String {
        let Self {
            before,
            width,
            after,
        } = self;
        format!("{before}{number:0width$}{after}")
    }
}

/// The test set that decides the verdict.
pub fn choose<'a>(
    package: &Package,
    judging: Node<'a, 'a>,
    problem: &mut Problem,
) -> Result<Node<'a, 'a>> {
    let testsets = all(judging, "testset");
    let main = testsets
        .iter()
        .find(|set| testsets.len() == 1 || set.attribute("name") == Some("tests"));
    let main = *main.ok_or_else(|| package.error(judging, "there is no test set named `tests`"))?;
    for other in testsets.into_iter().filter(|&set| set != main) {
        let name = attribute(other, "name").unwrap_or_default();
        problem.warnings.push(package.warning(format!(
            "only the test set `tests` is judged, and not `{name}`"
        )));
    }
    Ok(main)
}

pub fn read<'a>(
    package: &Package,
    programs: &Programs,
    testset: Node<'a, 'a>,
    problem: &mut Problem,
) -> Result<()> {
    let (time, memory) = (
        package.child(testset, "time-limit")?,
        package.child(testset, "memory-limit")?,
    );
    problem.limits.base.time =
        Time::limit(&(xml::text(time) + "ms")).map_err(|why| package.error(time, why))?;
    problem.limits.base.memory =
        Size::memory_limit(&(xml::text(memory) + "B")).map_err(|why| package.error(memory, why))?;

    let nodes = all(testset, "tests/test");
    if let Some(count) = first(testset, "test-count")
        && xml::text(count).trim().parse() != Ok(nodes.len())
    {
        let message = format!(
            "<test-count> is not {}, the number of tests listed",
            nodes.len()
        );
        return Err(package.error(count, message));
    }
    let inputs = Pattern::read(package, testset, "input-path-pattern")?;
    let answers = Pattern::read(package, testset, "answer-path-pattern")?;
    let width = nodes.len().to_string().len().max(2);
    let testset_name = attribute(testset, "name").unwrap_or("tests");
    let shared = TestSettings {
        validator_args: vec!["--testset".into(), testset_name.into()],
        ..TestSettings::default()
    };
    problem.folders = vec![(String::new(), GroupId(0), Arc::new(shared.clone()))];
    let mut calls = HashMap::new();
    for (index, &node) in nodes.iter().enumerate() {
        let number = index + 1;
        let relative = inputs.path(number);
        let input = package.optional_file(&relative)?;
        if input.is_none() {
            let command = attribute(node, "cmd").ok_or_else(|| {
                package.error(
                    node,
                    format!("the package lacks {relative}, and no generator makes it"),
                )
            })?;
            let file = attribute(node, "from-file");
            if file.is_some_and(|name| !is_file_name(name)) {
                return Err(package.error(node, "`from-file` is not a file's name"));
            }
            let position = *calls.entry(command).or_insert(problem.missing.inputs.len());
            if position == problem.missing.inputs.len() {
                let (program, args) = parse_command(programs, command).ok_or_else(|| {
                    package.error(
                        node,
                        format!("`{command}` calls no generator of the package"),
                    )
                })?;
                problem.missing.inputs.push(GeneratorCall {
                    program: program?,
                    args,
                    tests: Vec::new(),
                });
            }
            problem.missing.inputs[position]
                .tests
                .push((index, file.map(Into::into)));
        }
        let mut answer = package.optional_file(&answers.path(number))?;
        if answer.is_none() && problem.reference.is_some() {
            problem.missing.answers.push(index);
            answer = Some(package.root.path.join(answers.path(number)));
        } else if answer.is_none() && problem.checker != Checker::Interactor {
            let message = format!(
                "the package lacks {}, and a main solution to write it",
                answers.path(number)
            );
            return Err(package.error(node, message));
        }
        let mut settings = shared.clone();
        if let Some(group) = attribute(node, "group") {
            settings
                .validator_args
                .extend(["--group".into(), group.into()]);
        }
        let folder = if node.attribute("sample") == Some("true") {
            "sample"
        } else {
            "secret"
        };
        problem.tests.push(Test {
            name: TestName::found(format!("{folder}/{number:0width$}")),
            input: Data::File(input.unwrap_or_else(|| package.root.path.join(relative))),
            answer: answer.map(Data::File),
            group: GroupId(0),
            settings: Arc::new(settings),
        });
    }
    problem.stress_recipes = stress_recipes(programs, &nodes);
    Ok(())
}

fn parse_command(programs: &Programs, command: &str) -> Option<(Result<ProgramRef>, Vec<String>)> {
    // Only double quotes are special; a backslash may be part of a testlib pattern.
    let mut quoted = false;
    let ends_word = |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    };
    let words = command.split(ends_word).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(|word| word.replace('"', "")).collect();
    let (name, args) = words.split_first()?;
    Some((programs.generator(name)?, args.to_vec()))
}

/// testlib seeds a generator with all its arguments, so one more gives a new test of the same kind.
fn stress_recipes(programs: &Programs, tests: &[Node]) -> Vec<Recipe> {
    const MOST: usize = 100;
    let mut seen = HashSet::new();
    let printed = tests.iter().filter(|test| !test.has_attribute("from-file"));
    let recipe = |command| {
        let (program, mut args) = parse_command(programs, command)?;
        args.push("{seed}".into());
        Recipe::new(
            TestName::found("secret/stress".into()),
            program.ok()?,
            &args,
            1,
        )
        .ok()
    };
    printed
        .filter_map(|&test| attribute(test, "cmd"))
        .filter(|command| !command.contains('{') && seen.insert(*command))
        .take(MOST)
        .filter_map(recipe)
        .collect()
}

/// Reads those of a validator's own tests that it must refuse.
pub fn read_invalid_inputs<'a>(
    package: &Package,
    validator: Node<'a, 'a>,
    problem: &mut Problem,
) -> Result<()> {
    let Some(testset) =
        first(validator, "testset").filter(|&set| first(set, "tests/test").is_some())
    else {
        return Ok(());
    };
    let pattern = Pattern::read(package, testset, "input-path-pattern")?;
    for (index, node) in all(testset, "tests/test").into_iter().enumerate() {
        let is_conditional = attribute(node, "group")
            .or(attribute(node, "testset"))
            .is_some();
        if node.attribute("verdict") != Some("invalid") || is_conditional {
            continue;
        }
        let Some(path) = package.optional_file(&pattern.path(index + 1))? else {
            continue;
        };
        // The fault may be in the line ends, which are mended before a validator sees them.
        let bytes = read_bounded(&path, Size::mib(64))?;
        if clean(&bytes).is_ok_and(|cleaned| cleaned == bytes) {
            let name = format!("invalid/{:02}", problem.invalid_inputs.len() + 1);
            problem.invalid_inputs.push((TestName::found(name), path));
        }
    }
    Ok(())
}
