//! Copies the submissions into the ICPC format's folders.

use std::collections::BTreeMap;

use anyhow::Result;
use engine::Verdict;
use problem::{Expectation, Submission};
use serde_json::json;

use super::domjudge::submission_obstacle;
use super::version::IcpcVersion;
use super::yaml::YamlWriter;
use crate::convert::names::{file_name, portable_name};
use crate::convert::package::PackageWriter;
use crate::convert::submissions::{classify, folder_name, is_reference, judge_as_declared};

/// Returns the number of submissions that were copied.
pub fn write(package: &mut PackageWriter, version: IcpcVersion) -> Result<usize> {
    let problem = package.context.problem;
    let mut yaml = YamlWriter::default();
    let mut folders = Vec::new();
    let mut entry_points = BTreeMap::new();
    for submission in &problem.programs.submissions {
        let Some(expectation) = classify(package, submission) else {
            continue;
        };
        let folder = match expectation {
            Expectation::Accepted => Some("accepted"),
            _ if version != IcpcVersion::Current
                && (problem.scoring.scored || expectation == Expectation::Rejected) =>
            {
                legacy_folder(package, submission, version)
            }
            Expectation::MemoryLimitExceeded => Some("run_time_error"),
            _ => Some(folder_name(&expectation)),
        };
        let Some(folder) = folder else {
            package.warn(format!(
                "{} is left out: {} has no folder for it",
                submission.name,
                version.name()
            ));
            continue;
        };
        let program = &submission.program;
        if version == IcpcVersion::Domjudge
            && let Some(obstacle) = submission_obstacle(problem, program)?
        {
            package.warn(format!("{} is left out: {obstacle}", submission.name));
            continue;
        }
        let name = portable_name(&file_name(&program.path));
        let mut path = package.copy_into(&program.path, &format!("submissions/{folder}"), &name)?;
        if version == IcpcVersion::Domjudge && program.path.is_dir() {
            // DOMjudge finds a submission of several files only by its folder's own entry.
            path.push('/');
            package.listed_folders.push(path.clone());
        }
        let mut settings = YamlWriter::default();
        if is_reference(problem, program) {
            settings.set("model_solution", true);
        }
        if let Some(entry) = &program.entry {
            settings.set("entrypoint", entry);
            entry_points.insert(path.clone(), json!({ "entry_point": entry }));
        }
        if settings != YamlWriter::default() {
            yaml.nest(path.trim_start_matches("submissions/"), &settings);
        }
        folders.push(folder);
    }
    // Our folders name only the first failure, so any verdict is permitted on later tests.
    let mut any_verdict = YamlWriter::default();
    any_verdict.set("permitted", ["AC", "WA", "TLE", "RTE"]);
    for folder in ["wrong_answer", "time_limit_exceeded", "run_time_error"] {
        if folders.contains(&folder) {
            yaml.nest(folder, &any_verdict);
        }
    }
    if problem.scoring.scored && folders.contains(&"rejected") {
        // A rejected submission may pass every test, with a partial score.
        let mut lenient = YamlWriter::default();
        lenient.set("required", ["AC", "WA", "TLE", "RTE"]);
        yaml.nest("rejected", &lenient);
    }
    if version == IcpcVersion::Current {
        yaml.save("submissions/submissions.yaml", package)?;
    }
    if version == IcpcVersion::Domjudge && !entry_points.is_empty() {
        package.add_text("submissions.json", json!(entry_points).to_string())?;
    }
    if version != IcpcVersion::Domjudge && !folders.contains(&"accepted") {
        package.warn("there is no accepted submission, which the format demands");
    }
    Ok(folders.len())
}

/// Chooses a folder in the legacy format, where a submission with any points counts as accepted.
fn legacy_folder(
    package: &mut PackageWriter,
    submission: &Submission,
    version: IcpcVersion,
) -> Option<&'static str> {
    let judgement = judge_as_declared(package, submission)?;
    match judgement.verdict {
        _ if judgement.score > Some(0.0) => Some("partially_accepted"),
        Verdict::WrongAnswer | Verdict::PresentationError => Some("wrong_answer"),
        Verdict::TimeLimit => Some("time_limit_exceeded"),
        Verdict::RuntimeError | Verdict::MemoryLimit => Some("run_time_error"),
        Verdict::OutputLimit if version == IcpcVersion::Domjudge => Some("output_limit"),
        _ => None,
    }
}
