//! Writes the package's `data` folder.

use std::collections::BTreeMap;

use anyhow::Result;

use super::data_writer::DataWriter;
use super::output_validator::{OutputValidator, TestScore};
use super::scoring::legacy_rules;
use super::version::IcpcVersion;
use super::yaml::YamlWriter;
use crate::convert::package::PackageWriter;
use crate::convert::subtasks::flatten_groups;

/// Writes all tests and invalid inputs. Returns the number of tests, including copies.
pub fn write(
    package: &mut PackageWriter,
    version: IcpcVersion,
    output_validator: OutputValidator,
    validators: &BTreeMap<String, String>,
) -> Result<usize> {
    let problem = package.context.problem;
    let (samples, secret): (Vec<_>, Vec<_>) =
        (0..problem.tests.len()).partition(|&test| problem.tests[test].name.is_sample());
    if samples.last().is_some_and(|&last| last >= samples.len()) {
        package
            .warn("the samples are now judged first, which can change which failure is reported");
    }
    let mut writer = DataWriter {
        problem,
        version,
        output_validator,
        validators,
        package,
        written: 0,
    };
    let no_points = TestScore::Fixed(0.0);
    let mut unscored = YamlWriter::default();
    if problem.scoring.scored && version == IcpcVersion::Legacy {
        unscored = legacy_rules("break", "first_error", Some(0.0), Some(0.0));
    }
    writer.write_folder("sample", &samples, unscored, no_points)?;
    if problem.scoring.scored {
        let subtasks = flatten_groups(problem)?;
        if version == IcpcVersion::Current {
            writer.write_groups(&subtasks)?;
        } else {
            writer.write_legacy_groups(&subtasks)?;
        }
    } else {
        // The ICPC format requires a secret test, so the samples stand in if there is none.
        let tests = if secret.is_empty() { &samples } else { &secret };
        writer.write_folder("secret", tests, YamlWriter::default(), no_points)?;
    }
    writer.write_output_examples()?;
    let written = writer.written;
    if version == IcpcVersion::Current {
        package.copy_invalid_inputs("data/invalid_input")?;
    } else if !problem.validation.invalid_inputs.is_empty() {
        package.warn(format!(
            "the invalid inputs are left out: {} has no place for them",
            version.name()
        ));
    }
    Ok(written)
}
