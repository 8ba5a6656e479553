//! Finds the bounds of the validators' ranges that no test reaches.

use std::collections::BTreeMap;

use problem::{GroupId, Problem};

use super::groups::list_groups;
use super::report::VerifyReport;
use crate::testlib::VARYING_BOUND;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Lower,
    Upper,
}

/// What a validator reports on one end of a variable's range, for one input.
pub struct PrintedBound {
    pub name: String,
    pub side: Side,
    pub reached: bool,
    pub value: String,
}

pub fn read_bounds(printed: &str) -> impl Iterator<Item = PrintedBound> {
    let read_line = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let ["bound", name, at_low, at_high, low, high] = fields[..] else {
            return None;
        };
        let ends = [(Side::Lower, at_low, low), (Side::Upper, at_high, high)];
        Some(ends.map(|(side, reached, value)| PrintedBound {
            name: name.to_owned(),
            side,
            reached: reached == "1",
            value: value.to_owned(),
        }))
    };
    printed.lines().filter_map(read_line).flatten()
}

/// One end of a variable's range, over the tests of one group.
struct Bound {
    reached: bool,
    /// The value in the last test. It is empty if the validator does not report values.
    value: String,
    /// Whether the value depends on the input, as that of `k <= n` does.
    varies: bool,
}

/// The bounds of the variables that the validators read.
#[derive(Default)]
pub struct ReachedBounds(BTreeMap<(String, Side), BTreeMap<GroupId, Bound>>);

impl ReachedBounds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Records what the validators printed for a test of this group.
    pub fn record(&mut self, group: GroupId, printed: &str) {
        for printed in read_bounds(printed) {
            let groups = self.0.entry((printed.name, printed.side)).or_default();
            let bound = groups.entry(group).or_insert_with(|| Bound {
                reached: false,
                value: printed.value.clone(),
                varies: printed.value == VARYING_BOUND,
            });
            bound.reached |= printed.reached;
            bound.varies |= bound.value != printed.value;
            bound.value = printed.value;
        }
    }

    /// Warns of each bound that is not reached. Reaching a small subtask's bound says nothing about
    /// a larger one's, so each distinct value has to be reached.
    pub fn report(&self, problem: &Problem, differs_by_group: bool, report: &mut VerifyReport) {
        for ((name, side), groups) in &self.0 {
            let is_uniform = groups
                .values()
                .map(|bound| &bound.value)
                .is_sorted_by(|a, b| a == b);
            let varies =
                groups.values().any(|bound| bound.varies) || !(is_uniform || differs_by_group);
            let is_reached = groups.values().any(|bound| bound.reached);
            let last = groups.keys().next_back();
            let mut by_value = BTreeMap::<&str, Vec<GroupId>>::new();
            for (&group, bound) in groups {
                let reaches_same = |other: &Bound| other.reached && other.value == bound.value;
                // Beside subtasks, the tests in no group are samples, which need reach nothing.
                let is_covered = if varies || !differs_by_group || group == GroupId(0) {
                    is_reached
                } else if bound.value.is_empty() && *side == Side::Upper && Some(&group) == last {
                    // Without values, only the last subtask is sure to have the full range.
                    bound.reached
                } else {
                    groups.values().any(reaches_same)
                };
                if !is_covered {
                    let value = if varies { "" } else { &bound.value };
                    by_value.entry(value).or_default().push(group);
                }
            }
            for (value, mut missed) in by_value {
                let mut message = format!("no test reaches the {side} bound of `{name}`");
                if !value.is_empty() {
                    message += &format!(", {value}");
                }
                let is_everywhere = missed.len() == groups.len();
                missed.retain(|&group| group != GroupId(0));
                if !is_everywhere && !missed.is_empty() {
                    message += &format!(", in {}", list_groups(problem, &missed));
                }
                report.warning(message);
            }
        }
    }
}
