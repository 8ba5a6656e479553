//! Passes over most inputs of a search quickly, in warm boxes. It finds no failure itself.

use std::collections::HashMap;

use engine::{InputSource, OutputChecker, TOOL_LIMITS, WarmExecutor, suits_warm_box};
use problem::{Problem, ProgramRef};

use super::plan::StressCase;
use super::programs::StressPrograms;

pub struct Sifter<'a> {
    problem: &'a Problem,
    generators: HashMap<&'a ProgramRef, WarmExecutor<'a>>,
    reference: Option<WarmExecutor<'a>>,
    submission: WarmExecutor<'a>,
    checker: OutputChecker<'a>,
}

impl<'a> Sifter<'a> {
    pub fn new(programs: &'a StressPrograms) -> Self {
        let problem = programs.context.problem;
        let warm = |program, limits| {
            programs
                .context
                .engine
                .warm_executor(program, limits, problem.hidden_paths())
        };
        let tools = programs.tools.0.iter();
        Self {
            problem,
            generators: tools
                .map(|(source, program)| (source, warm(program, TOOL_LIMITS)))
                .collect(),
            reference: (programs.reference.as_ref())
                .map(|program| warm(program, programs.reference_limits(program))),
            submission: warm(&programs.submission, programs.limits),
            checker: programs
                .built_tools
                .test_runner(&programs.submission, programs.limits)
                .output_checker,
        }
    }

    pub fn generate(&mut self, case: &StressCase) -> Option<Vec<u8>> {
        let StressCase::Generated(case) = case else {
            return None;
        };
        let generator = self.generators.get_mut(&case.recipe.program)?;
        let input = generator
            .output(&case.args(), &[])
            .filter(|input| !input.is_empty())?;
        if self.problem.judging.normalize {
            return problem::text::normalize_text(&input).ok();
        }
        Some(input)
    }

    /// Whether the submission clearly passes on this input.
    pub fn passes(&mut self, case: &StressCase, input: &[u8]) -> bool {
        let mut test = case.test(self.problem, input);
        let settings = test.settings.clone();
        if !suits_warm_box(self.problem, &test) {
            return false;
        }
        if let Some(reference) = &mut self.reference {
            let Some(answer) = reference.output(&settings.args, input) else {
                return false;
            };
            test.answer = Some(answer.into());
        }
        let output = self.submission.output(&settings.args, input);
        output.is_some_and(|output| {
            self.checker
                .check(&test, InputSource::Bytes(&output))
                .is_perfect()
        })
    }
}
