//! Builds and runs a problem's validators and generators, and looks up a test's tool settings.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use checker::Builtin;
use engine::{
    Blob, EngineError, Executor, InputSource, Program, RunRequest, Source, TOOL_LIMITS, Termination,
};
use problem::files::RootDir;
use problem::text::{self, ExcerptFrom, excerpt};
use problem::{
    Checker, Format, GROUP_FLAG, Problem, ProgramRef, Test, TestData, TestSettings, Validator,
};

use serde::{Deserialize, Serialize};

use crate::context::SetterContext;
use crate::test_data::read_input;
use crate::testlib::{LOG_FLAG, ToolSource, bounds_from_log};

const LOG_FILE: &str = "overview.log";

/// The built validators and generators.
#[derive(Clone)]
pub struct ToolSet(pub HashMap<ProgramRef, Program>);

impl ToolSet {
    fn get(&self, program: &ProgramRef) -> Result<(&ProgramRef, &Program)> {
        let built = self.0.get_key_value(program);
        built.with_context(|| format!("{} is not built", program.path.display()))
    }

    /// Builds the problem's validators and the given other tools.
    pub fn build<'p>(
        context: SetterContext,
        others: impl IntoIterator<Item = &'p ProgramRef>,
    ) -> Result<Self> {
        let validators = &context.problem.validation.validators;
        let mut wanted: Vec<_> = validators.iter().map(|v| &v.program).collect();
        for program in others {
            if !wanted.contains(&program) {
                wanted.push(program);
            }
        }
        let build = |program: &&ProgramRef| {
            context.announce_build(program);
            Ok(((*program).clone(), context.build_tool(program)?))
        };
        let built = context.parallel_map(&wanted, build)?;
        Ok(Self(built.into_iter().collect()))
    }
}

/// The validators' decision on an input.
#[derive(Serialize, Deserialize)]
pub enum Validity {
    /// Holds the validators' standard output, which reports the bounds that the input reaches.
    Valid(String),
    Invalid(String),
}

/// The flags that a testlib validator gets after the problem's own arguments, if it takes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestlibFlags {
    None,
    Group,
    /// The group, and a file in which to log the bounds that the input reaches.
    GroupAndLog,
}

/// Runs validators and generators on one thread, and reuses a sandbox for each.
pub struct ToolRunner<'a> {
    context: SetterContext<'a>,
    tools: &'a ToolSet,
    executors: HashMap<&'a ProgramRef, Executor<'a>>,
    sources: HashMap<&'a ProgramRef, ToolSource>,
}

impl<'a> ToolRunner<'a> {
    pub fn new(context: SetterContext<'a>, tools: &'a ToolSet) -> Self {
        Self {
            context,
            tools,
            executors: HashMap::new(),
            sources: HashMap::new(),
        }
    }

