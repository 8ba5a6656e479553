//! Writes the tests that a problem's `[[generate]]` entries describe, for `judge generate`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use engine::InputSource;
use problem::{Error, Problem, ProgramRef, Test, TestData, TestName};
use serde::{Deserialize, Serialize};

use crate::context::SetterContext;
use crate::error::SetterError;
use crate::lockfile::{self, Lockfile, LockfileEntry, TestHashes};
use crate::solution::{SolutionRunner, build_reference};
use crate::spool::Spool;
use crate::test_data::{content_hash, input_hash, stored_paths, tests_by_name};
use crate::tools::{ToolRunner, ToolSet, Validity};
use crate::transaction::{ProblemLock, StagedTest, Transaction, test_paths};

/// What `generate` did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GenerateReport {
    /// The tests that were created or changed.
    pub written: Vec<TestName>,
    /// The number of tests that were already up to date.
    pub unchanged: usize,
    /// The generated tests that were removed, because no `[[generate]]` entry describes them.
    pub removed: Vec<TestName>,
    /// The tests that no entry describes, but that were kept because someone edited them.
    pub kept: Vec<TestName>,
}

/// One test that a `[[generate]]` entry describes.
pub struct PlannedTest<'a> {
    pub name: TestName,
    pub generator: &'a ProgramRef,
    pub args: Vec<String>,
}

pub fn planned_tests(problem: &Problem) -> Vec<PlannedTest<'_>> {
    let all = problem.programs.generators.iter().flat_map(|recipe| {
        recipe.tests().map(|(name, args)| PlannedTest {
            name,
            generator: &recipe.program,
            args,
        })
    });
    all.collect()
}

fn hash_test(problem: &Problem, test: &Test) -> Result<TestHashes> {
    let answer_hash = |answer| content_hash(InputSource::Answer(problem, answer));
    Ok(TestHashes {
        input: input_hash(problem, test)?,
        answer: test.answer.as_ref().map(answer_hash).transpose()?,
    })
}

/// Whether the files are the ones that a lockfile entry lists, apart from a missing answer.
fn is_listed(found: &TestHashes, entry: &LockfileEntry) -> bool {
    *found == entry.hashes || (found.answer.is_none() && found.input == entry.hashes.input)
}

fn is_listed_answer(problem: &Problem, path: &Path, entry: Option<&LockfileEntry>) -> bool {
    let file = TestData::File(path.to_owned());
    let found = content_hash(InputSource::Answer(problem, &file)).ok();
    found.is_some() && found == entry.and_then(|entry| entry.hashes.answer.clone())
}

fn source_hash(context: SetterContext, program: &ProgramRef) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for file in context.read_with_headers(program)?.files {
        // Line ends are normalised, so that a checkout with CRLF has the same hash.
        let text = problem::text::normalize_text(&file.bytes).unwrap_or(file.bytes);
        hasher.update(blake3::hash(&text).as_bytes());
    }
    Ok(hasher.finalize().to_string())
}

/// Hashes what determines each test: the generator, the reference solution and the arguments.
fn recipe_hashes(context: SetterContext, plan: &[PlannedTest]) -> Result<Vec<String>> {
    let reference = match context.problem.any_solution() {
        Ok(program) => Some(source_hash(context, program)?),
        Err(_) => None,
    };
    let mut generators = HashMap::new();
    for recipe in &context.problem.programs.generators {
        generators.insert(&recipe.program, source_hash(context, &recipe.program)?);
    }
    let recipe_hash = |planned: &PlannedTest| {
        let mut parts = vec![generators[planned.generator].as_str()];
        parts.extend(reference.iter().chain(&planned.args).map(String::as_str));
        content_hash(InputSource::Bytes(parts.join("\0").as_bytes()))
    };
    plan.iter().map(recipe_hash).collect()
}

