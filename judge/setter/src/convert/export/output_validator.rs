//! Writes the checker and the interactor as the package's single output validator.

use anyhow::Result;
use checker::{Builtin, Protocol};
use engine::Source;
use problem::{Checker, CheckerPoints, Format, LanguageId, Mode, Problem, Test};

use super::bundle::{ProgramBundle, quote_word};
use super::domjudge::warn_of_compilers;
use super::version::IcpcVersion;
use crate::convert::package::{FileContents, PackageWriter};
use crate::convert::unsupported::require_shared_checker_args;
use crate::tools::{builtin_checker, takes_checker_args};

const ADAPTER_SOURCE: &str = include_str!("../../../export/adapter.c");
const BUILTIN_SOURCE: &str = include_str!("../../../export/builtin.rs");

/// The kind of output validator that the package has.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputValidator {
    /// The ICPC format's default output validator.
    Default,
    /// A checker or an interactor that the package runs directly.
    Direct,
    /// `adapter.c`, whose first argument in a scored problem is the test's points.
    Adapted,
}

/// What an accepted test earns.
#[derive(Clone, Copy)]
pub enum TestScore {
    /// A fixed number of points, whatever the checker's score.
    Fixed(f64),
    /// The test's own points, scaled by the checker's score.
    Scaled,
}

/// Returns a built-in checker's options as flags of the default output validator.
fn default_validator_flags(builtin: &Builtin) -> Vec<String> {
    let Some(options) = builtin.clone().options_mut().copied() else {
        return Vec::new();
    };
    let mut words = Vec::new();
    let mut flag = |is_set: bool, name: &str| words.extend(is_set.then(|| name.to_owned()));
    flag(options.case_sensitive, "case_sensitive");
    flag(options.space_sensitive, "space_change_sensitive");
    flag(options.exact_integers, "exact_integers");
    for (kind, tolerance) in [
        ("absolute", options.absolute_tolerance),
        ("relative", options.relative_tolerance),
    ] {
        if let (Builtin::Floats(_), Some(tolerance)) = (builtin, tolerance) {
            words.extend([format!("float_{kind}_tolerance"), format!("{tolerance:e}")]);
        }
    }
    words
}

impl OutputValidator {
    pub fn is_custom(self) -> bool {
        self != Self::Default
    }

    /// Returns the output validator's arguments for a test.
    pub fn arguments(self, problem: &Problem, test: &Test, score: TestScore) -> Vec<String> {
        let mut words = Vec::new();
        if self == Self::Adapted && problem.scoring.scored {
            words.push(match score {
                TestScore::Fixed(points) => format!("fixed:{points}"),
                TestScore::Scaled => format!("share:{}", test.settings.points),
            });
        }
        if takes_checker_args(problem) {
            words.extend_from_slice(&test.settings.checker_args);
        }
        if let Some(builtin) = builtin_checker(problem, test) {
            words.extend(self.is_custom().then(|| format!("builtin:{builtin}")));
            words.extend(default_validator_flags(builtin));
        }
        words
    }

    /// Returns the arguments for DOMjudge, where all tests must have the same.
    pub fn shared_arguments(self, problem: &Problem) -> problem::Result<Vec<String>> {
        let tests = problem.tests.iter();
        let mut all = tests.map(|test| self.arguments(problem, test, TestScore::Scaled));
        let first = all.next().unwrap_or_default();
        if all.any(|other| other != first) {
            let feature = "checker arguments that differ between tests";
            return Err(IcpcVersion::Domjudge.lacks(problem, feature));
        }
        Ok(first)
    }
}

pub fn write(package: &mut PackageWriter, version: IcpcVersion) -> Result<OutputValidator> {
    let context = package.context;
    let problem = context.problem;
    require_shared_checker_args(problem)?;
    let points = problem.scoring.checker_points;
    // The default output validator differs from `floats` at the very edge of the tolerance.
    let is_default = |test| match builtin_checker(problem, test) {
        Some(Builtin::Tokens(_)) => true,
        Some(Builtin::Floats(_)) => problem.package.format == Format::Icpc,
        _ => false,
    };
    if problem.has_standalone_outputs() && problem.tests.iter().all(is_default) {
        return Ok(OutputValidator::Default);
    }
    let folder = version.pick("output_validator", "output_validators/validator");
    let mut bundle = ProgramBundle::new(package, folder);
    let interactor = match &problem.judging.mode {
        Mode::Interactive(program, protocol) => {
            bundle.add("interactor", program)?;
            Some(*protocol)
        }
        Mode::Batch | Mode::OutputOnly => None,
    };
    let checker = match &problem.judging.checker {
        Checker::Program(program, protocol) => {
            bundle.add("checker", program)?;
            Some(*protocol)
        }
        Checker::Builtin(_) => {
            let rust = context.engine.languages().get(&LanguageId::new("rust"))?;
            let source = Source::single("main.rs", rust.clone(), BUILTIN_SOURCE.into());
            bundle.add_source("checker", &source)?;
            Some(Protocol::Icpc)
        }
        Checker::Interactor => None,
    };
    // Our `icpc` protocol matches the format's, except in what a score means and where one is
    // allowed.
    let scores_agree = match problem.judging.checker {
        Checker::Builtin(_) => !problem.scoring.scored || version == IcpcVersion::Current,
        _ => !problem.scoring.scored && problem.package.format == Format::Icpc,
    };
    let (validator, program) = match (interactor, checker) {
        (None, Some(Protocol::Icpc)) if scores_agree => (OutputValidator::Direct, "checker"),
        (Some(Protocol::Icpc), None) if scores_agree => (OutputValidator::Direct, "interactor"),
        _ => (OutputValidator::Adapted, "adapter"),
    };
    if validator == OutputValidator::Adapted {
        let name = |protocol: Option<Protocol>| {
            protocol.map_or("NONE".to_owned(), |protocol| protocol.name().to_uppercase())
        };
        let scored = u8::from(problem.scoring.scored);
        let absolute =
            u8::from(problem.scoring.absolute_points || points != CheckerPoints::AsGiven);
        let legacy = u8::from(version == IcpcVersion::Legacy);
        bundle.build += &format!(
            "cc -O2 -DINTERACTOR={} -DCHECKER={} -DSCORED={scored} -DABSOLUTE={absolute} -DLEGACY={legacy} -DPOINTS={} -o adapter adapter.c\n",
            name(interactor),
            name(checker),
            points.name().unwrap_or("as_given").to_uppercase(),
        );
        bundle.add_named("adapter.c", FileContents::text(ADAPTER_SOURCE))?;
    }
    let mut run = format!("exec \"$here/{program}\" \"$@\"");
    let build = bundle.build.clone();
    // DOMjudge passes no flags to an interactor, so the script holds them.
    if version == IcpcVersion::Domjudge {
        for word in validator.shared_arguments(problem)? {
            run += &format!(" {}", quote_word(&word));
        }
    }
    bundle.finish(&format!("{run}\n"))?;
    if version == IcpcVersion::Domjudge {
        warn_of_compilers(package, &build);
    }
    Ok(validator)
}
