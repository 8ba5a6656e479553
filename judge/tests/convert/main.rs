//! `judge import` and `judge export`: what comes back gives the same verdicts and scores.

mod booklet;
#[path = "../common/mod.rs"]
mod common;
mod domjudge;
mod foreign;
mod refusals;
mod round_trips;

use common::Folder;
use serde_json::Value;

/// A C program that reads two numbers `a` and `b`, and prints this expression.
fn program_printing(expression: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", {expression}); }}\n"
    )
}

/// Each submission's verdict, followed by its score if it has one: `AC 30`.
#[track_caller]
fn results(folder: &Folder, problem: &str, submissions: &str) -> Vec<String> {
    let describe = |line: Value| {
        let verdict = line["verdict"]
            .as_str()
            .unwrap_or_else(|| panic!("{problem}: {line}"));
        assert!(verdict != "JE", "{problem}: {line}");
        match line["score"].as_f64() {
            Some(score) => format!("{verdict} {}", (score * 1e6).round() / 1e6),
            None => verdict.to_owned(),
        }
    };
    let output = folder.judge(&format!("run --json {problem} {submissions}"));
    output.lines().into_iter().map(describe).collect()
}

/// Asserts the results on the problem, on its import, and in each format on its export and on the
/// import of that.
#[track_caller]
fn assert_round_trips(
    folder: &Folder,
    problem: &str,
    formats: &[&str],
    submissions: &str,
    expected: &[&str],
) {
    let mut copies = vec![problem.to_owned(), "./imported".to_owned()];
    folder
        .judge(&format!("import {problem} imported"))
        .expect(0, &[]);
    for format in formats {
        folder
            .judge(&format!("export {problem} {format}.zip --format {format}"))
            .expect(0, &[]);
        folder
            .judge(&format!("import {format}.zip from-{format}"))
            .expect(0, &[]);
        copies.extend([format!("./{format}.zip"), format!("./from-{format}")]);
    }
    for copy in copies {
        assert_eq!(results(folder, &copy, submissions), expected, "{copy}");
    }
}

const BOTH_FORMATS: &[&str] = &["2025-09", "legacy"];
