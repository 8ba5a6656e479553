//! The configuration and the statement.

use anyhow::Result;
use problem::files::Root;
use problem::{Format, Markup, Problem};
use pulldown_cmark::{Event, Parser, Tag};

use super::{Verified, with_help};

pub fn check(problem: &Problem, report: &mut Verified) -> Result<Option<String>> {
    problem
        .warnings
        .iter()
        .for_each(|warning| report.warning(with_help(warning)));
    if !problem.tests.iter().any(|test| test.name.is_sample()) {
        report.warning(match problem.format {
            Format::Native => "there is no sample; add one with `judge add-test --sample`",
            _ => "there is no sample",
        });
    }
    for (index, group) in problem
        .groups
        .iter()
        .enumerate()
        .filter(|(_, group)| group.max_points > Some(0.0))
        .skip(1)
    {
        if !problem
            .tests
            .iter()
            .any(|test| problem.ancestry(test.group).any(|id| id.0 == index))
        {
            report.error(format!(
                "the group {} has no tests, so nobody can earn its points",
                group.name
            ));
        }
    }
    if problem.validators.is_empty() {
        report.warning("there is no validator, so nothing shows that the inputs are valid");
    }
    let Some(statement) = problem.statements.first() else {
        report.warning(match problem.format {
            Format::Native => "there is no statement; write statement.md",
            _ => "there is no statement",
        });
        return Ok(None);
    };
    if statement.markup != Markup::Markdown {
        return Ok(None);
    }
    let (name, text) = (
        statement.path.display(),
        problem::text::read_config(&statement.path)?,
    );
    if text
        .lines()
        .all(|line| line.trim().is_empty() || line.starts_with('#'))
    {
        report.error(format!("{name}: the statement is empty"));
    }
    // A reader may have had to rewrite the statement elsewhere.
    let copy = problem
        .unpacked
        .iter()
        .map(|copy| copy.path())
        .find(|copy| statement.path.starts_with(copy));
    let root = Root::new(copy.unwrap_or(&problem.root))?;
    for event in Parser::new(&text) {
        if let Event::Start(Tag::Image { dest_url, .. }) = event
            && !dest_url.contains(':')
            && root
                .check(&statement.path.with_file_name(&*dest_url))
                .is_err()
        {
            report.error(format!(
                "{name}: the statement's image `{dest_url}` is not in the problem's folder"
            ));
        }
    }
    Ok(Some(
        "the configuration and the statement are in order".into(),
    ))
}
