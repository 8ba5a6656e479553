//! Measures the judge against its targets, each beside its baseline in the same run.
//!
//! Arguments name the parts to run, which `main` lists. It exits with 1 if a target is missed.

mod accuracy;
#[path = "../../tests/common/mod.rs"]
mod common;
mod go;
mod large;
mod margins;
mod measure;
mod peers;
mod server;
mod shrink;
mod similar;
mod speed;
mod verify;

use std::process::ExitCode;

use measure::Table;

fn main() -> ExitCode {
    type Part = fn(&mut Table);
    let parts: [(&str, Part); _] = [
        ("speed", speed::judging),
        ("cgroup2", speed::under_cgroup2),
        ("compare", large::run),
        ("go", go::run),
        ("peers", peers::run),
        ("stress", peers::stress),
        ("verify", verify::again),
        ("packages", verify::packages),
        ("watch", peers::watch),
        ("accuracy", accuracy::run),
        ("margins", margins::run),
        ("shrink", shrink::run),
        ("similar", similar::run),
        ("site", server::site),
        ("queue", server::queue),
        ("contest", server::contest),
        ("gradebook", server::gradebook),
        ("fairness", server::fairness),
    ];
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    assert!(
        wanted
            .iter()
            .all(|name| parts.iter().any(|part| part.0 == name)),
        "unknown part in {wanted:?}"
    );
    let mut table = Table::default();
    for (name, part) in parts
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name))
    {
        println!("\n{name}");
        part(&mut table);
    }
    println!("\n{} targets missed", table.missed);
    ExitCode::from(u8::from(table.missed > 0))
}
