//! Reports the features that neither import nor export can keep.

use problem::{Error, Problem};

use super::package::{PackageWriter, files_in};
use crate::context::SetterContext;

/// Returns the error for a feature whose loss would change verdicts or scores.
pub fn cannot_convert(problem: &Problem, feature: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "{} cannot be converted without changing verdicts or scores: {feature}",
        problem.id
    ))
}

/// Fails if an included file may refer to the submission by its file name, which the conversion
/// changes. Files in the listed languages are linked by symbol, so they are safe.
pub fn require_name_independent_includes(
    context: SetterContext,
    name: &str,
) -> problem::Result<()> {
    const LINKED_LANGUAGES: [&str; 6] = ["c", "cpp", "go", "java", "kotlin", "csharp"];
    for problem::IncludedFiles { folder, .. } in &context.problem.build.included {
        for file in files_in(context.problem, folder)? {
            let language = context.language_of(&file);
            if language.is_some_and(|language| !LINKED_LANGUAGES.contains(&language.id.as_str())) {
                let file = file.display();
                let feature = format!("the included {file} needs the submission to keep {name}");
                return Err(cannot_convert(context.problem, feature));
            }
        }
    }
    Ok(())
}

/// Fails if the interactor and the checker need different arguments, which neither target can
/// express.
pub fn require_shared_checker_args(problem: &Problem) -> problem::Result<()> {
    let mut tests = problem.tests.iter();
    if tests.any(|test| test.settings.interactor_args.is_some()) {
        let feature = "only one of the checker and the interactor takes `--testset` and `--group`";
        return Err(cannot_convert(problem, feature));
    }
    Ok(())
}

/// Warns of the parts of a package that no conversion writes.
pub fn warn_of_dropped_parts(package: &mut PackageWriter) {
    let problem = package.context.problem;
    let mut tests = problem.tests.iter();
    let shows_samples = package.get("problem.html").is_some();
    if !shows_samples && tests.any(|test| test.settings.statement_data.is_some()) {
        package.warn("left out: what the statement shows in place of a sample's input and answer");
    }
    let mut submissions = problem.programs.submissions.iter();
    if submissions.any(|submission| !submission.further_expectations.is_empty()) {
        package.warn("left out: what [[submission]] declares of scores and groups");
    }
    if !problem.programs.stress_generators.is_empty() {
        package.warn("left out: the generator calls for `judge stress`");
    }
}
