//! A package's statements, and the samples as they show them.

use std::path::Path;
use std::sync::Arc;

use roxmltree::Node;

use super::package::{PolygonPackage, or_warn};
use crate::formats::common::xml::{all, attribute};
use crate::text::{normalize_text, read_bounded};
use crate::{Markup, Problem, Result, Size, Statement, TestData};

const MAX_EXAMPLE_SIZE: Size = Size::mib(1);

pub fn read(package: &PolygonPackage, problem: &mut Problem) {
    let statements = &mut problem.metadata.statements;
    for node in all(package.root_element, "statements/statement") {
        let read = statement(package, node);
        statements.extend(or_warn(read, "a statement", &mut problem.warnings));
    }
    statements.sort_by_key(|s| (!s.is_english(), s.markup as u8));
}

fn statement(package: &PolygonPackage, node: Node) -> Result<Statement> {
    let markup = match attribute(node, "type").unwrap_or_default() {
        "application/x-tex" => Markup::Latex,
        "text/html" => Markup::Html,
        "application/pdf" => Markup::Pdf,
        other => return Err(package.error(node, format!("the type `{other}` is not supported"))),
    };
    let charset = attribute(node, "charset").filter(|name| !name.eq_ignore_ascii_case("utf-8"));
    if let Some(charset) = charset {
        return Err(package.error(node, format!("the charset {charset} is not supported")));
    }
    let language = attribute(node, "language").map(language_code);
    Ok(Statement::new(package.file_of(node)?, markup, language))
}

/// Reads `example.01` and `example.01.a` beside the LaTeX statement. An author may have replaced
/// a sample's text there, as is usual in interactive problems.
pub fn read_examples(package: &PolygonPackage, problem: &mut Problem) {
    let mut statements = all(package.root_element, "statements/statement");
    statements.retain(|&node| attribute(node, "type") == Some("application/x-tex"));
    statements.sort_by_key(|&node| attribute(node, "language") != Some("english"));
    let folder = statements.first().and_then(|&node| attribute(node, "path"));
    let Some((folder, _)) = folder.and_then(|path| path.rsplit_once(['/', '\\'])) else {
        return;
    };
    let tests = problem.tests.iter_mut();
    let samples = tests.filter(|test| test.name.is_sample());
    for (number, test) in (1..).zip(samples) {
        let example = |suffix| {
            let found = package.optional_file(&format!("{folder}/example.{number:02}{suffix}"));
            found.ok().flatten()
        };
        let (Some(input), Some(answer)) = (example(""), example(".a")) else {
            continue;
        };
        let own_answer = test.answer.as_ref().and_then(TestData::path);
        if test.input.path().and_then(text) != text(&input)
            || own_answer.and_then(text) != text(&answer)
        {
            let shown = (TestData::File(input), Some(TestData::File(answer)));
            Arc::make_mut(&mut test.settings).statement_data = Some(shown);
        }
    }
}

fn text(path: &Path) -> Option<Vec<u8>> {
    let bytes = normalize_text(&read_bounded(path, MAX_EXAMPLE_SIZE).ok()?).ok()?;
    Some(bytes.trim_ascii_end().to_vec())
}

pub fn language_code(name: &str) -> String {
    let code = match name {
        "english" => "en",
        "russian" => "ru",
        "chinese" => "zh",
        "ukrainian" => "uk",
        "spanish" => "es",
        "portuguese" => "pt",
        "french" => "fr",
        "german" => "de",
        "japanese" => "ja",
        "korean" => "ko",
        "polish" => "pl",
        "vietnamese" => "vi",
        other => return other.chars().filter(char::is_ascii_alphabetic).collect(),
    };
    code.to_owned()
}
