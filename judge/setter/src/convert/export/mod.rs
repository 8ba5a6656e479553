//! Converts a problem in any format to an ICPC package, for `judge export`.

mod bundle;
mod compatibility;
mod data;
mod data_writer;
mod domjudge;
mod metadata;
mod output_validator;
mod programs;
mod scoring;
mod simplify;
mod statements;
mod submissions;
mod version;
mod yaml;

use std::path::Path;

use anyhow::Result;
use engine::EngineError;
use problem::Error;

use super::names::file_name;
use super::output_file::OutputFile;
use super::package::{ConversionReport, PackageWriter};
use super::unsupported::warn_of_dropped_parts;
use crate::context::SetterContext;
pub use version::IcpcVersion;

pub struct ExportOptions<'a> {
    pub version: IcpcVersion,
    pub overwrite: bool,
    /// Whether languages with limits of their own get the usual ones.
    pub drop_language_limits: bool,
    /// Whether a scored problem becomes a pass-fail one.
    pub drop_scores: bool,
    /// The language of the statement for DOMjudge, if not the preferred one.
    pub language: Option<&'a str>,
}

/// Writes the whole package as a zip file, or writes nothing.
pub fn export(
    context: SetterContext,
    path: &Path,
    options: &ExportOptions,
) -> Result<ConversionReport, EngineError> {
    let version = options.version;
    let is_domjudge = version == IcpcVersion::Domjudge;
    let output = OutputFile::new(path, options.overwrite)?;
    // The ICPC format allows only lower-case letters and digits in a package's name.
    let mut name = file_name(&path.with_extension("")).to_lowercase();
    name.retain(|c| c.is_ascii_alphanumeric());
    if name.is_empty() && is_domjudge {
        let message = "DOMjudge takes the problem's ID from this name";
        let help = "use Latin letters or digits in it".to_owned();
        return Err(Error::in_file(path, message).help(help).into());
    }
    context.problem.require_tests()?;
    let (problem, warnings) = simplify::simplify(context.problem, options)?;
    let problem = &problem;
    compatibility::check(problem, version)?;
    let mut package = PackageWriter::new(SetterContext { problem, ..context });
    package.warnings = warnings;
    let output_validator = output_validator::write(&mut package, version)?;
    let validators = if !is_domjudge || domjudge::can_keep_validators(&mut package) {
        programs::write_validators(&mut package)?
    } else {
        Default::default()
    };
    let tests = data::write(&mut package, version, output_validator, &validators)?;
    programs::write_included(&mut package)?;
    let mut languages = Vec::new();
    if is_domjudge {
        domjudge::write_statement(&mut package, options.language)?;
        domjudge::warn_of_differences(&mut package)?;
    } else {
        languages = statements::write(&mut package, version)?;
    }
    let submissions = submissions::write(&mut package, version)?;
    metadata::write(&mut package, version, output_validator, &languages)?;
    warn_of_dropped_parts(&mut package);
    package.copy_if_present("attachments")?;
    if !problem.programs.generators.is_empty() {
        package.warn("the generators are left out; the tests that they wrote are in");
    }

    (context.progress)("writing");
    let top_folder = if name.is_empty() { "problem" } else { &name };
    output.write(|file| package.write_zip(file, (!is_domjudge).then_some(top_folder)))?;
    Ok(ConversionReport {
        tests,
        submissions,
        warnings: package.warnings,
    })
}
