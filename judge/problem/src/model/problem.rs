//! [`Problem`] and its groups of settings.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use checker::Builtin;

use crate::archive::UnpackedArchive;
use crate::config::CONFIG_FILE;
use crate::files::RootDir;
use crate::natural_language::closest;
use crate::{
    BuildConfig, Checker, CheckerKind, Error, Expectation, GeneratorSpec, Group, GroupId,
    JudgingConfig, LimitTable, LinkPolicy, Mode, PendingTests, ProgramRef, Result, ScoringConfig,
    Statement, Submission, TOOL_LIMITS, Test, TestData, TestName, Time, ValidationConfig,
    WarningKind,
};

/// A problem, whatever format it came from.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The name of the problem's folder or package file.
    pub id: String,
    pub root: PathBuf,
    pub package: PackageInfo,
    pub metadata: Metadata,
    pub judging: JudgingConfig,
    pub scoring: ScoringConfig,
    pub build: BuildConfig,
    pub validation: ValidationConfig,
    pub programs: AuthorPrograms,
    /// The tests, in the order in which they are judged.
    pub tests: Vec<Test>,
    /// The inputs and answers that have to be made before it is judged.
    pub pending: PendingTests,
    /// Faults in the package that do not stop it from being judged.
    pub warnings: Vec<Error>,
}

/// Where a problem was read from.
#[derive(Clone, Debug)]
pub struct PackageInfo {
    /// The format that the problem was read from. Judging never depends on it.
    pub format: Format,
    pub links: LinkPolicy,
    /// The temporary folders that hold the problem's files, kept alive with it.
    pub archives: Vec<Arc<UnpackedArchive>>,
    /// The folder of a native problem's tests, with a slash, or nothing for the problem's own.
    pub tests_folder: &'static str,
    /// How new tests are stored, if the tests lie among a contestant's sources.
    pub loose: Option<LooseTestLayout>,
}

#[derive(Clone, Debug)]
pub struct LooseTestLayout {
    /// The start of a new test's name: its folder with a slash, or nothing.
    pub prefix: String,
    pub answer_extension: &'static str,
}

/// What a reader is told about a problem.
#[derive(Clone, Debug)]
pub struct Metadata {
    /// The title, which defaults to the ID.
    pub title: String,
    /// The title by language, as far as the package tells it.
    pub titles: BTreeMap<String, String>,
    pub source: Option<String>,
    /// The statement in each language, the preferred one first.
    pub statements: Vec<Statement>,
}

impl Metadata {
    /// The title for a reader of this language.
    pub fn title_in(&self, language: Option<&str>) -> &str {
        let titles = self.titles.iter().map(|(tag, title)| (tag.as_str(), title));
        (language.and_then(|language| closest(language, titles))).unwrap_or(&self.title)
    }

    pub(crate) fn add_title(&mut self, language: &str, title: &str) {
        if !title.trim().is_empty() {
            self.titles.insert(language.into(), title.trim().into());
        }
    }
}

/// The generators and the submissions that come with a problem.
#[derive(Clone, Debug, Default)]
pub struct AuthorPrograms {
    /// The families of generated tests.
    pub generators: Vec<GeneratorSpec>,
    /// Generator calls that only `stress` uses, in a problem without `generators`.
    pub stress_generators: Vec<GeneratorSpec>,
    pub submissions_dir: Option<PathBuf>,
    pub submissions: Vec<Submission>,
    /// The solution that was chosen to write answers.
    pub reference: Option<ProgramRef>,
}

/// The tag of a package format. The list of their readers is in `formats/mod.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `problem.toml` with `tests/`.
    Native,
    /// The ICPC (Kattis) format, in any version.
    Icpc,
    /// A Codeforces Polygon package.
    Polygon,
    /// Free Problem Set XML.
    Fps,
    /// A folder of inputs and answers, possibly with the settings of Hydro, Luogu or HUSTOJ.
    Plain,
}

impl Problem {
    /// A problem with no tests, and every setting at its default.
    pub fn empty(id: &str, root: &Path) -> Self {
        Self {
            id: id.to_owned(),
            root: root.to_owned(),
            package: PackageInfo {
                format: Format::Native,
                links: LinkPolicy::Inside,
                archives: Vec::new(),
                tests_folder: "tests/",
                loose: None,
            },
            metadata: Metadata {
                title: id.to_owned(),
                titles: BTreeMap::new(),
                source: None,
                statements: Vec::new(),
            },
            judging: JudgingConfig {
                limits: LimitTable::default(),
                tool_limits: TOOL_LIMITS,
                time_limit_policy: None,
                normalize: true,
                mode: Mode::Batch,
                passes: 1,
                input_file: None,
                output_file: None,
                checker: Checker::Builtin(Builtin::Tokens(checker::Options::default())),
                protocol_variant: None,
            },
            scoring: ScoringConfig {
                groups: vec![Group::default()],
                ..ScoringConfig::default()
            },
            build: BuildConfig::default(),
            validation: ValidationConfig::default(),
            programs: AuthorPrograms::default(),
            tests: Vec::new(),
            pending: PendingTests::default(),
            warnings: Vec::new(),
        }
    }

