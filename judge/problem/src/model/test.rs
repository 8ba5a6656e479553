//! Tests: their names, data and settings.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use checker::Builtin;
use serde::{Deserialize, Serialize};

use crate::text::NormalizedReader;
use crate::{Error, GroupId, LimitOverrides, LimitTable, Limits, Result, Size, Time, files};

/// Whether a test is shown with the statement or is kept from contestants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TestKind {
    Sample,
    #[default]
    Secret,
}

impl TestKind {
    /// The kind of the test with this name. Everything outside `sample/` is secret.
    pub fn of(name: &str) -> Self {
        Self::sample_if(name.starts_with("sample/"))
    }

    pub fn sample_if(is_sample: bool) -> Self {
        if is_sample {
            Self::Sample
        } else {
            Self::Secret
        }
    }

    /// The folder in which new tests of this kind are stored.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Secret => "secret",
        }
    }
}

/// A test's path below the problem's tests, without an extension: `sample/01`.
///
/// Deserialising accepts any string, as packages do. Parse the name of a test that is to be stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TestName(String);

impl TestName {
    /// Wraps the name of a test in a package, whatever its characters.
    pub fn unchecked(name: String) -> Self {
        Self(name)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this test is `scope`, or is below the folder `scope`.
    pub fn is_within(&self, scope: &str) -> bool {
        Path::new(&self.0).starts_with(scope)
    }

    pub fn kind(&self) -> TestKind {
        TestKind::of(&self.0)
    }

    pub fn is_sample(&self) -> bool {
        self.kind() == TestKind::Sample
    }
}

/// Accepts only names under which a new test is safe to store and is found again.
impl FromStr for TestName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
        let fits = |part: &str| {
            (1..=200).contains(&part.len())
                && !files::is_junk_file(part.as_ref())
                && part.chars().all(is_allowed)
        };
        if !name.split('/').all(fits) || name.split('/').count() > 16 {
            return Err(format!(
                "`{name}` is not a test name; use letters, digits and - _ . + with / between folders"
            ));
        }
        Ok(Self(name.to_owned()))
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: TestName,
    pub input: TestData,
    /// The answer, which some checkers do without.
    pub answer: Option<TestData>,
    /// The innermost group that holds the test.
    pub group: GroupId,
    pub settings: Arc<TestSettings>,
}

impl Test {
    pub(crate) fn with_answer(mut self, answer: TestData) -> Self {
        self.answer = Some(answer);
        self
    }
}

/// The settings that can differ from test to test. Many tests usually share one value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestSettings {
    /// The points for a test that is accepted in full.
    pub points: f64,
    /// The points for a test that is not accepted.
    pub reject_points: f64,
    /// The test's own time and memory; see [`LimitTable::for_test`].
    pub limits: LimitOverrides,
    /// Replaces the problem's built-in checker.
    pub builtin: Option<Builtin>,
    /// Further arguments for the checker or the interactor.
    pub checker_args: Vec<String>,
    /// Further arguments for the interactor, if they differ from the checker's.
    pub interactor_args: Option<Vec<String>>,
    pub validator_args: Vec<String>,
    /// Arguments that replace `validator_args` for the validators of these file names.
    pub validator_args_by_name: BTreeMap<String, Vec<String>>,
    pub args: Vec<String>,
    /// Files in the submission's working folder: their names there, and their contents.
    pub files: Vec<(PathBuf, TestData)>,
    /// What a statement shows instead of its input and its answer.
    pub statement_data: Option<(TestData, Option<TestData>)>,
}

/// An input or an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestData {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

impl TestData {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Bytes(_) => None,
        }
    }

    pub fn error(&self, error: &std::io::Error) -> Error {
        self.path()
            .map_or_else(|| Error::new(error), |path| Error::io(path, error))
    }

    /// Opens the data without normalising it.
    pub fn open_raw(&self) -> Result<Box<dyn Read + '_>> {
        self.open(false, false)
    }

    pub(crate) fn open(&self, normalize: bool, end_last_line: bool) -> Result<Box<dyn Read + '_>> {
        let raw: Box<dyn Read> = match self {
            Self::File(path) => Box::new(File::open(path).map_err(|error| self.error(&error))?),
            Self::Bytes(bytes) => Box::new(&bytes[..]),
        };
        if !normalize {
            return Ok(raw);
        }
        let reader = NormalizedReader::new(raw, end_last_line);
        Ok(Box::new(reader.map_err(|error| self.error(&error))?))
    }
}

impl From<Vec<u8>> for TestData {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl LimitTable {
    /// The limits on a test, for a program that otherwise has the `usual` ones. A test's own limits
    /// keep their ratio to the base, so that a language with twice the time has it on every test.
    pub fn for_test(&self, usual: Limits, test: &Test) -> Limits {
        let own = test.settings.limits;
        let time_factor = usual.time.0.div_duration_f64(self.base.time.0);
        let memory_factor = usual.memory.0 as f64 / self.base.memory.0 as f64;
        usual.with(LimitOverrides {
            time: own.time.map(|time| Time(time.0.mul_f64(time_factor))),
            memory: own
                .memory
                .map(|size| Size((size.0 as f64 * memory_factor) as u64)),
            output: None,
        })
    }
}