/// Brings all of the generated tests up to date, or none. A test that was written or edited by hand
/// is replaced only with `force`.
pub fn generate(
    context: SetterContext,
    lock: &ProblemLock,
    force: bool,
) -> Result<GenerateReport, SetterError> {
    let problem = context.problem;
    let old_lockfile = lockfile::read(problem)?;
    let plan = planned_tests(problem);
    let stored = tests_by_name(problem);
    let stored_hashes = |name: &TestName| {
        let test = stored.get(name);
        test.map(|test| hash_test(problem, test)).transpose()
    };
    let mut new_lockfile = Lockfile::new();
    let mut outdated = Vec::new();
    let mut report = GenerateReport::default();
    for (planned, recipe) in plan.iter().zip(recipe_hashes(context, &plan)?) {
        let found = stored_hashes(&planned.name)?;
        match (found, old_lockfile.get(&planned.name)) {
            (Some(hashes), Some(old)) if !force && old.recipe == recipe && old.hashes == hashes => {
                new_lockfile.insert(planned.name.clone(), LockfileEntry { recipe, hashes });
            }
            (found, _) => outdated.push((planned, recipe, found)),
        }
    }

    let mut transaction = Transaction::new(&problem.root, lock)?;
    let to_generate: Vec<_> = outdated.iter().map(|(planned, ..)| *planned).collect();
    let generated = generate_and_stage(context, &transaction, &to_generate)?;
    for ((planned, recipe, found), (hashes, staged)) in outdated.into_iter().zip(generated) {
        let name = &planned.name;
        let is_changed = found.as_ref() != Some(&hashes);
        let entry = LockfileEntry { recipe, hashes };
        if is_changed {
            let paths = test_paths(problem, name);
            let listed = old_lockfile.get(name);
            let is_generated = found.as_ref().is_none_or(|found| {
                is_listed(found, &entry) || listed.is_some_and(|listed| is_listed(found, listed))
            });
            if !is_generated && !force {
                let why = if listed.is_some() {
                    "was edited after it was generated"
                } else {
                    "is not a generated test"
                };
                let help =
                    "rename it to keep it, or replace it with `judge generate --force`".to_owned();
                let error = Error::in_file(&paths[0], format!("{why}, so it is not overwritten"));
                return Err(SetterError::Refused(error.help(help)));
            }
            match stored.get(name) {
                Some(test) => remove_test(&mut transaction, test),
                // Any other answer that has no input stays in place, and makes the commit fail.
                None if force || is_listed_answer(problem, &paths[1], listed) => {
                    transaction.remove(paths[1].clone())
                }
                None => {}
            }
            transaction.create_test(paths, staged);
            report.written.push(name.clone());
        }
        new_lockfile.insert(name.clone(), entry);
    }
    for (name, entry) in &old_lockfile {
        if new_lockfile.contains_key(name) {
            continue;
        }
        match stored_hashes(name)? {
            Some(found) if is_listed(&found, entry) => {
                remove_test(&mut transaction, stored[name]);
                report.removed.push(name.clone());
            }
            Some(_) => report.kept.push(name.clone()),
            None => {}
        }
    }
    if new_lockfile != old_lockfile {
        lockfile::write(problem, &new_lockfile, &mut transaction)?;
    }
    transaction.commit()?;
    report.unchanged = plan.len() - report.written.len();
    Ok(report)
}

fn remove_test(transaction: &mut Transaction, test: &Test) {
    for path in stored_paths(test) {
        transaction.remove(path.to_owned());
    }
}

/// Generates, validates, answers and stages each test.
fn generate_and_stage(
    context: SetterContext,
    transaction: &Transaction,
    plan: &[&PlannedTest],
) -> Result<Vec<(TestHashes, StagedTest)>> {
    if plan.is_empty() {
        return Ok(Vec::new());
    }
    let problem = context.problem;
    let reference = build_reference(context)?;
    let tools = ToolSet::build(context, plan.iter().map(|planned| planned.generator))?;
    let built_tools = context.engine.build_tools(problem)?;
    let runners = || {
        let solution = SolutionRunner::optional(&built_tools, &reference);
        (ToolRunner::new(context, &tools), solution)
    };
    context.parallel_map_with(plan, runners, |(runner, solution), planned| {
        let PlannedTest { name, args, .. } = planned;
        (context.progress)(&format!("generating {name}"));
        let mut generate_one = || {
            let input = runner.generate(planned.generator, args)?;
            let mut test = problem.new_test(name.clone(), input.into());
            if let Validity::Invalid(reason) = runner.validate(&test)? {
                let args = args.join(" ");
                let message = format!("the validator refuses {name}, made with `{args}`: {reason}");
                let error = Error::in_file(&planned.generator.path, message);
                return Err(SetterError::Refused(error).into());
            }
            let spool = Spool::new(context.engine.host().work_dir())?;
            let answer = solution
                .as_mut()
                .map(|solution| solution.answer(&test, &spool));
            test.answer = answer.transpose()?;
            let staged = transaction.stage_test(problem, &test)?;
            anyhow::Ok((hash_test(problem, &test)?, staged))
        };
        generate_one().with_context(|| name.clone())
    })
}
