//! A problem, whatever format it came from.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use checker::{Builtin, Protocol};
use serde::Serialize;

use crate::text::Clean;
use crate::{Error, Expectation, LanguageId, LimitTable, Recipe, Result, Submission, files};

/// A problem: its tests, limits and programs.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The name of its folder.
    pub id: String,
    /// Its folder.
    pub root: PathBuf,
    /// Its title, or else its ID.
    pub title: String,
    /// Where it comes from.
    pub source: Option<String>,
    /// Its statement.
    pub statement: Option<Statement>,
    /// What submissions may use.
    pub limits: LimitTable,
    /// Whether test files are text, to be read [`Clean`].
    pub normalize: bool,
    /// How a test is run.
    pub mode: Mode,
    /// What judges an output.
    pub checker: Checker,
    /// The groups of tests. The first holds all others.
    pub groups: Vec<Group>,
    /// The tests, in the order in which they are judged.
    pub tests: Vec<Test>,
    /// Inputs that a validator must refuse.
    pub invalid_inputs: Vec<(TestName, PathBuf)>,
    /// Programs that every input must satisfy.
    pub validators: Vec<Validator>,
    /// The families of generated tests.
    pub recipes: Vec<Recipe>,
    /// The folder of the submissions that come with it.
    pub submissions_dir: Option<PathBuf>,
    /// The submissions that come with it.
    pub submissions: Vec<Submission>,
    /// The solution that was chosen to write answers.
    pub reference: Option<ProgramRef>,
    /// Oddities that do not stop it from being judged.
    pub warnings: Vec<Error>,
}

/// A problem's statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Its file.
    pub path: PathBuf,
}

/// The source of a program: a file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramRef {
    /// Where it is.
    pub path: PathBuf,
    /// Its language, if that is not to be told from its files.
    pub language: Option<LanguageId>,
}

impl ProgramRef {
    /// The program at a path, in the language that its files suggest.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            language: None,
        }
    }
}

/// How a test is run.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    /// The program reads the input and writes an output, which is then checked.
    Batch,
}

/// What judges an output.
#[derive(Clone, Debug, PartialEq)]
pub enum Checker {
    /// One of the `checker` library's.
    Builtin(Builtin),
    /// A program of the problem's own.
    Program(ProgramRef, Protocol),
}

/// A program that says whether an input is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Validator {
    /// Its source.
    pub program: ProgramRef,
    /// Whether exit status 0 means valid, as 42 always does.
    pub accepts_zero: bool,
}

impl Validator {
    /// One that exits with 0 or 42 for a valid input.
    pub fn new(program: ProgramRef) -> Self {
        Self {
            program,
            accepts_zero: true,
        }
    }
}

/// The position of a group in [`Problem::groups`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(pub usize);

/// A set of tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// Its folder below the tests.
    pub name: String,
}

/// A test's path below the problem's tests, without an ending: `sample/01`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TestName(String);

impl TestName {
    /// The name of a test that exists, whatever its characters.
    pub(crate) fn found(name: String) -> Self {
        Self(name)
    }

    /// The spelling.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the test is an example, shown with the statement.
    pub fn is_sample(&self) -> bool {
        self.0.starts_with("sample/")
    }
}

