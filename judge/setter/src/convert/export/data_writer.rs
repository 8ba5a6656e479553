//! Writes one folder of tests at a time, with the settings that say how they are checked.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use problem::{Problem, Test};

use super::output_validator::{OutputValidator, TestScore};
use super::version::IcpcVersion;
use super::yaml::YamlWriter;
use crate::convert::names::{order_prefix, portable_name};
use crate::convert::package::{FileContents, PackageWriter};
use crate::tools::validator_args;

pub struct DataWriter<'a, 'b> {
    pub problem: &'a Problem,
    pub version: IcpcVersion,
    pub output_validator: OutputValidator,
    pub validators: &'a BTreeMap<String, String>,
    pub package: &'a mut PackageWriter<'b>,
    pub written: usize,
}

/// Returns portable file names that sort in the given order, with number prefixes if needed.
pub fn ordered_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<_> = names.map(portable_name).collect();
    // Tools disagree on whether the extension takes part in sorting.
    let is_before = |a: &String, b: &String| {
        a < b && format!("{a}.in") < format!("{b}.in") && !a.eq_ignore_ascii_case(b)
    };
    let is_reserved = |name: &String| name == "test_group" || name == "testdata";
    if names.is_sorted_by(is_before) && !names.iter().any(is_reserved) {
        return names;
    }
    let numbered = |(index, name)| format!("{}-{name}", order_prefix(index, names.len()));
    names.iter().enumerate().map(numbered).collect()
}

/// Returns the deepest folder that holds all of the tests, of which there must be at least one.
fn common_folder<'a>(tests: &[&'a Test]) -> &'a str {
    let parent = |name: &'a str| name.rsplit_once('/').map_or("", |(folder, _)| folder);
    let is_below = |test: &Test, folder: &str| {
        let own = Path::new(test.name.as_str()).parent();
        own.is_some_and(|own| own.starts_with(folder))
    };
    let mut folder = parent(tests[0].name.as_str());
    while !tests.iter().all(|test| is_below(test, folder)) {
        folder = parent(folder);
    }
    folder
}

impl DataWriter<'_, '_> {
    pub fn write_rules(&mut self, folder: &str, yaml: &YamlWriter) -> Result<()> {
        let file = self.version.pick("test_group.yaml", "testdata.yaml");
        let path = format!("data/{folder}/{file}").replace("//", "/");
        Ok(yaml.save(&path, self.package)?)
    }

    /// Writes tests into a folder below `data`, with the folder's `rules` and the tests' own
    /// settings.
    pub fn write_folder(
        &mut self,
        folder: &str,
        tests: &[usize],
        mut rules: YamlWriter,
        score: TestScore,
    ) -> Result<()> {
        if tests.is_empty() {
            return Ok(());
        }
        let problem = self.problem;
        let tests: Vec<&Test> = tests.iter().map(|&test| &problem.tests[test]).collect();
        let shared = common_folder(&tests);
        let own = tests
            .iter()
            .map(|test| test.name.as_str()[shared.len()..].trim_start_matches('/'));
        // Outputs are submitted under their tests' names, so the names matter more than the order.
        let names = if self.problem.judging.mode == problem::Mode::OutputOnly {
            own.map(Into::into).collect()
        } else {
            ordered_names(own)
        };
        let settings = tests
            .iter()
            .map(|test| self.settings(test, score))
            .collect::<Result<Vec<_>>>()?;
        let equal_settings = settings.iter().all(|yaml| *yaml == settings[0]);
        if equal_settings {
            rules.append(&settings[0]);
        }
        let mut parts = 0;
        for (index, (test, name)) in tests.iter().zip(names).enumerate() {
            let mut path = format!("data/{folder}/{name}");
            match self.version {
                _ if equal_settings => {}
                IcpcVersion::Current => {
                    settings[index].save(&format!("{path}.yaml"), self.package)?
                }
                // Legacy settings apply to whole folders, so each run of equal settings gets a
                // folder.
                _ if folder == "sample" => {
                    let feature = "arguments that differ between samples";
                    return Err(self.version.lacks(self.problem, feature).into());
                }
                _ => {
                    parts += usize::from(index == 0 || settings[index] != settings[index - 1]);
                    let inner = format!("{folder}/{}", order_prefix(parts - 1, tests.len()));
                    let mut own = rules.clone();
                    if own.contains("avg") {
                        let feature = "average of tests with unequal arguments";
                        return Err(self.version.lacks(self.problem, feature).into());
                    }
                    own.append(&settings[index]);
                    self.write_rules(&inner, &own)?;
                    path = format!("data/{inner}/{name}");
                }
            }
            let input = FileContents::Input(test.input.clone());
            self.package.add(format!("{path}.in"), input)?;
            let answer = test.answer.clone().map(FileContents::Answer);
            let answer = answer.unwrap_or(FileContents::text(""));
            self.package.add(format!("{path}.ans"), answer)?;
            for (file, data) in &test.settings.files {
                let path = format!("{path}.files/{}", file.display());
                self.package.add(path, FileContents::Raw(data.clone()))?;
            }
        }
        self.written += tests.len();
        self.write_rules(folder, &rules)
    }

    pub fn write_output_examples(&mut self) -> Result<()> {
        for example in &self.problem.validation.output_examples {
            if self.version != IcpcVersion::Current {
                self.package.warn(format!(
                    "the example outputs are left out: {} has no place for them",
                    self.version.name()
                ));
                break;
            }
            let name = self.package.copy_output_example("data", example)?;
            let settings = self.settings(&example.test, TestScore::Fixed(0.0))?;
            settings.save(&format!("data/{name}.yaml"), self.package)?;
        }
        Ok(())
    }

    fn settings(&self, test: &Test, score: TestScore) -> Result<YamlWriter> {
        // DOMjudge reads no settings here, so the validator's arguments are the problem's.
        if self.version == IcpcVersion::Domjudge {
            return Ok(YamlWriter::default());
        }
        let settings = &test.settings;
        let output = self.output_validator.arguments(self.problem, test, score);

        let by_name: BTreeMap<_, _> = self
            .validators
            .iter()
            .map(|(file, name)| (name, validator_args(settings, file)))
            .collect();
        let input = by_name.values().next().map_or(&[][..], |words| words);
        let same_for_all = by_name.values().all(|words| *words == input);
        let mut yaml = YamlWriter::default();
        if self.version == IcpcVersion::Current {
            yaml.set_list("args", &settings.args);
            yaml.set_list("output_validator_args", &output);
            if same_for_all {
                yaml.set_list("input_validator_args", input);
            } else {
                yaml.set("input_validator_args", by_name);
            }
            return Ok(yaml);
        }
        if !settings.args.is_empty() || !settings.files.is_empty() {
            return Err(self
                .version
                .lacks(self.problem, "arguments or files for a submission")
                .into());
        }
        let needs_quotes = |word: &String| word.is_empty() || word.contains(char::is_whitespace);
        if !same_for_all || input.iter().chain(&output).any(needs_quotes) {
            let feature = "arguments with spaces, or for one validator only";
            return Err(self.version.lacks(self.problem, feature).into());
        }
        for (key, words) in [
            ("input_validator_flags", input),
            ("output_validator_flags", &output),
        ] {
            if !words.is_empty() {
                yaml.set(key, words.join(" "));
            }
        }
        Ok(yaml)
    }
}
