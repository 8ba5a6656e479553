//! The outputs with which a package puts its own checker to the test.

use anyhow::Result;
use engine::{Feed, Jury, Verdict};
use problem::text::counted;

use super::Verified;

pub fn check(jury: &Jury, report: &mut Verified) -> Result<Option<String>> {
    let examples = &jury.problem.output_examples;
    let mut checking = jury.checking();
    for example in examples {
        let outcome = checking.check(&example.test, Feed::Data(&example.output));
        let accepted = outcome.verdict == Verdict::Accepted;
        if accepted != example.valid || outcome.verdict == Verdict::JudgeError {
            let duty = if example.valid { "accept" } else { "reject" };
            let fault = format!(
                "the checker must {duty} {}, but gives {}: {}",
                example.test.name, outcome.verdict, outcome.message
            );
            report.error(fault.trim_end_matches([':', ' ']));
        }
    }
    Ok((!examples.is_empty()).then(|| {
        format!(
            "the checker is right about {}",
            counted(examples.len(), "example output")
        )
    }))
}
