//! Turns inputs into tests.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use engine::{Feed, Jury, Options, Source, Stop, Verdict};
use problem::{Data, Error, Expectation, Problem, Test, TestName};
use serde::Serialize;

use crate::bench::{Bench, Solver, Validity, hash};
use crate::store::{Change, paths_of};
use crate::{Candidate, Lock, Refusal, Workshop};

/// What to call new tests.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    /// The name of one test, or the stem of several. Without a folder it goes into the usual one.
    pub name: Option<TestName>,
    /// Whether the usual folder is `sample` instead of `secret`.
    pub sample: bool,
}

/// A submission that fails a new test.
#[derive(Clone, Debug, Serialize)]
pub struct Catch {
    /// Its path below the submissions folder.
    pub path: String,
    /// What it gets.
    pub verdict: Verdict,
    /// Whether it is meant to fail somewhere.
    pub expected: bool,
}

/// A test that was stored.
#[derive(Clone, Debug, Serialize)]
pub struct Added {
    /// Its name.
    pub name: TestName,
    /// Where its input came from.
    pub from: String,
    /// What was noticed about it.
    pub notes: Vec<String>,
    /// The submissions that fail it.
    pub catches: Vec<Catch>,
}

/// Checks, answers and stores all of the candidates, or none. If `exact`, white space at the end of
/// their lines stays as it is.
pub fn add_tests(
    shop: Workshop,
    lock: &Lock,
    candidates: &[Candidate],
    naming: &Naming,
    exact: bool,
) -> Result<Vec<Added>> {
    let problem = shop.problem;
    let names = choose_names(problem, naming, candidates.len())?;
    let is_stray = |name: &&TestName| {
        !name.is_sample() && problem.new_test((*name).clone(), Vec::new().into()).group.0 == 0
    };
    if let Some(name) = names.iter().find(is_stray).filter(|_| problem.scored) {
        let groups: Vec<_> = problem.groups[1..]
            .iter()
            .map(|group| group.name.as_str())
            .collect();
        let help = format!("use --name GROUP/NAME, with one of: {}", groups.join(", "));
        return Err(Error::new(format!(
            "{name} would be in no group, and so be worth nothing"
        ))
        .help(help)
        .into());
    }
    let mut change = Change::new(&problem.root, lock)?;
    let tools = shop.tools([])?;
    (shop.progress)("validating");
    let named: Vec<_> = candidates.iter().zip(names).collect();
    let admit_one = |bench: &mut Bench, (candidate, name): &(&Candidate, TestName)| {
        admit(problem, bench, candidate, name, exact)
            .with_context(|| candidate.origin.display().to_string())
    };
    let admitted = shop.map(&named, || Bench::new(shop, &tools), admit_one)?;
    refuse_duplicates(problem, candidates, &admitted)?;

    let all_given = candidates
        .iter()
        .all(|candidate| candidate.answer.is_some());
    let answerer = if all_given && (problem.any_solution().is_err() || !problem.has_plain_outputs())
    {
        None
    } else {
        shop.answerer()?
    };
    let jury = shop.engine.jury(problem)?;
    (shop.progress)("answering");
    let unanswered: Vec<_> = candidates.iter().zip(&admitted).collect();
    let solver = || answerer.as_ref().map(|program| Solver::new(&jury, program));
    let tests = shop.map(&unanswered, solver, |solver, (candidate, (test, _))| {
        let answer = answer(&jury, solver.as_mut(), candidate, test);
        Ok(Test {
            answer: answer.with_context(|| candidate.origin.display().to_string())?,
            ..test.clone()
        })
    })?;

    let mut catches = catches(shop, &tests)?;
    let mut added = Vec::new();
    for ((test, (_, notes)), candidate) in tests.iter().zip(admitted).zip(candidates) {
        let input = change.stage(Feed::Input(problem, &test.input))?;
        let answer = test
            .answer
            .as_ref()
            .map(|answer| change.stage(Feed::Answer(problem, answer)))
            .transpose()?;
        change.create_test(paths_of(problem, &test.name), input, answer);
        let catches = catches.remove(&test.name).unwrap_or_default();
        added.push(Added {
            name: test.name.clone(),
            from: candidate.origin.display().to_string(),
            notes,
            catches,
        });
    }
    change.commit()?;
    Ok(added)
}

