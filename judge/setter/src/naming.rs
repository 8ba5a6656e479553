//! Chooses the names of new tests.

use std::collections::HashSet;

use problem::{Error, Problem, TestKind, TestName};

use crate::generate::planned_tests;
use crate::transaction::test_paths;

/// How new tests are named.
#[derive(Clone, Debug, Default)]
pub struct TestNaming {
    /// The name of one test, or the stem of several. A name without a folder goes into `kind`'s.
    pub name: Option<TestName>,
    pub kind: TestKind,
    /// The group's folder, for a secret test whose name has none.
    pub group: Option<String>,
}

pub fn choose_names(
    problem: &Problem,
    naming: &TestNaming,
    count: usize,
) -> problem::Result<Vec<TestName>> {
    let generated = planned_tests(problem).into_iter().map(|test| test.name);
    let stored = problem.tests.iter().map(|test| test.name.clone());
    let lowercase = |name: TestName| name.as_str().to_lowercase();
    let taken: HashSet<String> = stored.chain(generated).map(lowercase).collect();
    let is_free = |name: &TestName| {
        !taken.contains(&name.as_str().to_lowercase())
            && test_paths(problem, name)
                .iter()
                .all(|path| path.symlink_metadata().is_err())
    };
    let group = naming.group.as_deref();
    let group = group.filter(|_| naming.kind == TestKind::Secret);
    let (folder, digits) = match &problem.package.loose {
        Some(layout) => (layout.prefix.clone(), 1),
        None => (format!("{}/", group.unwrap_or(naming.kind.folder())), 2),
    };
    let given = naming.name.as_ref().map(TestName::as_str);
    let stem = match given.map(|name| name.trim_start_matches("tests/")) {
        Some(name) if name.starts_with("invalid/") => {
            let message =
                "tests/invalid/ is for inputs that the validator refuses; copy them there";
            return Err(Error::new(message));
        }
        Some(name) if problem::OutputExample::is_example_name(name) => {
            return Err(Error::new(format!(
                "`{name}` is in a folder of outputs that test the checker; copy the files there"
            )));
        }
        Some(name)
            if naming.kind == TestKind::Sample
                && name.contains('/')
                && TestKind::of(name) != naming.kind =>
        {
            let message = format!("a sample cannot be named `{name}`: samples are in sample/");
            return Err(Error::new(message));
        }
        Some(name) if name.contains('/') && problem.package.loose.is_some() => {
            return Err(Error::new(format!(
                "`{name}`: the name of a test beside the sources has no folder"
            )));
        }
        Some(name) if name.contains('/') => name.trim_end_matches(".in").to_owned(),
        Some(name) => format!("{folder}{}", name.trim_end_matches(".in")),
        None => String::new(),
    };
    if !stem.is_empty() && count == 1 {
        let name: TestName = stem.parse().map_err(Error::new)?;
        if !is_free(&name) {
            let help = "choose another, or leave it out".to_owned();
            return Err(Error::new(format!("the name `{name}` is taken")).help(help));
        }
        return Ok(vec![name]);
    }
    let prefix = if stem.is_empty() { folder } else { stem + "-" };
    let lowercase_prefix = prefix.to_lowercase();
    let number_in = |name: &String| name.strip_prefix(&lowercase_prefix)?.parse::<u32>().ok();
    let first = u64::from(taken.iter().filter_map(number_in).max().unwrap_or(0)) + 1;
    let names = (first..).map(|number| {
        format!("{prefix}{number:0digits$}")
            .parse()
            .map_err(Error::new)
    });
    names
        .filter(|name| name.as_ref().map_or(true, is_free))
        .take(count)
        .collect()
}

/// Fails if a secret test of a scored problem would be in no group.
pub fn require_groups(problem: &Problem, names: &[TestName]) -> problem::Result<()> {
    let is_ungrouped = |name: &&TestName| {
        !name.is_sample() && problem.new_test((*name).clone(), Vec::new().into()).group.0 == 0
    };
    if problem.scoring.scored
        && let Some(name) = names.iter().find(is_ungrouped)
    {
        let groups = problem.scoring.groups[1..].iter();
        let groups: Vec<_> = groups.map(|group| group.name.as_str()).collect();
        let groups = groups.join(", ");
        let message = format!("{name} would be in no group, and so be worth nothing");
        let help = format!("choose one of: {groups}; use --name GROUP/NAME");
        return Err(Error::new(message).help(help));
    }
    Ok(())
}
