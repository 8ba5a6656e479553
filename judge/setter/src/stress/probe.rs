//! Tries one input on the submission.

use anyhow::{Result, bail};
use engine::{Outcome, Verdict};
use problem::Test;

use crate::bench::{Bench, Solver, Validity};

pub struct Failure {
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub outcome: Outcome,
}

/// One thread's warm sandboxes.
pub struct Probe<'a> {
    pub bench: Bench<'a>,
    pub reference: Option<Solver<'a>>,
    pub submission: Solver<'a>,
}

impl Probe<'_> {
    pub fn validate(&mut self, input: &[u8]) -> Result<Validity> {
        self.bench
            .validate(&self.submission.problem().loose_test(input.to_vec().into()))
    }

    /// How the submission fails on an input, if it does. The jury's failures are errors.
    pub fn run(&mut self, input: &[u8]) -> Result<Option<Failure>> {
        let mut test: Test = self.submission.problem().loose_test(input.to_vec().into());
        let answer = self
            .reference
            .as_mut()
            .map(|reference| reference.solve(&test))
            .transpose()?;
        test.answer = answer.clone().map(Into::into);
        let attempt = self.submission.trial()?.judge(&test, &|| false);
        match attempt.outcome.verdict {
            Verdict::Accepted => Ok(None),
            Verdict::JudgeError => bail!(attempt.outcome.message),
            _ => {
                let output = attempt
                    .output
                    .map(|output| output.to_vec())
                    .transpose()?
                    .unwrap_or_default();
                Ok(Some(Failure {
                    input: input.to_vec(),
                    output,
                    answer,
                    outcome: attempt.outcome,
                }))
            }
        }
    }
}
