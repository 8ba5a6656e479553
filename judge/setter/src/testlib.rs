//! What a program's source shows about its use of testlib, and testlib's log of reached bounds.

use std::collections::HashMap;

use problem::ProgramRef;

use crate::context::SetterContext;

/// The flag with which a testlib validator writes the bounds that an input reaches to a file.
pub const LOG_FLAG: &str = "--testOverviewLogFileName";
/// Stands for the value of a bound that varies within one input, such as that of `a[i] <= i`.
pub const VARYING_BOUND: &str = "?";

/// A tool's source without white space, and without `testlib.h` itself.
pub struct ToolSource(String);

impl ToolSource {
    /// A source that cannot be read counts as empty, since building it reports the cause.
    pub fn read(context: SetterContext, program: &ProgramRef) -> Self {
        let files = context
            .read_with_headers(program)
            .map(|source| source.files);
        let own = files.iter().flatten();
        let own = own.filter(|file| !file.path.ends_with("testlib.h"));
        let bytes = own.flat_map(|file| file.bytes.iter().copied());
        let bytes = Vec::from_iter(bytes.filter(|byte| !byte.is_ascii_whitespace()));
        Self(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn has_any(&self, markers: &[&str]) -> bool {
        markers.iter().any(|marker| self.0.contains(marker))
    }

    pub fn is_testlib_validator(&self) -> bool {
        self.0.contains("registerValidation(")
    }

    /// Whether testlib parses the validator's arguments, and nothing else depends on their number.
    pub fn takes_log_flag(&self) -> bool {
        self.is_testlib_validator()
            && !self.0.contains("registerValidation();")
            && self.0.matches("argc").count() == self.0.matches("argc,").count()
    }

    pub fn reads_ranges(&self) -> bool {
        self.has_any(&["inf.readInt", "inf.readLong"])
    }

    pub fn validator_reads_group(&self) -> bool {
        self.is_testlib_validator() && self.has_any(&["validator.group(", "getGroup("])
    }

    /// Whether the validator may find its group among its arguments by itself.
    pub fn may_parse_arguments(&self) -> bool {
        !self.is_testlib_validator()
            || self.has_any(&["argv[i", "argv[1", "\"--group\"", "opt<", "opt("])
    }

    /// Whether the source compares strings, but with none of these names, and parses no number.
    pub fn knows_none_of(&self, names: &[&str]) -> bool {
        let is_quoted = |name: &&str| self.0.contains(&format!("\"{name}\""));
        self.0.contains("==\"") && !self.0.contains("toi(") && !names.iter().any(is_quoted)
    }
}

/// Rewrites testlib's log as the lines that the `checker` library prints for `CHECKER_BOUNDS`.
/// Versions of testlib before 2024 log no values, and those fields are then empty.
pub fn bounds_from_log(log: &str) -> String {
    let entries = |prefix: &'static str| {
        let lines = log.lines();
        lines.filter_map(move |line| line.strip_prefix(prefix)?.rsplit_once("\":"))
    };
    let values: HashMap<_, _> = entries("constant-bounds \"").collect();
    let unlisted = if values.is_empty() { "" } else { VARYING_BOUND };
    let line = |(name, hits): (&str, &str)| {
        let [at_low, at_high] =
            ["min-value-hit", "max-value-hit"].map(|hit| u8::from(hits.contains(hit)));
        let range = values
            .get(name)
            .and_then(|range| range.trim().split_once(' '));
        let (low, high) = range.unwrap_or((unlisted, unlisted));
        format!("\nbound\t{name}\t{at_low}\t{at_high}\t{low}\t{high}\n")
    };
    entries("\"").map(line).collect()
}