/// Accepts only names under which a new test is safe to store and is found again.
impl FromStr for TestName {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Self, String> {
        let fits = |part: &str| {
            (1..=200).contains(&part.len())
                && !files::is_litter(part.as_ref())
                && part
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_.+".contains(c))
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

/// One test.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// Its name.
    pub name: TestName,
    /// Its input.
    pub input: Data,
    /// Its answer, which some checkers do without.
    pub answer: Option<Data>,
    /// The group that it is directly in.
    pub group: GroupId,
}

/// An input or an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    /// Stored in a file.
    File(PathBuf),
    /// Not stored.
    Bytes(std::sync::Arc<[u8]>),
}

impl Data {
    /// The file, if it is stored in one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Bytes(_) => None,
        }
    }

    /// An error about this data.
    pub fn error(&self, error: &std::io::Error) -> Error {
        self.path()
            .map_or_else(|| Error::new(error), |path| Error::io(path, error))
    }

    fn open(&self, normalize: bool, end_last_line: bool) -> Result<Box<dyn Read + '_>> {
        let raw: Box<dyn Read> = match self {
            Self::File(path) => Box::new(File::open(path).map_err(|error| self.error(&error))?),
            Self::Bytes(bytes) => Box::new(&bytes[..]),
        };
        if !normalize {
            return Ok(raw);
        }
        Ok(Box::new(
            Clean::new(raw, end_last_line).map_err(|error| self.error(&error))?,
        ))
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl Problem {
    /// A problem with no tests, and every setting at its default.
    pub fn blank(id: &str, root: &Path) -> Self {
        Self {
            id: id.to_owned(),
            root: root.to_owned(),
            title: id.to_owned(),
            source: None,
            statement: None,
            limits: LimitTable::default(),
            normalize: true,
            mode: Mode::Batch,
            checker: Checker::Builtin(Builtin::Tokens(checker::Options::default())),
            groups: vec![Group::default()],
            tests: Vec::new(),
            invalid_inputs: Vec::new(),
            validators: Vec::new(),
            recipes: Vec::new(),
            submissions_dir: None,
            submissions: Vec::new(),
            reference: None,
            warnings: Vec::new(),
        }
    }

    /// Reads the problem at a path. `languages` are those that limits may be given for.
    pub fn load(path: &Path, languages: &[LanguageId]) -> Result<Self> {
        crate::native::read(&files::Root::new(path)?, languages)
    }

    /// A test as it would be if it were stored under this name, without an answer yet.
    pub fn new_test(&self, name: TestName, input: Data) -> Test {
        Test {
            name,
            input,
            answer: None,
            group: GroupId::default(),
        }
    }

    /// A test for an input that is not one of the problem's own.
    pub fn loose_test(&self, input: Data) -> Test {
        self.new_test(TestName("input".into()), input)
    }

    /// An input as programs get it.
    pub fn open_input<'a>(&self, input: &'a Data) -> Result<Box<dyn Read + 'a>> {
        input.open(self.normalize, true)
    }

    /// An answer as checkers get it.
    pub fn open_answer<'a>(&self, answer: &'a Data) -> Result<Box<dyn Read + 'a>> {
        answer.open(self.normalize, false)
    }

    /// Whether every test must have an answer file.
    pub fn needs_answers(&self) -> bool {
        match &self.checker {
            Checker::Builtin(builtin) => builtin.needs_answer(),
            Checker::Program(..) => true,
        }
    }

    /// Fails unless there are tests, each with the answer that the checker needs.
    pub fn require_tests(&self) -> Result<()> {
        if self.tests.is_empty() {
            let help = match self.recipes.is_empty() {
                true => "add tests/NAME.in with tests/NAME.ans, or use `judge add-test`",
                false => "write them with `judge generate`",
            };
            return Err(
                Error::in_file(&self.root, "the problem has no tests").help(help.to_owned())
            );
        }
        let lacking = self
            .tests
            .iter()
            .find(|test| test.answer.is_none() && self.needs_answers());
        match lacking.and_then(|test| test.input.path()) {
            Some(input) => Err(Error::in_file(
                input,
                "this test has no answer, which the checker needs",
            )
            .help(format!("add {}", input.with_extension("ans").display()))),
            None => Ok(()),
        }
    }

    /// The submissions that must be accepted.
    pub fn accepted(&self) -> impl Iterator<Item = &Submission> {
        self.submissions
            .iter()
            .filter(|submission| submission.expectation == Expectation::Accepted)
    }

    /// The chosen reference solution, or else the first accepted submission.
    pub fn any_solution(&self) -> Result<&ProgramRef> {
        let first = || self.accepted().next().map(|submission| &submission.program);
        self.reference.as_ref().or_else(first).ok_or_else(|| {
            let folder = self
                .submissions_dir
                .clone()
                .unwrap_or(self.root.join("submissions"));
            Error::in_file(&self.root, "the problem has no reference solution")
                .help(format!("put one in {}", folder.join("accepted").display()))
        })
    }

    /// The solution that writes answers. Of several accepted ones, one has to be chosen.
    pub fn answering_solution(&self) -> Result<&ProgramRef> {
        if self.reference.is_none()
            && let Some(second) = self.accepted().nth(1)
        {
            let config = self.root.join(crate::CONFIG_FILE);
            return Err(Error::in_file(
                config,
                "several solutions are accepted, and none is the reference",
            )
            .help(format!("choose one: reference = \"{}\"", second.name)));
        }
        self.any_solution()
    }

    /// The folders that no program may see.
    pub fn secrets(&self) -> Vec<PathBuf> {
        [&self.root]
            .into_iter()
            .chain(&self.submissions_dir)
            .cloned()
            .collect()
    }
}
