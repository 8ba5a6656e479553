//! From source to a program that can run, through the cache.

pub(crate) mod executable;
mod health;
mod java;
mod rules;
pub(crate) mod scripted;
pub(crate) mod stage;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::Builder;

use anyhow::{Context, Result, bail};
use problem::text::{Keep, excerpt};
use problem::{Limits, Problem, ProgramRef, Size};
use sandbox::{Capture, Command, Ending, Input, View};

use crate::cache::{Draft, Key};
use crate::execute::{ATTEMPTS, sandbox_limits, too_busy};
use crate::language::Support;
use crate::language::template::{OUT, Values};
use crate::toolchain::Toolchain;
use crate::{Engine, Language, Source, SourceFile, diagnose, source};
use stage::Staged;

/// Changes whenever the same inputs would be stored differently.
const CACHE_FORMAT: &str = "1";
const COMPILER_TASKS: u32 = 256;
const LARGEST_BUILD: Size = Size::mib(512);
const MESSAGE_LINES: usize = 60;

/// Whose program is being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A contestant's.
    Submission,
    /// A problem's validator, generator or checker, which may use the `checker` library.
    Tool,
}

/// The result of a build that the toolchain was able to attempt.
#[derive(Clone, Debug)]
pub enum Built {
    /// It can be run.
    Ready(Program),
    /// The source is at fault, and this is why.
    Failed(String),
}

/// A built program.
#[derive(Clone, Debug)]
pub struct Program {
    /// What to call it in messages.
    pub name: String,
    /// Its language.
    pub language: Arc<Language>,
    pub(crate) dir: PathBuf,
    pub(crate) toolchain: Arc<Toolchain>,
    /// The words of its command, with placeholders.
    pub(crate) run: Vec<String>,
    pub(crate) main: PathBuf,
    pub(crate) class: String,
    /// Files for its working folder.
    pub(crate) data: Arc<[SourceFile]>,
}

/// One run of a compiler.
struct Step<'a> {
    language: &'a Language,
    toolchain: &'a Toolchain,
    command: &'a [String],
    staged: &'a Staged,
    /// The folder of something prebuilt, and the flags that make the compiler use it.
    support: Option<(PathBuf, &'a [String])>,
    secrets: &'a [PathBuf],
}

impl Step<'_> {
    fn key(&self) -> Key {
        let mut key = self.toolchain.identity.clone();
        key.add(CACHE_FORMAT).add_path(&self.staged.main);
        if let Some(class) = &self.staged.class {
            key.add_path(class);
        }
        key.add(format!(
            "{:?}{:?}{:?}",
            self.command, self.language.run, self.language.env
        ));
        for file in &self.staged.files {
            key.add_path(&file.path).add(&file.bytes);
        }
        key
    }
}

/// A language's command, as the sandbox takes it.
pub(crate) fn command(
    language: &Language,
    toolchain: &Toolchain,
    words: &[String],
    values: &Values,
) -> Command {
    let mut argv = values.command(words);
    if let Some(path) = argv.first().and_then(|name| toolchain.path_of(name)) {
        argv[0] = path.into();
    }
    let mut env = toolchain.environment();
    env.retain(|(name, _)| !language.env.iter().any(|(own, _)| name == own.as_str()));
    env.extend(
        language
            .env
            .iter()
            .map(|(name, value)| (name.into(), values.word(value))),
    );
    Command { argv, env }
}

impl Engine {
    /// Builds a program, or finds it in the cache. The compiler cannot see `secrets`.
    pub fn build(&self, source: &Source, role: Role, secrets: &[PathBuf]) -> Result<Built> {
        let built = self.build_unchecked(source, role, secrets, true)?;
        if matches!(built, Built::Failed(_)) {
            self.require_working_compiler(&source.language)?;
        }
        Ok(built)
    }

    /// Builds one of a problem's own programs. That it does not compile is an error.
    pub fn build_tool(&self, program: &ProgramRef, secrets: &[PathBuf]) -> Result<Program> {
        let source = Source::read_with_headers(program, &self.languages)?;
        self.build(&source, Role::Tool, secrets)?
            .require(&source.name)
    }

