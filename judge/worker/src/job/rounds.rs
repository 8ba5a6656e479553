//! Combines the reports of a search's rounds.

use std::collections::BTreeSet;

use protocol::{DisputedInput, HardeningReport};
use setter::Gap;

const MAX_ACCEPTED_OUTPUTS: usize = 3;

/// Keeps the smallest input for each solution.
fn merge_disputed(all: &mut Vec<DisputedInput>, new: Vec<DisputedInput>) {
    all.extend(new);
    all.sort_by_key(|disputed| (disputed.path.clone(), disputed.input.size));
    all.dedup_by(|a, b| a.path == b.path);
}

/// Adds a round, which had the tests found so far among the problem's own.
pub fn merge(total: &mut HardeningReport, round: HardeningReport) {
    total.rounds += 1;
    total.inputs += round.inputs;
    total.group = round.group;
    total.found.extend(round.found);
    total.uncaught_submissions = round.uncaught_submissions;
    merge_disputed(&mut total.disagreements, round.disagreements);
    merge_disputed(&mut total.over_limits, round.over_limits);
    let mut seen = BTreeSet::new();
    total.warnings.extend(round.warnings);
    total
        .warnings
        .retain(|warning| seen.insert(warning.clone()));
    let mut seen = BTreeSet::new();
    let outputs = &mut total.accepted_outputs;
    outputs.extend(round.accepted_outputs);
    outputs.sort_by_key(|found| found.input.len() + found.output.len());
    outputs.retain(|found| seen.insert(found.output.clone()));
    outputs.truncate(MAX_ACCEPTED_OUTPUTS);

    let gaps = total.found.iter().flat_map(|test| &test.closes);
    let closed = BTreeSet::from_iter(gaps.filter_map(|gap| match gap {
        Gap::Mutant(diff) => Some(diff),
        _ => None,
    }));
    // A round that tried every mutant has the last word on each.
    if round.untried == 0 {
        total.survivors.clear();
    }
    total.survivors.retain(|diff| !closed.contains(diff));
    total.survivors.extend(round.survivors);
    total.survivors.sort();
    total.survivors.dedup();
    // A round does not name the mutants that the tests caught, so the rounds' overlap is unknown.
    let passed = total.survivors.len() + closed.len();
    total.mutants = total.mutants.max(round.mutants).max(passed);
    total.untried = (round.mutants + round.untried).saturating_sub(total.mutants);
    total.caught_before = total.mutants - passed;
    total.caught_after = total.mutants - total.survivors.len();
}

#[cfg(test)]
mod tests {
    use protocol::{Digest, ProposedTest, StoredText};
    use setter::MutantDiff;

    use super::*;

    fn mutant(line: usize) -> MutantDiff {
        MutantDiff {
            path: "a.c".into(),
            line,
            from: "<".into(),
            to: "<=".into(),
        }
    }

    /// A round that tried 6 of 10 mutants.
    fn round(caught: usize, survivors: &[usize]) -> HardeningReport {
        let test = ProposedTest {
            input: StoredText {
                text: String::new(),
                size: 0,
                file: Digest::of(b""),
            },
            answer: None,
            origin: String::new(),
            closes: vec![Gap::Mutant(mutant(caught))],
        };
        HardeningReport {
            mutants: 6,
            untried: 4,
            found: vec![test],
            survivors: survivors.iter().copied().map(mutant).collect(),
            ..HardeningReport::default()
        }
    }

    #[test]
    fn a_later_round_catches_a_survivor_and_forgets_no_other() {
        let mut total = HardeningReport::default();
        merge(&mut total, round(1, &[2, 3]));
        assert_eq!((total.caught_before, total.caught_after), (3, 4));
        merge(&mut total, round(2, &[4]));
        assert_eq!(total.survivors, [mutant(3), mutant(4)]);
        assert_eq!((total.caught_before, total.caught_after), (2, 4));
        assert_eq!((total.found.len(), total.untried), (2, 4));
    }
}