    /// An empty problem that is named after its folder.
    pub(crate) fn in_folder(root: &RootDir, format: Format) -> Self {
        let mut problem = Self::empty(&root.name(), &root.path);
        problem.package.format = format;
        problem.package.links = root.links;
        problem
    }

    pub fn folder(&self) -> Result<RootDir> {
        RootDir::with_links(&self.root, self.package.links)
    }

    /// The folder to which the names of a native problem's tests are relative.
    pub fn tests_dir(&self) -> PathBuf {
        match self.package.loose {
            Some(_) => self.root.clone(),
            None => self.root.join(self.package.tests_folder),
        }
    }

    /// The checker, the interactor, the validators and the generators, where they are programs.
    pub fn tools(&self) -> impl Iterator<Item = &ProgramRef> {
        let validators = self.validation.validators.iter().map(|v| &v.program);
        let generators = self.programs.generators.iter().map(|g| &g.program);
        self.judging.programs().chain(validators).chain(generators)
    }

    pub(crate) fn tools_mut(&mut self) -> Vec<&mut ProgramRef> {
        let mut tools = Vec::new();
        if let Checker::Program(program, _) = &mut self.judging.checker {
            tools.push(program);
        }
        if let Mode::Interactive(program, _) = &mut self.judging.mode {
            tools.push(program);
        }
        tools.extend(
            self.validation
                .validators
                .iter_mut()
                .map(|v| &mut v.program),
        );
        tools.extend(self.programs.generators.iter_mut().map(|g| &mut g.program));
        tools
    }

    /// A copy that has only these tests, and gives no points.
    pub fn unscored_with(&self, tests: Vec<Test>) -> Self {
        let mut problem = self.clone();
        problem.tests = tests;
        problem.scoring.scored = false;
        problem
    }

    /// A group, then the group that it is in, and so on outwards.
    pub fn group_ancestors(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        std::iter::successors(Some(group), |id| self.scoring.groups.get(id.0)?.parent)
    }

    /// Whether a test is one run that prints one output, which can be stored and checked alone.
    pub fn has_standalone_outputs(&self) -> bool {
        self.judging.passes == 1 && !matches!(self.judging.mode, Mode::Interactive(..))
    }

    /// A test as it would be if it were stored under this name, without an answer yet.
    pub fn new_test(&self, name: TestName, input: TestData) -> Test {
        let mut folders = self.scoring.folders.iter();
        let folder = folders.rfind(|(prefix, ..)| name.as_str().starts_with(prefix));
        let (_, group, settings) = folder.cloned().unwrap_or_default();
        Test {
            name,
            input,
            answer: None,
            group,
            settings,
        }
    }

    /// A test for an input that is not one of the problem's own.
    pub fn custom_test(&self, input: TestData) -> Test {
        self.new_test(TestName::unchecked("secret/input".into()), input)
    }

