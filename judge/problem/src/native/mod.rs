//! Our own format: `problem.toml`, `statement.md` and `tests/`.

mod settings;

use std::path::Path;

use crate::config::Document;
use crate::files::Root;
use crate::{
    Data, Error, GroupId, LanguageId, Problem, Result, Statement, Test, TestName, pair_files,
};

/// The name of a problem's configuration file.
pub const CONFIG_FILE: &str = "problem.toml";

pub fn read(root: &Root, languages: &[LanguageId]) -> Result<Problem> {
    let mut problem = Problem::blank(&root.name(), &root.path);
    let document = match root.optional(CONFIG_FILE)? {
        Some(path) => Document::read(&path)?,
        None => Document::new(root.path.join(CONFIG_FILE), ""),
    };
    problem.statement = root
        .optional("statement.md")?
        .map(|path| Statement { path });
    if let Some(folder) = root.optional("tests")? {
        read_tests(root, &folder, &mut problem)?;
    }
    document.with_root(|table| settings::apply(&table, root, languages, &mut problem))?;
    Ok(problem)
}

fn read_tests(root: &Root, folder: &Path, problem: &mut Problem) -> Result<()> {
    let (pairs, unpaired) = pair_files(root.files_below(folder)?);
    for file in unpaired {
        let message = "not an input, nor the answer to one, so it is ignored";
        problem
            .warnings
            .push(Error::in_file(folder.join(file), message));
    }
    for pair in pairs {
        let (name, input) = (TestName::found(pair.name), folder.join(pair.input));
        if name.as_str().starts_with("invalid/") {
            problem.invalid_inputs.push((name, input));
            continue;
        }
        let answer = pair.answer.map(|answer| Data::File(folder.join(answer)));
        problem.tests.push(Test {
            name,
            input: Data::File(input),
            answer,
            group: GroupId(0),
        });
    }
    problem.tests.sort_by_key(|test| !test.name.is_sample());
    Ok(())
}
