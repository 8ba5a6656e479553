//! The ICPC (Kattis) package format, in its versions `legacy`, `2023-07-draft` and `2025-09`, with
//! DOMjudge's additions. `docs/icpc.md` says how it maps to the model.

mod constants;
mod data;
mod domjudge;
mod expectations;
mod generator_calls;
mod generators;
mod glob;
mod graders;
mod languages;
mod limits;
mod metadata;
mod package;
mod programs;
mod scoring;
mod settings;
mod shell;
mod statements;
mod submissions;

use std::path::Path;

use crate::formats::common::Package;
use crate::{Format, Problem, Result, yaml};
use constants::Constants;
use package::{IcpcPackage, METADATA_FILE, read_yaml};

/// Whether a folder's own files mark it as an ICPC package.
pub fn is_package(folder: &Path) -> bool {
    [METADATA_FILE, domjudge::INI_FILE]
        .iter()
        .any(|name| folder.join(name).symlink_metadata().is_ok())
}

pub fn read(source: &Package) -> Result<Problem> {
    let root = &source.root;
    let metadata = &read_yaml(root, METADATA_FILE)?;
    let mut package = IcpcPackage {
        version: metadata::version(metadata)?,
        constants: Constants::declared(metadata)?,
        problem: Problem::in_folder(root, Format::Icpc),
        root,
        load_options: source.options,
        metadata,
    };
    let ini = domjudge::Ini::read(root)?;
    let problem_type = package.read_metadata()?;
    package.read_statements(&ini)?;
    package.read_output_validator(problem_type, &ini)?;
    package.read_input_validators()?;
    package.read_included()?;
    package.read_data(problem_type, &ini)?;
    let mut policy = package.read_limits(problem_type, &ini)?;
    package.read_submissions(&mut policy)?;
    package.check_generated_tests();
    package.problem.judging.time_limit_policy = Some(policy);
    Ok(package.problem)
}
