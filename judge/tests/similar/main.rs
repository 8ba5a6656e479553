//! `judge similar`, on our own solutions and on disguised copies of them.

#[path = "../common/mod.rs"]
mod common;
mod disguises;
mod folders;

use common::{Folder, repository};

/// One of the shipped accepted solutions, as `problem/file`.
fn solution(name: &str) -> String {
    let path = repository()
        .join("submissions")
        .join(name.replace('/', "/accepted/"));
    std::fs::read_to_string(path).unwrap()
}

/// The pairs that `judge similar --json` lists, each as "a b" with its score.
#[track_caller]
fn pairs(folder: &Folder, arguments: &str) -> Vec<(String, f64)> {
    let lines = folder
        .judge(&format!("similar --json {arguments}"))
        .expect(0, &[])
        .lines();
    let pair = |line: &serde_json::Value| {
        let [a, b] = ["a", "b"].map(|key| line[key].as_str().unwrap());
        (format!("{a} {b}"), line["score"].as_f64().unwrap())
    };
    lines.iter().map(pair).collect()
}
