//! Reads and writes `generated.lock`, which lists the generated tests with their hashes.

use std::collections::BTreeMap;

use engine::InputSource;
use problem::config::{Document, Value};
use problem::files::RootDir;
use problem::{Problem, Result, TestName};

use crate::transaction::Transaction;

pub const FILE_NAME: &str = problem::LOCKFILE;

#[derive(PartialEq)]
pub struct TestHashes {
    pub input: String,
    pub answer: Option<String>,
}

#[derive(PartialEq)]
pub struct LockfileEntry {
    /// The hash of the generator's source, its arguments and the reference solution's source.
    pub recipe: String,
    pub hashes: TestHashes,
}

pub type Lockfile = BTreeMap<TestName, LockfileEntry>;

pub fn read(problem: &Problem) -> Result<Lockfile> {
    let Some(path) = RootDir::new(&problem.root)?.optional(FILE_NAME)? else {
        return Ok(Lockfile::new());
    };
    let entry = |value: Value| {
        let name = value.key.parse().map_err(|why| value.error(why))?;
        let table = value.table()?;
        let recipe = table.require("recipe", Value::string)?;
        let hashes = TestHashes {
            input: table.require("input", Value::string)?,
            answer: table.get("answer", Value::string)?,
        };
        Ok((name, LockfileEntry { recipe, hashes }))
    };
    let lockfile =
        Document::read(&path)?.with_root(|root| root.entries().into_iter().map(entry).collect());
    lockfile.map_err(|error| {
        error.help("delete this file, and `judge generate` will write it anew".to_owned())
    })
}

/// Schedules the new contents of the file.
pub fn write(
    problem: &Problem,
    lockfile: &Lockfile,
    transaction: &mut Transaction,
) -> anyhow::Result<()> {
    let staged = transaction.stage(InputSource::Bytes(to_toml(lockfile).as_bytes()))?;
    transaction.replace(staged, problem.root.join(FILE_NAME));
    Ok(())
}

fn to_toml(lockfile: &Lockfile) -> String {
    let mut text =
        String::from("# Written by `judge generate`, which touches only the tests listed here.\n");
    for (name, LockfileEntry { recipe, hashes }) in lockfile {
        let input = &hashes.input;
        text += &format!("\"{name}\" = {{ recipe = \"{recipe}\", input = \"{input}\"");
        if let Some(answer) = &hashes.answer {
            text += &format!(", answer = \"{answer}\"");
        }
        text += " }\n";
    }
    text
}
