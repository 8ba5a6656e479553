//! Inputs and outputs that are not among a problem's tests.

use anyhow::{Result, bail};
use engine::{Feed, Jury, Outcome};
use problem::Test;

use crate::bench::{Bench, Validity};
use crate::{Verified, Workshop, verify};

/// Why the problem's validators refuse a test's input, if they do.
pub fn objection(shop: Workshop, test: &Test) -> Result<Option<String>> {
    let problem = &verify::with_runnable_validators(shop, &mut Verified::default());
    let shop = Workshop { problem, ..shop };
    Ok(match Bench::new(shop, &shop.tools([])?).validate(test)? {
        Validity::Valid(_) => None,
        Validity::Invalid(reason) => Some(format!("the input is not valid: {reason}")),
    })
}

/// The test with the reference solution's answer, if it lacks one that the checker needs.
pub fn answered(shop: Workshop, jury: &Jury, mut test: Test) -> Result<Test> {
    let problem = shop.problem;
    if test.answer.is_some() || !problem.needs_answers() {
        return Ok(test);
    }
    // What the reference prints for an invalid input means nothing.
    if let Some(objection) = objection(shop, &test)? {
        bail!(objection);
    }
    let program = (shop.engine).build_solution(problem, problem.any_solution()?)?;
    let mut trial = jury.trial(&program, problem.limits.of(&program.language.id))?;
    test.answer = Some(trial.answer(&test, &program.name)?.into());
    Ok(test)
}

/// The checker's verdict on an output.
pub fn check_output(shop: Workshop, test: Test, output: Feed) -> Outcome {
    let check = |jury: Jury| Ok(jury.checking().check(&answered(shop, &jury, test)?, output));
    let outcome = shop.engine.jury(shop.problem).and_then(check);
    outcome.unwrap_or_else(|error| Outcome::failure(&error))
}
