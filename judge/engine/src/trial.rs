//! One submission on one test.

use anyhow::Result;
use problem::{Checker, Limits, Problem, Test};
use sandbox::Report;

use crate::{Blob, Checking, Engine, Executor, Feed, Invocation, Outcome, Program, Verdict};

/// A problem whose own programs are built, shared by all the threads that judge it.
#[derive(Debug)]
pub struct Jury<'a> {
    /// The engine that built them.
    pub engine: &'a Engine,
    /// The problem.
    pub problem: &'a Problem,
    pub(crate) checker: Option<Program>,
}

impl Engine {
    /// Builds what it takes to judge a problem.
    pub fn jury<'a>(&'a self, problem: &'a Problem) -> Result<Jury<'a>> {
        let checker = match &problem.checker {
            Checker::Builtin(_) => None,
            Checker::Program(program, _) => Some(self.build_tool(program, &problem.secrets())?),
        };
        Ok(Jury {
            engine: self,
            problem,
            checker,
        })
    }
}

impl Jury<'_> {
    /// The checker, for one thread.
    pub fn checking(&self) -> Checking<'_> {
        Checking::new(self)
    }

    /// Gets ready to judge a program on tests, in one thread.
    pub fn trial<'a>(&'a self, program: &'a Program, limits: Limits) -> Result<Trial<'a>> {
        let executor = self
            .engine
            .executor(program, limits, &self.problem.secrets())?;
        Ok(Trial {
            problem: self.problem,
            executor,
            checking: self.checking(),
        })
    }

    /// Where there are no points to share out, part of the score is not a pass.
    pub(crate) fn settle(&self, mut outcome: Outcome) -> Outcome {
        if let Some(score) = outcome
            .score
            .filter(|_| outcome.verdict == Verdict::Accepted && !outcome.is_perfect())
        {
            outcome.verdict = Verdict::WrongAnswer;
            outcome.message = format!("only {score} of the score: {}", outcome.message)
                .trim_end_matches([':', ' '])
                .into();
        }
        outcome
    }
}

/// How a program did on one test.
#[derive(Debug)]
pub struct Attempt {
    /// The verdict.
    pub outcome: Outcome,
    /// What it used, if it ran.
    pub report: Option<Report>,
    /// What it wrote, if it ran.
    pub output: Option<Blob>,
}

impl Attempt {
    pub(crate) fn failure(error: &anyhow::Error) -> Self {
        Self {
            outcome: Outcome::failure(error),
            report: None,
            output: None,
        }
    }
}

/// A program and a checker with warm sandboxes.
#[derive(Debug)]
pub struct Trial<'a> {
    problem: &'a Problem,
    executor: Executor<'a>,
    /// The checker.
    pub checking: Checking<'a>,
}

impl Trial<'_> {
    /// Says that the next test is probably the last.
    pub fn last(&mut self) {
        self.executor.last();
    }

    /// Runs the program on a test without checking its output: AC means only that it ended well.
    fn run(&mut self, test: &Test, cancelled: &dyn Fn() -> bool) -> Attempt {
        let stdin = Feed::Input(self.problem, &test.input);
        match self.executor.run(&Invocation {
            stdin,
            cancelled: Some(cancelled),
            ..Invocation::default()
        }) {
            Ok(run) => Attempt {
                outcome: run.failure().unwrap_or(Outcome::new(Verdict::Accepted, "")),
                report: Some(run.report),
                output: Some(run.stdout),
            },
            Err(error) => Attempt::failure(&error),
        }
    }

    /// What a reference solution of this name prints for a test. That it fails is an error.
    pub fn answer(&mut self, test: &Test, name: &str) -> Result<Vec<u8>> {
        match self.run(test, &|| false) {
            Attempt {
                outcome:
                    Outcome {
                        verdict: Verdict::Accepted,
                        ..
                    },
                output: Some(output),
                ..
            } => Ok(output.to_vec()?),
            Attempt { outcome, .. } => {
                anyhow::bail!(
                    "the reference solution {name} gets {}: {}",
                    outcome.verdict,
                    outcome.message
                )
            }
        }
    }

    /// Runs the program on a test and checks its output.
    pub fn judge(&mut self, test: &Test, cancelled: &dyn Fn() -> bool) -> Attempt {
        let mut attempt = self.run(test, cancelled);
        if let (Verdict::Accepted, Some(output)) = (attempt.outcome.verdict, &attempt.output) {
            attempt.outcome = self.checking.check(test, Feed::Blob(output));
        }
        attempt
    }
}
