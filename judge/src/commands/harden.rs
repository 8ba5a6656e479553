//! `judge harden` finds what a problem's tests miss, and the tests that catch it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use problem::text::{ExcerptFrom, excerpt, pluralize};
use problem::{Error, Time};
use serde::Serialize;
use setter::{
    AddedTest, Disagreement, FoundTest, Gap, HardenOptions, HardenReport, MutantDiff,
    TestCandidate, TestNaming,
};

use crate::context::Context;
use crate::flags::seed_or_new;
use crate::judging::require_free_of_tests;
use crate::status::Status;
use crate::terminal::{self, BAD, GOOD, WARN, indent, paint, plain, say, sayln};

const MAX_SHOWN_LINES: usize = 8;
const MAX_SHOWN_GAPS: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A problem's name or path
    problem: PathBuf,
    /// About how long to take
    #[arg(long = "for", value_name = "TIME", default_value = "2m")]
    duration: Time,
    /// Try mutants and inputs in the order of an earlier run [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Add the tests that are found to the problem
    #[arg(long)]
    save: bool,
    /// Write the tests that are found, and the inputs on which solutions disagree, to this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// The JSON output of the command.
#[derive(Serialize)]
struct Output<'a> {
    problem: &'a str,
    #[serde(flatten)]
    report: &'a HardenReport,
    added: &'a [AddedTest],
    seed: u64,
}

fn show_text(label: &str, text: &str) {
    sayln!("    {label}:");
    say(indent(
        &excerpt(text, ExcerptFrom::Start, MAX_SHOWN_LINES),
        6,
    ));
}

fn show_failure(failure: &Disagreement) {
    let reason = failure.message.lines().next().unwrap_or_default();
    sayln!(
        "  {} gets {}: {}",
        plain(&failure.path),
        failure.verdict,
        plain(reason)
    );
    show_text("input", &failure.input);
    let texts = [
        ("its output", &failure.output),
        ("the reference solution's", &failure.answer),
    ];
    for (label, text) in texts {
        text.iter()
            .filter(|text| !text.is_empty())
            .for_each(|text| show_text(label, text));
    }
}

/// The line with the change marked as in `git diff --word-diff`.
fn diff_line(diff: &MutantDiff) -> String {
    let parts = diff.parts();
    let mark = |changed: String, style, open: &str, close: &str| {
        if changed.is_empty() {
            changed
        } else {
            paint(style, format!("{open}{changed}{close}"))
        }
    };
    let parts = [
        plain(parts.before),
        mark(parts.removed, BAD, "[-", "-]") + &mark(parts.added, GOOD, "{+", "+}"),
        plain(parts.after),
    ];
    format!(
        "{}:{}: {}",
        plain(&diff.path),
        diff.line,
        parts.join(" ").trim()
    )
}

fn show_found(test: &FoundTest, number: usize) {
    let size = pluralize(test.input.len(), "byte");
    sayln!("  {number}. {size}, from {}", plain(&test.origin));
    let (mutants, others): (Vec<_>, Vec<_>) = test
        .closes
        .iter()
        .partition(|gap| matches!(gap, Gap::Mutant(_)));
    for gap in others.iter().chain(mutants.iter().take(MAX_SHOWN_GAPS)) {
        match gap {
            Gap::Mutant(diff) => sayln!("     catches {}", diff_line(diff)),
            Gap::Submission { path } => sayln!("     catches {}", plain(path)),
            Gap::Bound { bound } => sayln!("     reaches {}", plain(bound)),
            Gap::Size => say("     is over twice as large as any test"),
        }
    }
    if let more @ 1.. = mutants.len().saturating_sub(MAX_SHOWN_GAPS) {
        sayln!("     and {}", pluralize(more, "more mutant"));
    }
}

fn show(report: &HardenReport) {
    if !report.disagreements.is_empty() {
        say(paint(
            BAD,
            "The accepted solutions disagree on a valid input.",
        ));
        say(
            "One of them is wrong, or the validator allows too much. Such an input is never saved.",
        );
        report.disagreements.iter().for_each(show_failure);
    }
    if !report.over_limits.is_empty() {
        say(paint(
            WARN,
            "An accepted solution exceeds a limit on a valid input, which is never saved.",
        ));
        report.over_limits.iter().for_each(show_failure);
    }
    if !report.survivors.is_empty() {
        say("Nothing caught these mutants. They may be right:");
        report
            .survivors
            .iter()
            .for_each(|diff| sayln!("  {}", diff_line(diff)));
    }
    if !report.accepted_outputs.is_empty() {
        say(
            "The checker accepts these outputs of mutants, which differ from the answer. Should it?",
        );
    }
    for accepted in &report.accepted_outputs {
        sayln!("  {}", diff_line(&accepted.mutant));
        show_text("input", &accepted.input);
        show_text("output", &accepted.output);
        show_text("answer", &accepted.answer);
    }
    if !report.found.is_empty() {
        sayln!("Found {}:", pluralize(report.found.len(), "test"));
        report
            .found
            .iter()
            .zip(1..)
            .for_each(|(test, number)| show_found(test, number));
    }
    for path in &report.uncaught_submissions {
        let line = format!("{path} is declared wrong, but no input was found that it fails");
        say(paint(WARN, line));
    }
}

