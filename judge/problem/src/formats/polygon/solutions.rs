//! A package's solutions, and the results that their tags declare.

use roxmltree::Node;

use super::package::{PolygonPackage, or_warn};
use super::programs::source_of;
use crate::Verdict::{
    self, Accepted, MemoryLimit, OutputLimit, PresentationError, RuntimeError, TimeLimit,
    WrongAnswer,
};
use crate::formats::common::xml::{all, attribute, first};
use crate::{DeclaredExpectation, Expectation, Problem, Result, Submission, TestRule};

const SOLUTIONS: &str = "assets/solutions/solution";
const ANY_FAILURE: &[Verdict] = &[
    WrongAnswer,
    PresentationError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
];

/// Chooses the solution that writes answers: the main one, or else an accepted one.
pub fn read_reference(package: &PolygonPackage, problem: &mut Problem) {
    let solutions = all(package.root_element, SOLUTIONS);
    let tagged = |tag| {
        let mut nodes = solutions
            .iter()
            .filter(|&&node| attribute(node, "tag") == Some(tag));
        nodes.find_map(|&node| source_of(package, node).ok())
    };
    problem.programs.reference = tagged("main").or_else(|| tagged("accepted"));
}

/// Reads the solutions, once the tests are in their groups.
pub fn read<'a>(
    package: &PolygonPackage,
    testset: Node<'a, 'a>,
    gives_points: bool,
    problem: &mut Problem,
) {
    for node in all(package.root_element, SOLUTIONS) {
        let tags = SolutionTags::of(node, attribute(testset, "name").unwrap_or("tests"));
        if tags.overall == "do-not-run" {
            continue;
        }
        let relative = first(node, "source").and_then(|source| attribute(source, "path"));
        let relative = relative.unwrap_or_default();
        let name = relative.strip_prefix("solutions/").unwrap_or(relative);
        let submission = || -> Result<_> {
            Ok(Submission {
                name: name.to_owned(),
                program: source_of(package, node)?,
                expectation: tags
                    .expectation(problem, gives_points)
                    .map_err(|why| package.error(node, why))?,
                further_expectations: Vec::new(),
            })
        };
        let submission = submission();
        let part = format!("the solution {name}");
        let read = or_warn(submission, &part, &mut problem.warnings);
        problem.programs.submissions.extend(read);
    }
    let folder = package.root.optional("solutions");
    problem.programs.submissions_dir =
        or_warn(folder, "solutions/", &mut problem.warnings).flatten();
}

/// What a solution is declared to get on the test set that is judged.
struct SolutionTags<'a> {
    overall: &'a str,
    /// Groups, each with the tag that holds there instead.
    by_group: Vec<(&'a str, &'a str)>,
}

/// The only ways in which a solution with this tag may fail, and whether it must fail.
fn failures(tag: &str) -> Result<(&'static [Verdict], bool), String> {
    Ok(match tag {
        "main" | "accepted" => (&[], false),
        "rejected" | "failed" => (ANY_FAILURE, true),
        "do-not-run" => (ANY_FAILURE, false),
        "wrong-answer" => (&[WrongAnswer, PresentationError], true),
        "presentation-error" => (&[PresentationError], true),
        "time-limit-exceeded" => (&[TimeLimit], true),
        "time-limit-exceeded-or-accepted" => (&[TimeLimit], false),
        "memory-limit-exceeded" => (&[MemoryLimit], true),
        "time-limit-exceeded-or-memory-limit-exceeded" => (&[TimeLimit, MemoryLimit], true),
        "runtime-error" => (&[RuntimeError], true),
        _ => return Err(format!("the tag `{tag}` is unknown")),
    })
}

impl<'a> SolutionTags<'a> {
    fn of(solution: Node<'a, 'a>, testset: &str) -> Self {
        let mut tags = Self {
            overall: attribute(solution, "tag").unwrap_or_default(),
            by_group: Vec::new(),
        };
        for extra in all(solution, "extra-tags/extra-tag") {
            let tag = attribute(extra, "tag").unwrap_or_default();
            match (attribute(extra, "testset"), attribute(extra, "group")) {
                (Some(other), _) if other != testset => {}
                (_, Some(group)) => tags.by_group.push((group, tag)),
                (_, None) => tags.overall = tag,
            }
        }
        tags
    }

    fn expectation(&self, problem: &Problem, gives_points: bool) -> Result<Expectation, String> {
        let has_maximum = !problem.scoring.scored || problem.scoring.groups[0].max_points.is_some();
        match self.overall {
            "main" | "accepted" => return Ok(Expectation::Accepted),
            "rejected" | "failed" if self.by_group.is_empty() && has_maximum => {
                return Ok(Expectation::Rejected);
            }
            _ => {}
        }
        // A partial result counts as a wrong answer in a tag, but its verdict here is AC.
        let may_be_partial = |verdicts: &[Verdict]| gives_points && verdicts.contains(&WrongAnswer);
        let tests_in = |wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
            let tests = problem.tests.iter();
            let tests = tests.filter(|test| wanted(&problem.scoring.groups[test.group.0].name));
            tests.map(|test| test.name.to_string()).collect()
        };
        let permitted = |verdicts: &[Verdict]| [&[Accepted][..], verdicts].concat();

        let mut declared = DeclaredExpectation {
            text: self.overall.to_owned(),
            ..DeclaredExpectation::default()
        };
        let (verdicts, must_fail) = failures(self.overall)?;
        let mut overall = TestRule::default();
        if must_fail && may_be_partial(verdicts) {
            declared.full_score = Some(false);
        } else if must_fail {
            overall.required = verdicts.to_vec();
        }
        if self.by_group.is_empty() {
            overall.permitted = permitted(verdicts);
        } else {
            let others = tests_in(&|name| self.by_group.iter().all(|&(group, _)| group != name));
            let elsewhere = rule(others, permitted(verdicts), &[]);
            declared.rules.extend(elsewhere);
        }
        declared.rules.push(overall);
        for &(group, tag) in &self.by_group {
            let (verdicts, must_fail) = failures(tag)?;
            let is_required = must_fail && !may_be_partial(verdicts);
            let required = if is_required { verdicts } else { &[] };
            let tests = tests_in(&|name| name == group);
            let in_group = rule(tests, permitted(verdicts), required);
            declared.rules.extend(in_group);
            declared.text += &format!(", {tag} in the group {group}");
        }
        Ok(Expectation::Declared(Box::new(declared)))
    }
}

/// A rule about these tests, if there are any.
fn rule(mut tests: Vec<String>, permitted: Vec<Verdict>, required: &[Verdict]) -> Option<TestRule> {
    Some(TestRule {
        scope: tests.pop()?,
        more_scopes: tests,
        permitted,
        required: required.to_vec(),
        ..TestRule::default()
    })
}
