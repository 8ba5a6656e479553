//! Validates proposed inputs. Most are invalid, and a warm box refuses those quickly.

use engine::{TOOL_LIMITS, WarmExecutor, WarmRequest, WarmRun};
use problem::Test;

use super::runner::input_bytes;
use crate::context::SetterContext;
use crate::tools::{ToolRunner, ToolSet, Validity};
use crate::verify::{PrintedBound, read_bounds};

/// The exit status with which an ICPC validator accepts.
const VALID_STATUS: u8 = 42;

pub struct InputValidator<'a> {
    fresh: ToolRunner<'a>,
    /// The first validator. It lacks some arguments and files here, so it is dropped if it refuses
    /// the first valid input.
    warm: Option<WarmExecutor<'a>>,
    is_warm_trusted: bool,
}

impl<'a> InputValidator<'a> {
    pub fn new(context: SetterContext<'a>, tools: &'a ToolSet) -> Self {
        let problem = context.problem;
        let first = problem.validation.validators.first();
        let program = first.and_then(|validator| tools.0.get(&validator.program));
        let warm = |it| (context.engine).warm_executor(it, TOOL_LIMITS, problem.hidden_paths());
        Self {
            fresh: ToolRunner::new(context, tools),
            warm: program.map(warm),
            is_warm_trusted: false,
        }
    }

    fn is_refused_warm(&mut self, test: &Test) -> bool {
        let warm = self.warm.as_mut().zip(input_bytes(test));
        warm.is_some_and(|(warm, input)| {
            let run = warm.run(WarmRequest {
                args: &test.settings.validator_args,
                input,
                ..WarmRequest::default()
            });
            matches!(run, WarmRun::Failed(status) if status != Some(VALID_STATUS))
        })
    }

    /// The bounds that the validators report, or `None` if the input is not valid. Only fresh boxes
    /// can accept an input.
    pub fn validate(&mut self, test: &Test) -> Option<Vec<PrintedBound>> {
        // A found test is reported and stored as text.
        input_bytes(test).map(str::from_utf8).transpose().ok()?;
        if self.is_warm_trusted && self.is_refused_warm(test) {
            return None;
        }
        let Validity::Valid(printed) = self.fresh.validate(test).ok()? else {
            return None;
        };
        if !std::mem::replace(&mut self.is_warm_trusted, true) && self.is_refused_warm(test) {
            self.warm = None;
        }
        Some(read_bounds(&printed).collect())
    }
}
