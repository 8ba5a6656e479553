//! `judge stress` finds an input on which a submission fails, and shrinks it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use engine::{Source, Verdict};
use problem::text::pluralize;
use problem::{Error, GeneratorSpec, LanguageId, Problem, ProgramRef, TestName, Time};
use serde::Serialize;
use setter::{
    Counterexample, StressOptions, StressResult, TestCandidate, TestNaming, TextShrinking,
};

use crate::context::Context;
use crate::flags::{LimitFlags, seed_or_new};
use crate::judging::{FailureFiles, ProgramFlags, require_free_of_tests};
use crate::status::Status;
use crate::terminal::{self, GOOD, headline, indent, paint, plain, say, sayln};

#[derive(Debug, clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Args {
    /// A problem's name or path; without one, give --generator and --reference
    problem: Option<PathBuf>,
    /// The program to break
    submission: PathBuf,
    /// How long to search
    #[arg(long = "for", value_name = "TIME", default_value = "30s")]
    search_for: Time,
    /// How long to shrink, at most
    #[arg(long, value_name = "TIME", default_value = "15s")]
    shrink_for: Time,
    /// Repeat an earlier search [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Add the input to the problem as a test of this name
    #[arg(long, value_name = "NAME", requires = "problem")]
    save: Option<TestName>,
    /// The submission's language, instead of what its extension says
    #[arg(long, short, value_name = "ID")]
    language: Option<String>,
    #[command(flatten)]
    limits: LimitFlags,
    /// Build the submission with sanitizers and run-time checks, and widen the limits
    #[arg(long, short)]
    debug: bool,
    /// Write the failing input and its outputs to this folder [default: a new one in .judge]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Prints one input, instead of the problem's generators
    #[arg(long, value_name = "FILE", required_unless_present = "problem")]
    generator: Option<PathBuf>,
    /// The generator's arguments; {seed} is a fresh seed, and {1..50} a size that starts small
    #[arg(
        long,
        value_name = "ARGS",
        default_value = "{seed}",
        requires = "generator",
        allow_hyphen_values = true
    )]
    args: String,
    #[command(flatten)]
    programs: ProgramFlags,
}

impl Args {
    /// The problem as the flags change it.
    fn problem(&self, context: &Context) -> Result<Problem> {
        let mut problem = match &self.problem {
            Some(name) => context.problem_with_limits(name, self.limits.into())?,
            None => Problem::empty("stress", Path::new("")),
        };
        self.programs.apply(&mut problem)?;
        if self.problem.is_none() && problem.needs_answers() && self.programs.reference.is_none() {
            bail!(Error::new(
                "without a problem, --reference has to name a correct solution"
            ));
        }
        if let Some(folder) = &self.keep {
            require_free_of_tests(folder, &problem)?;
        }
        if let Some(generator) = &self.generator {
            let args = shlex::split(&self.args)
                .ok_or_else(|| Error::new("--args: a quote is not closed"))?;
            let spec = "secret/stress"
                .parse()
                .and_then(|name| GeneratorSpec::new(name, ProgramRef::new(generator), &args, 1));
            problem.programs.generators =
                vec![spec.map_err(|cause| Error::new(format!("--args: {cause}")))?];
            problem.tests.clear();
        }
        Ok(problem)
    }

    fn source(&self, context: &Context) -> Result<Source> {
        let submission = ProgramRef {
            language: self.language.clone().map(LanguageId::new),
            ..ProgramRef::new(&self.submission)
        };
        let mut source =
            Source::read(&submission, &context.languages)?.with_local_headers(&self.submission)?;
        if self.debug {
            source.language = source.language.for_debugging().into();
        }
        Ok(source)
    }
}