fn show_summary(output: &Output) {
    let report = output.report;
    let id = plain(output.problem);
    let mutants = pluralize(report.mutants, "mutant");
    let mut line = format!(
        "{id}: the tests catch {} of {mutants}",
        report.caught_before
    );
    if !report.found.is_empty() {
        let tests = pluralize(report.found.len(), "more test");
        line += &format!(", and {} with {tests}", report.caught_after);
    }
    sayln!(
        "{line} ({} tried, --seed {})",
        pluralize(report.inputs, "input"),
        output.seed
    );
    if report.untried > 0 {
        let untried = pluralize(report.untried, "more mutant");
        sayln!("{untried} went untried; a longer --for reaches more of them.");
    }
}

fn keep(folder: &Path, report: &HardenReport) -> problem::Result<()> {
    let failures = report.disagreements.iter().chain(&report.over_limits);
    let found = (1..).zip(&report.found);
    let found = found.map(|(number, it)| (format!("found/{number:02}"), &it.input, &it.answer));
    let failing = (1..).zip(failures);
    let failing = failing.map(|(number, it)| (format!("disputed/{number:02}"), &it.input, &None));
    for (name, input, answer) in found.chain(failing) {
        for (extension, text) in [("in", Some(input)), ("ans", answer.as_ref())] {
            let path = folder.join(format!("{name}.{extension}"));
            let write = |text| {
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                fs::write(&path, text)
            };
            text.map(write)
                .transpose()
                .map_err(|error| Error::io(&path, &error))?;
        }
    }
    Ok(())
}

fn save(context: &Context, name: &Path, report: &HardenReport) -> Result<Vec<AddedTest>> {
    let (problem, lock) = context.problem_to_change(name)?;
    let candidate = |(number, test): (usize, &FoundTest)| TestCandidate {
        origin: format!("found test {number}").into(),
        input: test.input.clone().into_bytes().into(),
        answer: None,
    };
    let candidates = Vec::from_iter((1..).zip(&report.found).map(candidate));
    let naming = TestNaming {
        group: report.group.clone(),
        ..TestNaming::default()
    };
    let added = context.with_setter(&problem, |tools| {
        setter::add_tests(tools, &lock, &candidates, &naming, true)
    })??;
    if !context.flags.json {
        super::add_test::show(&problem, &added);
    }
    Ok(added)
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let mut problem = if args.save {
        let (problem, lock) = context.problem_to_change(&args.problem)?;
        let naming = TestNaming {
            kind: problem::TestKind::Sample,
            ..TestNaming::default()
        };
        setter::require_addable(&problem, &lock, &naming)?;
        problem
    } else {
        context.untimed_problem(&args.problem)?
    };
    context.infer_time_limit(&mut problem)?;
    if let Some(folder) = &args.keep {
        require_free_of_tests(folder, &problem)?;
        setter::require_empty(folder)?;
    }
    let options = HardenOptions {
        duration: args.duration.0,
        seed: seed_or_new(args.seed),
    };
    let report = context.with_setter(&problem, |tools| setter::harden(tools, &options))??;
    let is_text = !context.flags.json;
    if is_text {
        report
            .warnings
            .iter()
            .for_each(|warning| terminal::warning(&Error::new(warning)));
        show(&report);
    }
    if let Some(folder) = &args.keep {
        keep(folder, &report)?;
    }
    let is_saved = args.save && !report.found.is_empty();
    let added = is_saved
        .then(|| save(context, &args.problem, &report))
        .transpose()?;
    let output = Output {
        problem: &problem.id,
        report: &report,
        added: added.as_deref().unwrap_or_default(),
        seed: options.seed,
    };
    let is_unsaved = !args.save && !report.found.is_empty();
    if !is_text {
        terminal::json(&output);
    } else {
        show_summary(&output);
        match &args.keep {
            Some(folder) if is_unsaved => sayln!(
                "The tests are in {}.",
                plain(folder.join("found").display())
            ),
            None if is_unsaved => say(
                "Nothing was written; --save adds such tests, and --keep DIR writes them elsewhere.",
            ),
            _ => {}
        }
    }
    Ok(Status::success_if(!is_unsaved && !report.has_open_gap()))
}
