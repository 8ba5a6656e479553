//! Finds pairs of programs that share unusual code.
//!
//! A [`Program`] is made in four steps: `tokens` drops layout and comments, `statements` finds the
//! nesting, `reachability` removes dead code, and `program` replaces names by placeholders.
//! `fingerprints` hashes its small pieces. A [`Corpus`] weights each fingerprint by its rarity and
//! scores pairs, and `parts` aligns the two programs of a pair for display.

mod corpus;
mod definitions;
mod fingerprints;
mod marks;
mod parts;
mod program;
mod reachability;
mod search;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

pub use corpus::Corpus;
pub use marks::{Mark, MarkKind, Segment, marked_lines};
pub use program::{Program, SourceFile, knows_language};
pub use search::{DEFAULT_MIN_SCORE, Pair, Selection};

/// The most source text that one program should have, in bytes. More is generated code or data.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// What a reader should know before looking at any pair.
pub const CAUTION: &str = "A score says how much unusual code two programs share. It is a reason to \
    look, and no proof of copying: short solutions, and those from one lecture or book, are alike too.";
