//! Groups of tests, and how their results add up.

use crate::ProgramRef;

/// The flag with which testlib's programs are told a test's group.
pub const GROUP_FLAG: &str = "--group";

/// The position of a group in [`ScoringConfig::groups`](crate::ScoringConfig::groups).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(pub usize);

/// Tests and smaller groups, whose results give one result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// The group's folder below the tests. It is empty for the root group.
    pub name: String,
    /// The enclosing group, which comes earlier in the list.
    pub parent: Option<GroupId>,
    pub aggregate: Aggregation,
    /// The most that the group can earn, if that is known.
    pub max_points: Option<f64>,
    /// The group earns nothing if a test fails in any of these groups.
    pub requires: Vec<GroupId>,
    /// Whether the members after its first rejected one are left out.
    pub stop_at_failure: bool,
    /// Whether its parent disregards it, as with samples.
    pub ignored: bool,
    pub verdict: GroupVerdict,
}

impl Group {
    /// The name that follows [`GROUP_FLAG`]: `1` for `secret/1`. The root group has none.
    pub fn short_name(&self) -> Option<&str> {
        let name = self.name.strip_prefix("secret/").unwrap_or(&self.name);
        (!name.is_empty()).then_some(name)
    }
}

/// How the points of a group's members give the group's.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Aggregation {
    #[default]
    Sum,
    Min,
    Max,
    Average,
    /// The group earns all of [`Group::max_points`] if every member is accepted, or else nothing.
    AllOrNothing,
    /// A program with these arguments reads a line `VERDICT POINTS` for each member, and prints
    /// one for the group.
    Grader(ProgramRef, Vec<String>),
}

/// How the verdicts of a group's members give the group's. This never changes the verdict that is
/// reported, only the score and what a package's submissions are held to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroupVerdict {
    /// The worst failure counts instead of the first.
    pub worst: bool,
    /// One accepted member is enough.
    pub accept_if_any: bool,
    pub always_accept: bool,
    /// A group that is not accepted earns nothing.
    pub zero_if_rejected: bool,
}
