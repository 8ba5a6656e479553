//! The steps that all phases share: validating and answering an input, and running a target on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use checker::Builtin;
use engine::{BuiltTools, TestRun, Verdict, WarmRun, lock};
use problem::text::{ExcerptFrom, excerpt};
use problem::{Checker, Test, TestData, TestName};

use super::programs::Programs;
use super::report::{AcceptedOutput, Disagreement};
use super::runner::{Baseline, RunOutcome, VariantRunner, input_bytes};
use super::validator::InputValidator;
use crate::context::SetterContext;
use crate::tools::ToolSet;

const MAX_ACCEPTED_OUTPUTS: usize = 3;
/// Nobody judges a larger output by eye.
const MAX_SHOWN_BYTES: usize = 4 << 10;

/// What the threads share.
pub struct Examination<'a> {
    pub context: SetterContext<'a>,
    pub built_tools: &'a BuiltTools<'a>,
    pub tools: &'a ToolSet,
    pub programs: &'a Programs,
    /// The name that every new input is given, which decides its group's settings.
    pub test_name: TestName,
    pub notes: Mutex<Notes>,
}

/// What is noticed along the way.
#[derive(Default)]
pub struct Notes {
    /// The smallest valid input that each accepted solution fails, by whether it only exceeds a limit.
    pub disagreements: BTreeMap<(usize, bool), Disagreement>,
    pub accepted_outputs: Vec<AcceptedOutput>,
    pub checker_failure: Option<String>,
}

/// How a target fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Certain,
    /// It was stopped before the time limit, since it seemed to hang.
    Hang,
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn answer_text(test: &Test) -> Option<String> {
    match &test.answer {
        Some(TestData::Bytes(bytes)) => Some(text(bytes)),
        _ => None,
    }
}

/// One thread's boxes.
pub struct Examiner<'a> {
    shared: &'a Examination<'a>,
    pub runner: VariantRunner<'a>,
    pub validator: InputValidator<'a>,
}

impl<'a> Examiner<'a> {
    pub fn new(shared: &'a Examination<'a>) -> Self {
        Self {
            shared,
            runner: VariantRunner::new(shared.built_tools, shared.programs),
            validator: InputValidator::new(shared.context, shared.tools),
        }
    }

    pub fn new_test(&self, input: &[u8]) -> Test {
        let problem = self.shared.context.problem;
        problem.new_test(self.shared.test_name.clone(), input.to_vec().into())
    }

    /// Notes a run of an accepted solution, and returns whether it passed.
    fn note_run(&self, solution: usize, test: &Test, run: &TestRun) -> bool {
        let verdict = run.outcome.verdict;
        if matches!(verdict, Verdict::Accepted | Verdict::JudgeError) {
            return verdict == Verdict::Accepted;
        }
        let is_limit = matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
        let output = run.output.as_ref().and_then(|output| output.preview().ok());
        let found = Disagreement {
            path: self.shared.programs.solutions[solution].name.clone(),
            verdict,
            message: run.outcome.message.clone(),
            input: text(input_bytes(test).unwrap_or_default()),
            output,
            answer: answer_text(test),
        };
        let all = &mut lock(&self.shared.notes).disagreements;
        let known = all
            .entry((solution, is_limit))
            .or_insert_with(|| found.clone());
        if found.input.len() < known.input.len() {
            *known = found;
        }
        false
    }

    /// Whether an accepted solution passes a test when it is judged. A failure is noted.
    pub fn confirm(&mut self, solution: usize, test: &Test) -> bool {
        let exact = self.shared.programs.solutions[solution].exact;
        let run = self.runner.judge(exact, test);
        self.note_run(solution, test, &run)
    }

    /// Adds the answer from a fresh box, unless the reference solution fails, which is noted.
    fn with_exact_answer(&mut self, mut test: Test) -> Option<Test> {
        if self.shared.context.problem.has_standalone_outputs() {
            let reference = self.shared.programs.solutions[0].exact;
            test.answer = None;
            let run = self.runner.fresh_runner(reference).run_unchecked(&test);
            self.note_run(0, &test, &run).then_some(())?;
            test.answer = Some(run.output?.to_vec().ok()?.into());
        }
        Some(test)
    }