    /// Opens an input as programs get it: if normalised, with its last line terminated.
    pub fn open_input<'a>(&self, input: &'a TestData) -> Result<Box<dyn Read + 'a>> {
        input.open(self.judging.normalize, true)
    }

    /// Opens an answer as checkers get it.
    pub fn open_answer<'a>(&self, answer: &'a TestData) -> Result<Box<dyn Read + 'a>> {
        answer.open(self.judging.normalize, false)
    }

    pub fn checker_kind(&self) -> CheckerKind {
        match &self.judging.checker {
            _ if matches!(self.judging.mode, Mode::Interactive(..)) => CheckerKind::Interactor,
            Checker::Interactor => CheckerKind::Interactor,
            Checker::Builtin(builtin) => builtin.name().parse().expect("every built-in has a kind"),
            Checker::Program(..) => CheckerKind::Program,
        }
    }

    /// Whether every test must have an answer file.
    pub fn needs_answers(&self) -> bool {
        match &self.judging.checker {
            Checker::Builtin(builtin) => builtin.needs_answer(),
            Checker::Program(..) => self.has_standalone_outputs(),
            Checker::Interactor => false,
        }
    }

    /// The warning that its package describes tests which it does not hold.
    pub fn missing_tests(&self) -> Option<&Error> {
        let mut warnings = self.warnings.iter();
        warnings.find(|warning| warning.impact == WarningKind::MissingTests)
    }

    /// Fails unless there are tests, each with the answer that the checker needs.
    pub fn require_tests(&self) -> Result<()> {
        self.require_inputs()?;
        let lacking = self.tests.iter().find(|test| !self.can_check(test));
        let Some(input) = lacking.and_then(|test| test.input.path()) else {
            return Ok(());
        };
        let message = "this test has no answer, which the checker needs";
        Err(Error::in_file(input, message)
            .help(format!("add {}", input.with_extension("ans").display()))
            .help(
                self.missing_tests()
                    .and_then(|warning| warning.help.clone()),
            ))
    }

    /// Whether a test has its answer, or needs none.
    pub fn can_check(&self, test: &Test) -> bool {
        test.answer.is_some() || !self.needs_answers()
    }

    /// Fails unless there are tests, with or without answers.
    pub fn require_inputs(&self) -> Result<()> {
        if let Some(blocker) = &self.pending.blocker {
            return Err(blocker.clone());
        }
        let missing = self.missing_tests();
        if self.tests.is_empty() {
            if let Some(missing) = missing {
                return Err(missing.clone());
            }
            let help = if self.package.loose.is_some() {
                "save an input as 1.in and its answer as 1.out, paste them into `judge add-test`, or use --input"
            } else if self.programs.generators.is_empty() {
                "add tests/NAME.in with tests/NAME.ans, or use `judge add-test`"
            } else {
                "write them with `judge generate`"
            };
            return Err(
                Error::in_file(&self.root, "the problem has no tests").help(help.to_owned())
            );
        }
        Ok(())
    }

    /// The submissions that must be accepted.
    pub fn accepted(&self) -> impl Iterator<Item = &Submission> {
        let submissions = self.programs.submissions.iter();
        submissions.filter(|submission| submission.expectation == Expectation::Accepted)
    }

    /// The chosen reference solution, or else the first accepted submission.
    pub fn any_solution(&self) -> Result<&ProgramRef> {
        let first = || self.accepted().next().map(|submission| &submission.program);
        if let Some(solution) = self.programs.reference.as_ref().or_else(first) {
            return Ok(solution);
        }
        if !matches!(self.package.format, Format::Native | Format::Icpc) {
            let message = format!("the package {} has no accepted solution", self.id);
            return Err(Error::new(message));
        }
        let folder = self.programs.submissions_dir.clone();
        let folder = folder.unwrap_or(self.root.join("submissions"));
        let help = format!("put one in {}", folder.join("accepted").display());
        Err(Error::in_file(&self.root, "the problem has no reference solution").help(help))
    }

    /// The solution that writes answers. Of several accepted ones, one has to be chosen.
    pub fn reference_solution(&self) -> Result<&ProgramRef> {
        if self.programs.reference.is_none()
            && let Some(second) = self.accepted().nth(1)
        {
            let message = "several solutions are accepted, and none is the reference";
            let help = format!("choose one: reference = \"{}\"", second.name);
            return Err(Error::in_file(self.root.join(CONFIG_FILE), message).help(help));
        }
        self.any_solution()
    }

    /// Whether the time limit has yet to be inferred.
    pub fn needs_time_limit(&self) -> bool {
        let policy = self.judging.time_limit_policy.as_ref();
        policy.is_some_and(|policy| policy.pending)
    }

    /// Gives every language this time limit. A test's own limit keeps its ratio to the problem's.
    pub fn set_time_limit(&mut self, time: Time) {
        let limits = &mut self.judging.limits;
        let factor = time.0.div_duration_f64(limits.base.time.0);
        limits.base.time = time;
        for overrides in limits.by_language.values_mut() {
            overrides.time = None;
        }
        for test in &mut self.tests {
            if let Some(Time(own)) = test.settings.limits.time {
                Arc::make_mut(&mut test.settings).limits.time = Some(Time(own.mul_f64(factor)));
            }
        }
        if let Some(policy) = &mut self.judging.time_limit_policy {
            policy.pending = false;
        }
    }

    /// A program as the package declares it, if it is one of the package's own submissions: with
    /// its language, its entry point and the values of constants.
    pub fn as_declared(&self, program: &ProgramRef) -> ProgramRef {
        let find_own = || {
            let folder = self.programs.submissions_dir.as_ref()?;
            let path = program.path.canonicalize().ok()?;
            let name = path.strip_prefix(folder.canonicalize().ok()?).ok()?;
            let mut submissions = self.programs.submissions.iter();
            submissions.find(|own| name == Path::new(&own.name))
        };
        match find_own() {
            Some(own) if program.language.is_none() && self.package.format == Format::Icpc => {
                own.program.clone()
            }
            Some(own) => ProgramRef {
                links: own.program.links,
                ..program.clone()
            },
            None => program.clone(),
        }
    }

    /// Rewrites a message to name the problem's files as the user knows them: `data.zip/1.in`.
    pub fn with_archive_paths(&self, text: &str) -> String {
        let unpacked = self.package.archives.iter();
        unpacked.fold(text.into(), |text, files| files.with_archive_paths(&text))
    }

    /// The same for an error.
    pub fn with_archive_path(&self, error: Error) -> Error {
        let unpacked = self.package.archives.iter();
        unpacked.fold(error, |error, files| files.with_archive_path(error))
    }

    pub(crate) fn warn(&mut self, warning: Error) {
        self.warnings.push(warning);
    }

    /// The folders that no program may see.
    pub fn hidden_paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.root.clone()];
        paths.extend(self.programs.submissions_dir.clone());
        let archives = self.package.archives.iter();
        paths.extend(archives.map(|unpacked| unpacked.archive().to_owned()));
        // Links may lead to tests anywhere in the working copy.
        if self.package.links != LinkPolicy::Inside
            && let Ok(root) = self.root.canonicalize()
        {
            paths.extend(crate::links::working_copy(&root));
        }
        paths
    }
}
