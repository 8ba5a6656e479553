//! Refuses the problems that an ICPC package would judge differently.

use problem::{CheckerPoints, Mode, Problem, ProgramRef, Test};

use super::version::IcpcVersion;
use crate::convert::names::file_name;
use crate::convert::unsupported::cannot_convert;

pub fn check(problem: &Problem, version: IcpcVersion) -> problem::Result<()> {
    let judging = &problem.judging;
    let refuse = |why: &str| cannot_convert(problem, format!("the ICPC format {why}"));
    if let Some(name) = judging.input_file.as_ref().or(judging.output_file.as_ref()) {
        let why = format!("has only standard input and output, not the file {name}");
        return Err(refuse(&why));
    }
    if !problem.build.wrappers.is_empty() {
        return Err(refuse("puts no code around a submission"));
    }
    let has_limits = |test: &&Test| test.settings.limits != Default::default();
    if let Some(Test { name, .. }) = problem.tests.iter().find(has_limits) {
        let why = format!("has the same limits for all tests, and {name} has limits of its own");
        return Err(refuse(&why));
    }
    check_protocol(problem)?;
    let limits = &judging.limits;
    let mut languages = limits.by_language.keys();
    if let Some(language) = languages.find(|language| limits.of(language) != limits.base) {
        let why = format!("has the same limits for all languages, and {language} has its own");
        return Err(refuse(&why).help(format!("remove [limits.{language}]")));
    }
    let feature = match version {
        IcpcVersion::Current => return Ok(()),
        _ if judging.mode == Mode::OutputOnly => "output-only tasks",
        _ if judging.passes > 1 => "multi-pass tasks",
        _ if !problem.build.rules.languages.is_empty() => "list of allowed languages",
        IcpcVersion::Legacy => return Ok(()),
        IcpcVersion::Domjudge => return super::domjudge::check(problem),
    };
    Err(version.lacks(problem, feature))
}

/// Fails if the ICPC format would interpret the checker's result differently.
fn check_protocol(problem: &Problem) -> problem::Result<()> {
    use problem::ProtocolVariant::{HydroKattis, HydroTestlib};
    let groups = &problem.scoring.groups;
    let has_dependencies = groups.iter().any(|group| !group.requires.is_empty());
    let mut resources = judging_programs(problem).flat_map(|program| &program.resources);
    let data_file = resources.find(|path| !engine::Source::is_header(path));
    let feature = match (problem.judging.protocol_variant, data_file) {
        // These two variants differ from testlib and ICPC only in partial scores.
        (Some(variant), _)
            if !matches!(variant, HydroTestlib | HydroKattis) || may_give_scores(problem) =>
        {
            format!("it is judged in the protocol {}", variant.name())
        }
        (Some(_), Some(file)) => format!(
            "its checker needs {} in its working folder",
            file_name(file)
        ),
        _ if problem.scoring.checker_points != CheckerPoints::AsGiven
            && problem.scoring.scored
            && has_dependencies
            && may_give_scores(problem) =>
        {
            "the ICPC format takes a partial result in a required group for a pass".into()
        }
        _ => return Ok(()),
    };
    Err(cannot_convert(problem, feature))
}

/// Whether the source of the checker or the interactor shows that it may give partial scores.
pub fn may_give_scores(problem: &Problem) -> bool {
    const SCORE_MARKERS: [&str; 10] = [
        "quitp",
        "return 7",
        "exit(7)",
        "_pc",
        "\"points ",
        "'points ",
        "partially correct",
        "score(",
        "score.txt",
        "score_multiplier.txt",
    ];
    let has_no_marker = |path: &std::path::PathBuf| {
        let source = std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        source.is_ok_and(|source| SCORE_MARKERS.iter().all(|marker| !source.contains(marker)))
    };
    judging_programs(problem).any(|program| {
        let resources = program.resources.iter();
        let own = resources.filter(|path| !path.ends_with("testlib.h"));
        !own.chain([&program.path]).all(has_no_marker)
    })
}

/// Returns the checker and the interactor, where they are programs.
fn judging_programs(problem: &Problem) -> impl Iterator<Item = &ProgramRef> {
    let checker = match &problem.judging.checker {
        problem::Checker::Program(program, _) => Some(program),
        _ => None,
    };
    let interactor = match &problem.judging.mode {
        Mode::Interactive(program, _) => Some(program),
        _ => None,
    };
    checker.into_iter().chain(interactor)
}