    /// Builds a solution that the problem vouches for. That it does not compile is an error.
    pub fn build_solution(&self, problem: &Problem, program: &ProgramRef) -> Result<Program> {
        let source = Source::read(program, &self.languages)?;
        self.build_for(problem, &source)?.require(&source.name)
    }

    fn build_unchecked(
        &self,
        source: &Source,
        role: Role,
        secrets: &[PathBuf],
        reuse: bool,
    ) -> Result<Built> {
        let language = &source.language;
        if language.is_executable() {
            return self.adopt_executable(source);
        }
        let toolchain = self.toolchains.of(language)?;
        let staged = match Staged::of(source) {
            Ok(staged) => staged,
            Err(reason) => return Ok(Built::Failed(reason)),
        };
        let step = Step {
            language,
            toolchain: &toolchain,
            command: &language.build,
            staged: &staged,
            support: None,
            secrets,
        };
        let support = language.support.as_ref().filter(|support| {
            let mentions = |file: &SourceFile| source::contains(&file.bytes, &support.needed_by);
            (support.file.is_some() || role == Role::Tool) && staged.files.iter().any(mentions)
        });
        let support = support.map(|support| (support, Staged::of_support(language, support)));
        let mut key = step.key();
        if let Some((support, staged)) = &support {
            key.add(format!("{support:?}")).add(
                Step {
                    staged,
                    support: None,
                    ..step
                }
                .key()
                .name(),
            );
        }
        let dir = match self.cache.find(&key)?.filter(|_| reuse) {
            Some(dir) => dir,
            None => match self.compile_with_support(step, support.as_ref())? {
                Ok(draft) => self.cache.commit(&key, draft)?,
                Err(message) => return Ok(Built::Failed(staged.in_users_words(&message))),
            },
        };
        let class = match language.runs_with("{class}") {
            true => std::fs::read_to_string(dir.join(java::CLASS_FILE))
                .context("the cache is damaged")?,
            false => String::new(),
        };
        Ok(Built::Ready(Program {
            name: source.name.clone(),
            language: language.clone(),
            run: language.run.clone(),
            main: staged.main,
            dir,
            toolchain,
            class,
            data: Arc::default(),
        }))
    }