fn choose_names(
    problem: &Problem,
    naming: &Naming,
    count: usize,
) -> problem::Result<Vec<TestName>> {
    let generated = problem
        .recipes
        .iter()
        .flat_map(|recipe| recipe.tests())
        .map(|(name, _)| name);
    let stored = problem.tests.iter().map(|test| test.name.clone());
    let taken: HashSet<String> = stored
        .chain(generated)
        .map(|name| name.as_str().to_lowercase())
        .collect();
    let is_free = |name: &TestName| {
        !taken.contains(&name.as_str().to_lowercase())
            && paths_of(problem, name)
                .iter()
                .all(|path| path.symlink_metadata().is_err())
    };
    let folder = if naming.sample { "sample" } else { "secret" };
    let stem = match naming
        .name
        .as_ref()
        .map(|name| name.as_str().trim_start_matches("tests/"))
    {
        Some(name) if name.starts_with("invalid/") => {
            return Err(Error::new(
                "tests/invalid/ is for inputs that the validator refuses; copy them there",
            ));
        }
        Some(name) if naming.sample && name.contains('/') && !name.starts_with("sample/") => {
            return Err(Error::new(format!(
                "a sample cannot be named `{name}`: samples are in sample/"
            )));
        }
        Some(name) if name.contains('/') => name.trim_end_matches(".in").to_owned(),
        Some(name) => format!("{folder}/{}", name.trim_end_matches(".in")),
        None => String::new(),
    };
    if !stem.is_empty() && count == 1 {
        let name: TestName = stem.parse().map_err(Error::new)?;
        let exists = Error::new(format!("the name `{name}` is taken"))
            .help("choose another, or leave it out".to_owned());
        return if is_free(&name) {
            Ok(vec![name])
        } else {
            Err(exists)
        };
    }
    let prefix = if stem.is_empty() {
        format!("{folder}/")
    } else {
        stem + "-"
    };
    let numbers = taken.iter().filter_map(|name| {
        name.strip_prefix(&prefix.to_lowercase())?
            .parse::<u32>()
            .ok()
    });
    let first = u64::from(numbers.max().unwrap_or(0)) + 1;
    let names = (first..).map(|number| format!("{prefix}{number:02}").parse().map_err(Error::new));
    names
        .filter(|name| name.as_ref().map_or(true, is_free))
        .take(count)
        .collect()
}

fn refusal(candidate: &Candidate, message: String, help: Option<&str>) -> anyhow::Error {
    Refusal(Error::in_file(&candidate.origin, message).help(help.map(Into::into))).into()
}

/// The text without spaces at the ends of its lines, or blank lines at its end.
pub(crate) fn trimmed(text: &[u8]) -> Vec<u8> {
    let lines = text.trim_ascii_end().split_inclusive(|&byte| byte == b'\n');
    lines
        .flat_map(|line| [line.trim_ascii_end(), b"\n"])
        .flatten()
        .copied()
        .collect()
}

/// The candidate as a valid test without an answer, and what was noticed on the way.
fn admit(
    problem: &Problem,
    bench: &mut Bench,
    candidate: &Candidate,
    name: &TestName,
    exact: bool,
) -> Result<(Test, Vec<String>)> {
    let bytes = Feed::Input(problem, &candidate.input).to_vec()?;
    if problem.normalize && bytes.contains(&0) {
        let help = "save it as UTF-8, or set `normalize = false` for binary data";
        return Err(refusal(
            candidate,
            "holds zero bytes; is it UTF-16 without a byte order mark?".into(),
            Some(help),
        ));
    }
    let unchecked = problem.validators.is_empty();
    if bytes.is_empty() && unchecked && !exact {
        return Err(refusal(
            candidate,
            "is empty".into(),
            Some("if that is meant, use --exact"),
        ));
    }
    let test_of = |bytes: Vec<u8>| problem.new_test(name.clone(), bytes.into());
    let tidy = Some(trimmed(&bytes)).filter(|tidy| problem.normalize && !exact && *tidy != bytes);
    let as_given = test_of(bytes);
    let removed =
        || vec!["trailing spaces or blank lines were removed; --exact keeps them".to_owned()];
    let reason = match (bench.validate(&as_given)?, tidy.map(test_of)) {
        (Validity::Valid(_), None) => return Ok((as_given, Vec::new())),
        (Validity::Valid(_), Some(tidy)) if unchecked => return Ok((tidy, removed())),
        (Validity::Valid(_), Some(_)) => {
            return Ok((
                as_given,
                vec!["it has trailing spaces or blank lines, which the validator allows".into()],
            ));
        }
        (Validity::Invalid(reason), None) => reason,
        (Validity::Invalid(_), Some(tidy)) => match bench.validate(&tidy)? {
            Validity::Valid(_) => return Ok((tidy, removed())),
            Validity::Invalid(reason) => reason,
        },
    };
    Err(refusal(
        candidate,
        format!("the validator refuses it: {reason}"),
        None,
    ))
}

