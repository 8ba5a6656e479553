//! Judges one output with a problem's checker.

use anyhow::{Context, Result};
use problem::{Checker, Problem, Test};

use crate::{Executor, Feed, Jury, Outcome, TOOL_LIMITS, protocol};

/// What a checker is shown.
#[derive(Clone, Copy, Debug)]
pub struct Checked<'a> {
    /// The test's input.
    pub input: Feed<'a>,
    /// The output to be judged.
    pub output: Feed<'a>,
    /// The jury's answer, if there is one.
    pub answer: Option<Feed<'a>>,
}

impl<'a> Checked<'a> {
    /// An output for a test.
    pub fn of(problem: &'a Problem, test: &'a Test, output: Feed<'a>) -> Self {
        let answer = test
            .answer
            .as_ref()
            .map(|answer| Feed::Answer(problem, answer));
        Self {
            input: Feed::Input(problem, &test.input),
            output,
            answer,
        }
    }
}

/// A problem's checker, for one thread to use again and again.
#[derive(Debug)]
pub struct Checking<'a> {
    jury: &'a Jury<'a>,
    executor: Option<Executor<'a>>,
}

impl<'a> Checking<'a> {
    pub(crate) fn new(jury: &'a Jury<'a>) -> Self {
        Self {
            jury,
            executor: None,
        }
    }

    /// The verdict on an output for a test.
    pub fn check(&mut self, test: &Test, output: Feed) -> Outcome {
        let files = Checked::of(self.jury.problem, test, output);
        let outcome = self
            .try_check(files)
            .unwrap_or_else(|error| Outcome::failure(&error));
        self.jury.settle(outcome)
    }

    fn try_check(&mut self, files: Checked) -> Result<Outcome> {
        let Jury {
            engine, problem, ..
        } = *self.jury;
        match &problem.checker {
            Checker::Builtin(builtin) => {
                let mut answer = files.answer.map(Feed::open).transpose()?;
                let answer = answer
                    .as_mut()
                    .map(|answer| answer as &mut dyn std::io::Read);
                // The comparators never look at the input.
                let input = if builtin.needs_answer() {
                    Feed::Empty
                } else {
                    files.input
                };
                Ok(builtin
                    .check(&mut input.open()?, &mut files.output.open()?, answer)
                    .into())
            }
            Checker::Program(_, protocol) => {
                let executor = match &mut self.executor {
                    Some(executor) => executor,
                    slot => {
                        let program = self
                            .jury
                            .checker
                            .as_ref()
                            .context("the checker is not built")?;
                        slot.insert(engine.executor(program, TOOL_LIMITS, &problem.secrets())?)
                    }
                };
                protocol::interpret(
                    *protocol,
                    &executor.run(&protocol::invocation(*protocol, files))?,
                )
            }
        }
    }
}