    fn executor(&mut self, program: &ProgramRef) -> Result<&mut Executor<'a>> {
        let (key, built) = self.tools.get(program)?;
        Ok(match self.executors.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let problem = self.context.problem;
                let mut limits = TOOL_LIMITS;
                limits.time = limits.time.max(problem.judging.tool_limits.time);
                let hidden_paths = problem.hidden_paths();
                entry.insert(self.context.engine.executor(built, limits, &hidden_paths)?)
            }
        })
    }

    /// Runs every validator on a test's input, under the limits of the test's group.
    pub fn validate(&mut self, test: &Test) -> Result<Validity> {
        self.validate_with(test, TestlibFlags::Group)
    }

    pub fn validate_with(&mut self, test: &Test, flags: TestlibFlags) -> Result<Validity> {
        let context = self.context;
        let SetterContext {
            problem, engine, ..
        } = context;
        let mut bounds = String::new();
        for validator in &problem.validation.validators {
            let source = self.sources.entry(&validator.program);
            let source = source.or_insert_with(|| ToolSource::read(context, &validator.program));
            let mut args = own_validator_args(validator, test).to_vec();
            let group = implied_group(problem, test, &args, source);
            let group = group.filter(|_| flags != TestlibFlags::None);
            if let Some(group) = group {
                args.extend([GROUP_FLAG, group].map(String::from));
            }
            if flags == TestlibFlags::GroupAndLog && source.takes_log_flag() {
                args.extend([LOG_FLAG, LOG_FILE].map(String::from));
            }
            let (names, mut data): (Vec<_>, Vec<_>) = test
                .settings
                .files
                .iter()
                .map(|(name, data)| (name, data))
                .unzip();
            data.push(&test.input);
            let rules = (
                problem.package.format,
                problem.judging.normalize,
                validator.accepts_zero,
            );
            let words = (
                self.context.program_name(&validator.program),
                &args,
                names,
                rules,
            );
            let program = self.tools.get(&validator.program)?.1;
            match engine.remember(program, &words, &data, || {
                self.run_validator(validator, &args, test)
            })? {
                Validity::Valid(printed) => bounds += &printed,
                Validity::Invalid(mut reason) => {
                    reason.extend(group.map(|group| format!(" (with {GROUP_FLAG} {group})")));
                    return Ok(Validity::Invalid(reason));
                }
            }
        }
        Ok(Validity::Valid(bounds))
    }

    /// A crash is an error in our own format, but a refusal in other formats, where validators
    /// usually refuse by a failed assertion. Also returns whether the result may be remembered.
    fn run_validator(
        &mut self,
        validator: &Validator,
        args: &[String],
        test: &Test,
    ) -> Result<(Validity, bool)> {
        let context = self.context;
        let name = context.program_name(&validator.program);
        let own_files = working_files(context.problem, &validator.program)?;
        let files = own_files.iter().chain(&test.settings.files);
        let request = RunRequest {
            args: args.iter().map(Into::into).collect(),
            files: files
                .map(|(name, data)| (name.as_path(), InputSource::Raw(data)))
                .collect(),
            stdin: InputSource::Input(context.problem, &test.input),
            env: &[("CHECKER_BOUNDS", "1")],
            copy_out: Vec::from_iter(
                args.iter()
                    .any(|arg| arg == LOG_FILE)
                    .then(|| LOG_FILE.into()),
            ),
            ..RunRequest::default()
        };
        let run = self.executor(&validator.program)?.run(&request)?;
        let is_repeatable = run.is_repeatable();
        let status = match (
            run.status(&format!("the validator {name}")),
            run.report.termination,
        ) {
            (Err(crash), Termination::Exited(_) | Termination::Signaled(_))
                if context.problem.package.format != Format::Native =>
            {
                return Ok((Validity::Invalid(format!("{crash:#}")), is_repeatable));
            }
            (status, _) => status?,
        };
        let stdout = run.stdout.preview()?;
        if status == 42 || (status == 0 && validator.accepts_zero) {
            let log = run.file(LOG_FILE).map(Blob::preview).transpose()?;
            let bounds = stdout + &bounds_from_log(&log.unwrap_or_default());
            return Ok((Validity::Valid(bounds), is_repeatable));
        }
        let mut reason = excerpt(&(run.stderr + &stdout), ExcerptFrom::Start, 5);
        if reason.is_empty() {
            reason = format!("{name} exited with status {status}");
        }
        Ok((Validity::Invalid(reason), is_repeatable))
    }

    /// Whether a generator prints a test's input. Only a match is remembered.
    pub fn generates(
        &mut self,
        generator: &ProgramRef,
        args: &[String],
        test: &Test,
    ) -> Result<bool> {
        let SetterContext {
            problem, engine, ..
        } = self.context;
        let words = (args, problem.judging.normalize);
        engine.remember(self.tools.get(generator)?.1, &words, &[&test.input], || {
            let is_same = self.generate(generator, args)? == read_input(problem, test)?;
            Ok((is_same, is_same))
        })
    }

    /// Runs a generator and returns its output, normalised as it would be stored.
    pub fn generate(&mut self, generator: &ProgramRef, args: &[String]) -> Result<Vec<u8>> {
        let request = RunRequest {
            args: args.iter().map(Into::into).collect(),
            ..RunRequest::default()
        };
        let run = self.executor(generator)?.run(&request)?;
        let call = describe_generator_call(self.context, generator, args);
        run.require_success(&call)?;
        let bytes = run.stdout.to_vec()?;
        if bytes.is_empty() && self.context.problem.validation.validators.is_empty() {
            bail!("{call} printed nothing; it must print the input on standard output");
        }
        Ok(if self.context.problem.judging.normalize {
            text::normalize_text(&bytes)?
        } else {
            bytes
        })
    }
}