    pub fn with_answer(&mut self, mut test: Test) -> Option<Test> {
        let reference = self.shared.programs.solutions[0].exact;
        let timeout = self.runner.time_limit(reference);
        match self.runner.run_warm(reference, &test, timeout) {
            WarmRun::Finished { output, .. } => test.answer = Some(output.into()),
            _ => return self.with_exact_answer(test),
        }
        Some(test)
    }

    /// The test with its answer, if every accepted solution passes it when it is judged.
    pub fn agreed(&mut self, test: &Test) -> Option<Test> {
        let test = self.with_exact_answer(test.clone())?;
        let solutions = self.shared.programs.solutions.iter().enumerate();
        let mut accepted = solutions.filter(|(_, solution)| solution.is_accepted);
        accepted
            .all(|(index, _)| self.confirm(index, &test))
            .then_some(test)
    }

    fn note_output(&self, target: usize, test: &Test, output: &[u8]) -> Option<()> {
        let has_one_answer = matches!(
            self.shared.context.problem.judging.checker,
            Checker::Builtin(
                Builtin::Tokens(_) | Builtin::Lines(_) | Builtin::Exact | Builtin::Floats(_)
            )
        );
        let input = input_bytes(test).filter(|_| !has_one_answer)?;
        (input.len() + output.len() <= MAX_SHOWN_BYTES).then_some(())?;
        let found = AcceptedOutput {
            mutant: self.shared.programs.targets[target].diff.clone()?,
            input: text(input),
            output: text(output),
            answer: answer_text(test)?,
        };
        if !found
            .output
            .split_whitespace()
            .eq(found.answer.split_whitespace())
        {
            let all = &mut lock(&self.shared.notes).accepted_outputs;
            all.push(found);
            all.sort_by_key(|found| found.input.len() + found.output.len());
            // One mutant, or one output, tells nothing new the second time.
            let mut mutants = BTreeSet::new();
            let mut outputs = BTreeSet::new();
            all.retain(|it| mutants.insert(it.mutant.clone()) && outputs.insert(it.output.clone()));
            all.truncate(MAX_ACCEPTED_OUTPUTS);
        }
        Some(())
    }

    /// How a target fails on its solution's baseline, if it does.
    pub fn failure(&mut self, index: usize, baseline: &Baseline) -> Option<Failure> {
        let target = &self.shared.programs.targets[index];
        let outcome = self.runner.run(target.variant, baseline);
        if let RunOutcome::Accepted {
            new_output: Some(output),
            ..
        } = &outcome
        {
            self.note_output(index, &baseline.test, output);
        }
        if baseline.is_met_by(&outcome) || self.shared.context.engine.is_cancelled() {
            return None;
        }
        match outcome {
            RunOutcome::CheckerFailed(message) => {
                let message = excerpt(&message, ExcerptFrom::Start, 3);
                lock(&self.shared.notes)
                    .checker_failure
                    .get_or_insert(message);
                Some(Failure::Certain)
            }
            RunOutcome::TimedOut if target.diff.is_some() => Some(Failure::Hang),
            RunOutcome::TimedOut => Some(Failure::Certain),
            // A verdict on a real submission comes only from a fresh box.
            _ if target.diff.is_none() => {
                let run = self.runner.judge(target.variant, &baseline.test);
                (!run.outcome.is_perfect()).then_some(Failure::Certain)
            }
            _ => Some(Failure::Certain),
        }
    }

    /// Whether a target that seemed to hang fails within the problem's time limit too.
    pub fn confirm_hang(&mut self, target: usize, test: &Test) -> bool {
        let variant = self.shared.programs.targets[target].variant;
        let baseline = Baseline::new(test.clone(), self.runner.time_limit(variant));
        !baseline.is_met_by(&self.runner.run(variant, &baseline))
    }

    /// Runs targets on a test, one for each item that is taken. The targets of a
    /// solution that fails the test itself are not run.
    pub fn failures<'s>(
        &'s mut self,
        targets: &'s [usize],
        test: &'s Test,
    ) -> impl Iterator<Item = (usize, Option<Failure>)> + 's {
        let mut baselines = BTreeMap::new();
        targets.iter().map(move |&target| {
            let solution = self.shared.programs.targets[target].solution;
            let baseline = baselines.entry(solution);
            let baseline = baseline.or_insert_with(|| self.runner.baseline(solution, test));
            (
                target,
                baseline.as_ref().and_then(|it| self.failure(target, it)),
            )
        })
    }
}