/// The JSON output of the command.
#[derive(Default, Serialize)]
struct StressReport {
    found: bool,
    runs: u64,
    verdict: Option<Verdict>,
    input: Option<String>,
    output: Option<String>,
    answer: Option<String>,
    message: String,
    seed: u64,
    saved: Option<TestName>,
    stderr: Option<String>,
    text_shrinking: Option<TextShrinking>,
    #[serde(flatten)]
    files: FailureFiles,
    interrupted: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let problem = args.problem(context)?;
    let source = args.source(context)?;
    let naming = TestNaming {
        name: args.save.clone(),
        ..TestNaming::default()
    };
    let save_to = args.problem.as_deref().filter(|_| args.save.is_some());
    if let Some(name) = save_to {
        let (stored, lock) = context.problem_to_extend(Some(name))?;
        setter::require_addable(&stored, &lock, &naming)?;
    }
    let seed = seed_or_new(args.seed);
    let options = StressOptions {
        search_for: args.search_for.0,
        shrink_for: args.shrink_for.0,
        seed,
        limits: args.limits.into(),
        avoid_tests: false,
    };
    let result =
        context.with_setter(&problem, |tools| setter::stress(tools, &source, &options))??;
    let interrupted = engine::interrupt::requested();
    terminal::print_despite_interrupt();
    let mut report = StressReport {
        seed,
        interrupted,
        ..StressReport::default()
    };
    let is_text = !context.flags.json;
    let mut status = Status::Rejected;
    if interrupted && is_text {
        say("Interrupted.");
    }
    match result {
        StressResult::CompileError(message) if is_text => {
            say(indent(&message, 2));
            say(headline(Verdict::CompileError));
        }
        StressResult::CompileError(message) => {
            report.verdict = Some(Verdict::CompileError);
            report.message = message;
        }
        StressResult::Searched(runs, None) => {
            status = Status::Success;
            report.runs = runs;
            if is_text {
                let inputs = pluralize(runs as usize, "input");
                sayln!("{} in {inputs} (--seed {seed})", paint(GOOD, "No failure"));
            }
        }
        StressResult::Searched(runs, Some(found)) => {
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            report = StressReport {
                found: true,
                runs,
                verdict: Some(found.run.outcome.verdict),
                input: Some(text(&found.run.files.input)),
                output: Some(text(found.run.files.output.as_deref().unwrap_or_default())),
                answer: found.run.files.answer.as_deref().map(text),
                message: found.run.outcome.message.clone(),
                stderr: Some(found.run.stderr.clone()),
                text_shrinking: Some(found.text_shrinking),
                files: FailureFiles::write(
                    &problem,
                    &found,
                    args.keep.as_deref(),
                    context.engine()?.cache_dir(),
                ),
                ..report
            };
            if is_text {
                sayln!(
                    "Input {runs} fails (--seed {seed}). It comes from {}.",
                    plain(&found.origin)
                );
                report.files.show(&problem, &found);
            }
            if let Some(name) = save_to {
                match save(context, name, &naming, *found) {
                    Ok(saved) => report.saved = saved,
                    // A failure to save is only a warning, so that the input is still reported.
                    Err(error) => terminal::warning(&Error::new(format!(
                        "the input was not saved: {error:#}"
                    ))),
                }
            }
        }
    }
    if !is_text {
        terminal::json(&report);
    }
    Ok(status)
}

fn save(
    context: &Context,
    problem: &Path,
    naming: &TestNaming,
    found: Counterexample,
) -> Result<Option<TestName>> {
    let (problem, lock) = context.problem_to_extend(Some(problem))?;
    let candidate = TestCandidate {
        origin: "the failing input".into(),
        input: found.run.files.input.into(),
        // A contestant's folder has no reference solution of its own.
        answer: (found.run.files.answer.map(Into::into))
            .filter(|_| problem.any_solution().is_err()),
    };
    let mut added = context.with_setter(&problem, |tools| {
        setter::add_tests(tools, &lock, &[candidate], naming, true)
    })??;
    if !context.flags.json {
        super::add_test::show(&problem, &added);
    }
    Ok(added.pop().map(|test| test.name))
}