/// Returns the validator's own files, which the ICPC format puts in its working folder.
fn working_files(problem: &Problem, validator: &ProgramRef) -> Result<Vec<(PathBuf, TestData)>> {
    let folder = &validator.path;
    if problem.package.format != Format::Icpc || !folder.is_dir() {
        return Ok(Vec::new());
    }
    let names = RootDir::with_links(folder, problem.package.links)?.files_below(folder)?;
    let with_data = |name: PathBuf| (name.clone(), TestData::File(folder.join(name)));
    Ok(names.into_iter().map(with_data).collect())
}

/// Returns a copy of the problem without the validators that cannot run on this host, with a
/// warning for each. A problem in our own format keeps all of its validators.
pub fn with_runnable_validators(context: SetterContext, mut warn: impl FnMut(String)) -> Problem {
    let engine = context.engine;
    let mut problem = context.problem.clone();
    if problem.package.format == Format::Native {
        return problem;
    }
    problem.validation.validators.retain(|validator| {
        let program = &validator.program;
        let skip_reason = Source::unknown_language(program, engine.languages()).or_else(|| {
            let source = context.read_with_headers(program).ok()?;
            let error = engine.require_installed(&source.language).err()?;
            matches!(error, EngineError::MissingTool { .. }).then(|| error.to_string())
        });
        if let Some(why) = &skip_reason {
            let name = context.program_name(program);
            warn(format!("the validator {name} is skipped: {why}"));
        }
        skip_reason.is_none()
    });
    problem
}

/// Returns the arguments that a test gives to the validator with this file name.
pub fn validator_args<'a>(settings: &'a TestSettings, validator: &str) -> &'a [String] {
    settings
        .validator_args_by_name
        .get(validator)
        .unwrap_or(&settings.validator_args)
}

/// Returns the arguments that the problem itself gives a validator for a test.
pub fn own_validator_args<'a>(validator: &Validator, test: &'a Test) -> &'a [String] {
    match validator.program.path.file_name().and_then(OsStr::to_str) {
        Some(file_name) => validator_args(&test.settings, file_name),
        None => &test.settings.validator_args,
    }
}

/// Returns the group to name to a testlib validator that asks for it, unless `args` name one.
/// Other formats define their validators' arguments themselves.
pub fn implied_group<'a>(
    problem: &'a Problem,
    test: &Test,
    args: &[String],
    source: &ToolSource,
) -> Option<&'a str> {
    let group = problem.scoring.groups.get(test.group.0)?.short_name()?;
    let is_wanted = problem.package.format == Format::Native
        && !args.iter().any(|arg| arg == GROUP_FLAG)
        && source.validator_reads_group();
    is_wanted.then_some(group)
}

/// Returns the built-in checker for a test, which may have its own.
pub fn builtin_checker<'a>(problem: &'a Problem, test: &'a Test) -> Option<&'a Builtin> {
    match &problem.judging.checker {
        Checker::Builtin(default) => Some(test.settings.builtin.as_ref().unwrap_or(default)),
        _ => None,
    }
}

/// Whether a checker program or an interactor exists to take a test's `checker_args`.
pub fn takes_checker_args(problem: &Problem) -> bool {
    !matches!(problem.judging.checker, Checker::Builtin(_)) || !problem.has_standalone_outputs()
}

/// Describes a generator's call for messages.
pub fn describe_generator_call(
    context: SetterContext,
    generator: &ProgramRef,
    args: &[String],
) -> String {
    let command = format!("{} {}", context.program_name(generator), args.join(" "));
    format!("the generator `{}`", command.trim_end())
}
