//! Finds the tests that BAPCtools' `generators.yaml` describes and a working copy lacks.
//!
//! Versions of BAPCtools number tests differently, so files are matched by key, whatever their number.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::data::JUDGED_FOLDERS;
use super::package::{IcpcPackage, Version, read_yaml};
use super::settings::CONFIG_FILES;
use super::yaml::Node;
use crate::files::file_name;
use crate::text::pluralize;
use crate::{Error, Result, WarningKind};

pub const FILE: &str = "generators/generators.yaml";
const MAX_LISTED_KEYS: usize = 3;
/// BAPCtools' own limit on `count`.
const MAX_COUNT: usize = 100;
/// `include` can double the rules at every step.
const MAX_RULES: usize = 100_000;

/// One key of a folder's `data`, for one or several tests.
#[derive(Clone, Copy)]
struct GeneratorRule<'a> {
    key: &'a str,
    is_numbered: bool,
    count: Option<usize>,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl GeneratorRule<'_> {
    /// Whether the name is `NUMBER-KEY-COUNT`, with those parts that this rule has.
    fn matches(&self, name: &str) -> bool {
        let is_key = |name: &str| {
            if !self.is_numbered {
                return name == self.key;
            }
            let (number, key) = name.split_once('-').unwrap_or((name, ""));
            is_number(number) && key == self.key
        };
        let without_count = name.rsplit_once('-').filter(|(_, count)| is_number(count));
        is_key(name)
            || (self.count.is_some()
                && without_count.is_some_and(|(name, _)| {
                    is_key(name) || name.strip_suffix('-').is_some_and(is_key)
                }))
    }
}

/// `count` is a number, a list of numbers, or a range such as `3..=5`.
fn count(node: &Node) -> usize {
    let Ok(text) = node.text() else {
        return node.items().len();
    };
    let length = |(first, last): (&str, &str)| {
        let distance = last.parse::<i64>().ok()?.abs_diff(first.parse().ok()?);
        usize::try_from(distance).ok()?.checked_add(1)
    };
    let count = text.split_once("..=").map_or(text.parse().ok(), length);
    count.unwrap_or(1).min(MAX_COUNT)
}

/// An entry without a value is a test that is kept in `data` by hand.
fn is_test(node: &Node) -> bool {
    let has = |key| node.get(key).is_some();
    !node.is_map() || ["generate", "copy", "in", "input"].into_iter().any(has)
}

/// The state of comparing `generators.yaml` with the folder `data`.
#[derive(Default)]
struct DataComparison<'a> {
    data: PathBuf,
    /// The names of the complete tests in each folder below `data`.
    tests: HashMap<PathBuf, BTreeSet<String>>,
    /// The folders below `data` that have tests and that no key has claimed yet.
    folders: BTreeSet<PathBuf>,
    /// The rules that each key stands for in an `include`.
    by_key: HashMap<&'a str, Vec<GeneratorRule<'a>>>,
    rules: usize,
    /// Each key that lacks tests, and how many.
    missing: Vec<(PathBuf, usize)>,
    missing_configs: Vec<PathBuf>,
}

