//! The versions of the ICPC package format.

use problem::{Error, Problem};

use crate::convert::unsupported::cannot_convert;

/// A version of the ICPC package format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IcpcVersion {
    /// The version `2025-09`.
    Current,
    Legacy,
    /// The part of `legacy` that DOMjudge imports, with its extensions.
    Domjudge,
}

impl IcpcVersion {
    /// Returns the one of two values that applies to this version. DOMjudge counts as legacy.
    pub(super) fn pick<T>(self, current: T, legacy: T) -> T {
        if self == Self::Current {
            current
        } else {
            legacy
        }
    }

    /// Returns the error for a feature that only `2025-09` has.
    pub(super) fn lacks(self, problem: &Problem, feature: &str) -> Error {
        cannot_convert(problem, format!("{} has no {feature}", self.name()))
            .help("use --format 2025-09".to_owned())
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Current => "the 2025-09 format",
            Self::Legacy => "the legacy format",
            Self::Domjudge => "the DOMjudge format",
        }
    }
}
