//! Removes from a problem what the user has agreed to lose in an export.

use problem::{CheckerPoints, Expectation, Limits, Problem};

use super::ExportOptions;
use super::compatibility::may_give_scores;
use crate::convert::unsupported::cannot_convert;

/// Returns the problem to export, with a warning for each loss.
pub fn simplify(
    original: &Problem,
    options: &ExportOptions,
) -> problem::Result<(Problem, Vec<String>)> {
    let mut problem = original.clone();
    let mut warnings = Vec::new();
    if options.drop_language_limits {
        let limits = &original.judging.limits;
        let describe = |own: Limits| {
            let usual = format!("{} and {}", own.time, own.memory);
            if own.output == limits.base.output {
                usual
            } else {
                format!("{usual} with {} of output", own.output)
            }
        };
        for language in limits.by_language.keys() {
            if limits.of(language) != limits.base {
                warnings.push(format!(
                    "{language} loses its limits of {} and gets {} like other languages, which can change its verdicts",
                    describe(limits.of(language)),
                    describe(limits.base)
                ));
            }
        }
        problem.judging.limits.by_language.clear();
    }
    let scoring = &original.scoring;
    if options.drop_scores && scoring.scored {
        let is_in_points =
            scoring.absolute_points || scoring.checker_points != CheckerPoints::AsGiven;
        if is_in_points && may_give_scores(original) {
            let why = "its checker gives points, so passing a test does not show a full score";
            return Err(cannot_convert(original, why));
        }
        problem.scoring.scored = false;
        // A partial score is now a wrong answer, which may come before the expected failure.
        for submission in &mut problem.programs.submissions {
            if !matches!(
                submission.expectation,
                Expectation::Accepted | Expectation::Declared(_)
            ) {
                submission.expectation = Expectation::Rejected;
            }
        }
        warnings.push(
            "the scores are left out: a submission is accepted only if it passes every test in full"
                .to_owned(),
        );
    }
    Ok((problem, warnings))
}