impl<'a> DataComparison<'a> {
    /// Checks one folder, and returns the rules in it and below it.
    fn visit(&mut self, folder: &Path, node: &'a Node) -> Result<Vec<GeneratorRule<'a>>> {
        let is_there = |name| self.data.join(folder).join(name).exists();
        let has_settings = |name: &&str| {
            let settings = node.get(name).and_then(|config| config.entries().ok());
            settings.is_some_and(|settings| !settings.is_empty())
        };
        if !CONFIG_FILES.into_iter().any(is_there) {
            let described = CONFIG_FILES.into_iter().find(has_settings);
            self.missing_configs
                .extend(described.map(|name| folder.join(name)));
        }
        let mut own = Vec::new();
        let mut below = Vec::new();
        let data = node.get("data");
        let is_numbered = data.is_some_and(|data| !data.is_map());
        for item in data.map_or(&[][..], Node::items) {
            for (key, child) in item.entries()? {
                if folder == "" && !JUDGED_FOLDERS.contains(&key.as_str()) {
                    continue;
                }
                let rule = GeneratorRule {
                    key: key.strip_suffix(".in").unwrap_or(key),
                    is_numbered,
                    count: child.get("count").map(count),
                };
                let rules = if folder != "" && is_test(child) {
                    own.push(rule);
                    vec![rule]
                } else {
                    let inner = self.claim_folder(folder, rule);
                    let rules = self.visit(&inner, child)?;
                    below.extend(&rules);
                    rules
                };
                self.by_key.insert(key, rules);
            }
        }
        let mut included = BTreeSet::new();
        for key in node.get("include").map_or(&[][..], Node::items) {
            let key = key.text()?;
            let rules = self.by_key.get(key).map_or(&[][..], Vec::as_slice);
            self.rules += rules.len();
            if self.rules > MAX_RULES {
                return Err(node.error(format!("includes over {MAX_RULES} tests")));
            }
            // A test that is included twice is there once. A key's address identifies its rule.
            let is_new = |rule: &&GeneratorRule| included.insert(rule.key.as_ptr());
            own.extend(rules.iter().filter(is_new));
        }
        self.claim_tests(folder, &mut own);
        own.append(&mut below);
        Ok(own)
    }

    /// The folder that a key describes, or its likely name if it is not there.
    fn claim_folder(&mut self, parent: &Path, rule: GeneratorRule) -> PathBuf {
        let is_it =
            |path: &&PathBuf| path.parent() == Some(parent) && rule.matches(&file_name(path));
        let found = self.folders.iter().find(is_it).cloned();
        let folder = found.unwrap_or_else(|| parent.join(rule.key));
        self.folders.remove(&folder);
        folder
    }

    fn claim_tests(&mut self, folder: &Path, rules: &mut [GeneratorRule]) {
        let mut names = self.tests.remove(folder).unwrap_or_default();
        // The key `big-1` must claim its file before the key `big` with a count does.
        rules.sort_by_key(|rule| rule.count.is_some());
        for rule in rules {
            let wanted = rule.count.unwrap_or(1);
            let found = names.iter().filter(|name| rule.matches(name));
            let found: Vec<_> = found.take(wanted).cloned().collect();
            if found.len() < wanted {
                self.missing
                    .push((folder.join(rule.key), wanted - found.len()));
            }
            for name in &found {
                names.remove(name);
            }
        }
    }

    fn summary(&self) -> Option<String> {
        let total = self.missing.iter().map(|(_, count)| count).sum();
        let paths = self.missing.iter().map(|(key, _)| key);
        let mut keys: Vec<_> = paths.map(|key| key.display().to_string()).collect();
        keys.dedup();
        if keys.len() > MAX_LISTED_KEYS {
            keys.splice(MAX_LISTED_KEYS.., ["...".into()]);
        }
        let tests =
            (total > 0).then(|| format!("{} ({})", pluralize(total, "test"), keys.join(", ")));
        let config = self.missing_configs.first();
        let config = config.map(|path| format!("the settings {}", path.display()));
        let parts: Vec<_> = tests.into_iter().chain(config).collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }
}

impl IcpcPackage<'_> {
    /// Warns, ahead of all other warnings, if the tests are not all there.
    pub(super) fn check_generated_tests(&mut self) {
        let path = self.root.path.join(FILE);
        let mut warning = match self.missing_from_data() {
            Ok(None) => return,
            Ok(Some(missing)) => Error::in_file(
                path,
                format!("describes {missing} that data/ lacks, so a verdict may be wrong"),
            ),
            Err(error) => error.prefixed("tests may be missing, as this cannot be read"),
        };
        let mut help =
            "make them with BAPCtools: run `bt generate` in the problem's folder".to_owned();
        if self.version != Version::Current {
            help += ", after `bt upgrade` if it asks for that";
        }
        warning.impact = WarningKind::MissingTests;
        self.problem.warnings.insert(0, warning.help(help));
    }

    fn missing_from_data(&self) -> Result<Option<String>> {
        let described = read_yaml(self.root, FILE)?;
        if described.get("data").is_none() {
            return Ok(None);
        }
        let mut comparison = DataComparison {
            data: self.root.path.join("data"),
            ..DataComparison::default()
        };
        for test in &self.problem.tests {
            let name = Path::new(test.name.as_str());
            let mut folders = name.ancestors().skip(1);
            comparison.folders.extend(folders.clone().map(Into::into));
            if test.answer.is_some() || !self.problem.needs_answers() {
                let folder = folders.next().unwrap_or(name);
                let names = comparison.tests.entry(folder.to_owned()).or_default();
                names.insert(file_name(name));
            }
        }
        comparison.visit("".as_ref(), &described)?;
        Ok(comparison.summary())
    }
}