fn refuse_duplicates(
    problem: &Problem,
    candidates: &[Candidate],
    admitted: &[(Test, Vec<String>)],
) -> Result<()> {
    let mut seen: HashMap<String, PathBuf> = HashMap::new();
    for test in &problem.tests {
        seen.insert(
            hash(Feed::Input(problem, &test.input))?,
            test.name.as_str().into(),
        );
    }
    for (candidate, (test, _)) in candidates.iter().zip(admitted) {
        if let Some(twin) = seen.insert(
            hash(Feed::Input(problem, &test.input))?,
            candidate.origin.clone(),
        ) {
            return Err(refusal(
                candidate,
                format!("is a duplicate of {}", twin.display()),
                None,
            ));
        }
    }
    Ok(())
}

/// The answer to store: the given one if the checker accepts it, or else the reference's.
fn answer(
    jury: &Jury,
    solver: Option<&mut Solver>,
    candidate: &Candidate,
    test: &Test,
) -> Result<Option<Data>> {
    let computed = solver.map(|solver| solver.answer(test)).transpose()?;
    let Some(given) = &candidate.answer else {
        return Ok(computed);
    };
    let problem = jury.problem;
    if !problem.has_plain_outputs() {
        return Ok(Some(given.clone()));
    }
    // An answer is tidied as an input is, unless the checker minds.
    let given = Data::from(Feed::Input(problem, given).to_vec()?);
    let tidy = Data::from(trimmed(&Feed::Answer(problem, &given).to_vec()?));
    let mut checking = jury.checking();
    let mut check = |answer: &Data, against: &Data| {
        checking.check(
            &Test {
                answer: Some(against.clone()),
                ..test.clone()
            },
            Feed::Answer(problem, answer),
        )
    };
    let against = computed.as_ref().unwrap_or(&given);
    if problem.normalize && check(&tidy, against).is_perfect() {
        return Ok(Some(tidy));
    }
    match check(&given, against) {
        outcome if outcome.verdict == Verdict::Accepted => Ok(Some(given)),
        outcome => Err(refusal(
            candidate,
            format!(
                "the checker gives its answer {}: {}",
                outcome.verdict, outcome.message
            ),
            None,
        )),
    }
}

/// The problem's submissions that fail each of these tests.
fn catches(shop: Workshop, tests: &[Test]) -> Result<HashMap<TestName, Vec<Catch>>> {
    let trial = Problem {
        tests: tests.to_vec(),
        ..shop.problem.clone()
    };
    let options = Options {
        stop: Stop::Never,
        jobs: std::num::NonZeroUsize::MIN,
        ..Options::default()
    };
    let judged = shop.map(
        &shop.problem.submissions,
        || (),
        |(), submission| {
            (shop.progress)(&format!("trying {}", submission.name));
            // What is wrong with a submission itself is for `verify` to say.
            let source =
                Source::read_for(shop.problem, &submission.program, shop.engine.languages()).ok();
            Ok(source.map(|source| {
                shop.engine
                    .judge(&trial, &source, &options, &mut |_| {})
                    .tests
            }))
        },
    )?;
    let mut catches: HashMap<_, Vec<_>> = HashMap::new();
    for (submission, results) in shop.problem.submissions.iter().zip(judged) {
        for result in results
            .into_iter()
            .flatten()
            .filter(|result| !result.outcome.is_perfect())
        {
            catches.entry(result.name).or_default().push(Catch {
                path: submission.name.clone(),
                verdict: result.outcome.verdict,
                expected: submission.expectation != Expectation::Accepted,
            });
        }
    }
    Ok(catches)
}