    /// The inner error is the source's fault.
    fn compile_with_support<'a>(
        &self,
        mut step: Step<'a>,
        support: Option<&'a (&'a Support, Staged)>,
    ) -> Result<Result<Draft, String>> {
        for _ in 0..ATTEMPTS {
            if let Some((support, staged)) = support {
                let own = Step {
                    staged,
                    support: None,
                    ..step
                };
                let dir = self.build_support(support, own)?;
                step.support = dir.map(|dir| (dir, &support.flags[..]));
            }
            let draft = Draft::new(self.host.work_dir())?;
            // A precompiled header is large, so it is checked while the compiler runs.
            let (compiled, is_sound) = std::thread::scope(|scope| {
                let check = |dir| Builder::new().spawn_scoped(scope, move || self.cache.check(dir));
                let checking = step.support.as_ref().map(|(dir, _)| check(dir));
                let compiled = self.compile_program(&step, &draft);
                let is_sound = match checking.transpose()? {
                    Some(checking) => checking.join().unwrap_or(Ok(false))?,
                    None => true,
                };
                anyhow::Ok((compiled, is_sound))
            })?;
            if is_sound {
                return Ok(compiled?.map(|()| draft));
            }
        }
        bail!("the cache keeps being damaged")
    }

    fn compile_program(&self, step: &Step, draft: &Draft) -> Result<Result<(), String>> {
        if !step.command.is_empty()
            && let Err(message) = self.compile(step, draft, Path::new(""))?
        {
            return Ok(Err(message));
        }
        if step.language.runs_with("{main}") {
            for file in &step.staged.files {
                draft.add(&file.path, &mut &file.bytes[..])?;
            }
        }
        if step.language.runs_with("{class}") {
            let Some(class) = java::main_class(
                draft.path(),
                step.staged.class.as_ref().unwrap_or(&step.staged.main),
            )?
            else {
                return Ok(Err(
                    "no class has a `public static void main(String[] args)`".into(),
                ));
            };
            draft.add(java::CLASS_FILE.as_ref(), &mut class.as_bytes())?;
        }
        // A library, or a Go package other than `main`, compiles without giving a program.
        let promised = step.language.run[0]
            .strip_prefix("{program}/")
            .filter(|name| !name.contains('{'));
        if promised.is_some_and(|name| !executable::is_program(&draft.path().join(name))) {
            return Ok(Err(
                "the source compiles, but not to a program that can be run".into(),
            ));
        }
        Ok(Ok(()))
    }

    /// A precompiled header only saves time, so a failure to make one is no error.
    fn build_support(&self, support: &Support, step: Step) -> Result<Option<PathBuf>> {
        let step = Step {
            command: &support.build,
            ..step
        };
        let key = step.key();
        if let Some(dir) = self.cache.find_unchecked(&key) {
            return Ok(Some(dir));
        }
        let draft = Draft::new(self.host.work_dir())?;
        match self.compile(&step, &draft, support.folder.as_ref())? {
            Ok(()) => self.cache.commit(&key, draft).map(Some),
            Err(_) if support.file.is_some() => Ok(None),
            Err(message) => bail!("this rustc cannot build the `checker` library:\n{message}"),
        }
    }

    /// Runs a compiler, and copies what it leaves in [`OUT`] to `folder` in the draft.
    fn compile(&self, step: &Step, draft: &Draft, folder: &Path) -> Result<Result<(), String>> {
        let Step {
            language,
            toolchain,
            staged,
            ..
        } = *step;
        let limits = Limits {
            time: language.build_time,
            memory: language.build_memory,
            output: Size::mib(16),
        };
        let view = View {
            readable: toolchain.readable.clone(),
            hidden: [&self.hidden, step.secrets].concat(),
            program: step.support.as_ref().map(|(dir, _)| dir.clone()),
        };
        let mut box_limits = sandbox_limits(limits, Size(0), COMPILER_TASKS);
        // A compiler has nothing to wait for, unless the source makes it read a pipe.
        box_limits.wall = box_limits.cpu + std::time::Duration::from_secs(1);
        let mut runner = self.host.runner(&view, box_limits)?;
        let mut values = Values {
            sources: &staged.sources,
            main: staged.main.clone(),
            program: runner.program_dir().to_owned(),
            memory_bytes: limits.memory.0 / 2,
            ..Values::default()
        };
        values.support = values.command(step.support.as_ref().map_or(&[], |(_, flags)| flags));
        let command = command(language, toolchain, step.command, &values);
        for _ in 0..ATTEMPTS {
            let mut sandbox = runner.sandbox(false)?;
            sandbox.scratch.make_folder(OUT.as_ref())?;
            for file in &staged.files {
                sandbox
                    .scratch
                    .put(&file.path, &mut &file.bytes[..])
                    .context("cannot copy the source")?;
            }
            let mut stdout = Capture::default();
            let finished =
                sandbox.run(&command, Input::from_bytes(b"")?, &mut stdout, &|| false)?;
            let said = excerpt(
                &(finished.stderr.text() + &stdout.text()),
                Keep::Start,
                MESSAGE_LINES,
            );
            match finished.report.ending {
                Ending::Exited(0) => {}
                Ending::Disturbed => continue,
                Ending::Stopped => bail!("interrupted"),
                Ending::Exited(_) if !said.is_empty() => return Ok(Err(said)),
                ending => {
                    let why = diagnose::describe(ending, limits);
                    return Ok(Err(format!("the compiler {why}\n{said}")
                        .trim_end()
                        .to_owned()));
                }
            }
            let products = sandbox
                .scratch
                .files(OUT.as_ref())
                .context("cannot list a build")?;
            if products.iter().map(|(_, length)| length).sum::<u64>() > LARGEST_BUILD.0 {
                return Ok(Err(format!(
                    "the built program is larger than {LARGEST_BUILD}"
                )));
            }
            for (name, _) in products {
                let file = sandbox.scratch.open(&Path::new(OUT).join(&name))?;
                draft.add(
                    &folder.join(&name),
                    &mut file.context("cannot read a build")?,
                )?;
            }
            return Ok(Ok(()));
        }
        Err(too_busy())
    }
}

impl Built {
    fn require(self, name: &str) -> Result<Program> {
        match self {
            Self::Ready(program) => Ok(program),
            Self::Failed(message) => bail!("{name} does not compile:\n{message}"),
        }
    }
}
