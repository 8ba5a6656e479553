//! `tests/valid_output/` and `tests/invalid_output/`: outputs that test the checker.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{Error, OutputExample, Problem, TestData, TestName};

/// Reads each `NAME.in` with its `NAME.out` and `NAME.ans`. The paths are relative to `folder`.
pub fn read(folder: &Path, files: Vec<PathBuf>, problem: &mut Problem) {
    let mut unused = BTreeSet::from_iter(files.iter().cloned());
    let is_input = |file: &&PathBuf| file.extension() == Some("in".as_ref());
    for input in BTreeSet::from_iter(files.iter().filter(is_input)) {
        let mut take = |extension| {
            let file = unused.take(&input.with_extension(extension))?;
            Some(TestData::File(folder.join(file)))
        };
        let Some(output) = take("out") else { continue };
        let answer = take("ans");
        unused.remove(input);
        let name = TestName::unchecked(input.with_extension("").to_string_lossy().into());
        let mut test = problem.new_test(name, TestData::File(folder.join(input)));
        test.answer = answer;
        problem.validation.output_examples.push(OutputExample {
            test,
            output,
            valid: input.starts_with(OutputExample::folder(true)),
        });
    }
    for file in unused {
        let help = "an example is NAME.in, its answer NAME.ans and the output NAME.out";
        let error = Error::in_file(
            folder.join(file),
            "not part of an example, so it is ignored",
        );
        problem.warn(error.help(help.to_owned()));
    }
}

/// Drops the examples that the problem's checker cannot judge, with a warning for each.
pub fn drop_uncheckable(problem: &mut Problem) {
    for example in std::mem::take(&mut problem.validation.output_examples) {
        let cause = if !problem.has_standalone_outputs() {
            "an interactive or multi-pass problem has no output to check alone"
        } else if !problem.can_check(&example.test) {
            "the checker needs its answer, in a file ending in .ans"
        } else {
            problem.validation.output_examples.push(example);
            continue;
        };
        let path = example.output.path().unwrap_or(&problem.root);
        let warning = Error::in_file(path, format!("this example is ignored: {cause}"));
        problem.warn(warning);
    }
}
