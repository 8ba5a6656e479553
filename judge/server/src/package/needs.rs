//! The languages that a problem's own programs are in.

use engine::{Languages, Source};
use problem::{Aggregate, Checker, Mode, Problem, ProgramRef};

use crate::model::Needs;

/// What a worker needs for a problem.
#[derive(Clone, Debug)]
pub struct Needed {
    /// To judge a submission, besides that one's language.
    pub judging: Needs,
    /// To validate and answer a new input too.
    pub answering: Needs,
}

/// What a problem needs, as it is read: before its missing tests are made.
pub fn needs(problem: &Problem, languages: &Languages) -> Needed {
    let mut programs: Vec<&ProgramRef> = Vec::new();
    if let Checker::Program(program, _) = &problem.checker {
        programs.push(program);
    }
    if let Mode::Interactive(program, _) = &problem.mode {
        programs.push(program);
    }
    for group in &problem.groups {
        if let Aggregate::Grader(program, _) = &group.aggregate {
            programs.push(program);
        }
    }
    programs.extend(problem.missing.inputs.iter().map(|call| &call.program));
    let solution = problem.any_solution().ok();
    programs.extend(solution.filter(|_| !problem.missing.answers.is_empty()));
    programs.dedup();
    let of = |programs: &[&ProgramRef]| {
        let language = |program: &&ProgramRef| {
            let id = &Source::read_with_headers(program, languages)
                .ok()?
                .language
                .id
                .clone();
            languages.get(id).is_ok().then(|| id.clone())
        };
        Needs(programs.iter().filter_map(language).collect())
    };
    let judging = of(&programs);
    programs.extend(
        problem
            .validators
            .iter()
            .map(|validator| &validator.program),
    );
    programs.extend(solution);
    Needed {
        judging,
        answering: of(&programs),
    }
}
