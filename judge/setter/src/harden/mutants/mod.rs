//! Makes mutants: copies of a solution with one small, plausible mistake each.
//!
//! The source is read as tokens and brackets, without types. A mutant may therefore not compile;
//! `schema` finds those from the compiler's message.

mod declarations;
mod expressions;
mod schema;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

pub use schema::{MUTANT_VARIABLE, Schema};
use tokens::Tokens;

/// The family of languages whose syntax a source has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    C,
    Cpp,
    Rust,
    Java,
    Python,
}

impl Grammar {
    pub fn of(language_id: &str) -> Option<Self> {
        Some(match language_id {
            "c" => Self::C,
            "cpp" => Self::Cpp,
            "rust" => Self::Rust,
            "java" => Self::Java,
            "python3" | "pypy3" => Self::Python,
            _ => return None,
        })
    }

    fn language_id(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Rust => "rust",
            Self::Java => "java",
            Self::Python => "python3",
        }
    }

    fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

/// Bytes of the source, and what replaces them.
type Edit = (Range<usize>, String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    Statement,
    Expression,
}

/// A whole expression or statement, whose version can be chosen while the program runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    range: Range<usize>,
    kind: SiteKind,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    /// The edits in the order of the source. Only a change of type has more than one.
    edits: Vec<Edit>,
    /// What holds the edits. A mutant without a site needs a build of its own.
    site: Option<Site>,
    /// Whether the statement stays as it is, but runs only the first time.
    runs_once: bool,
}

/// The lines that a mutant changes, joined into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineDiff {
    pub line: usize,
    pub from: String,
    pub to: String,
}

impl Mutant {
    fn new(site: Option<Site>, edits: Vec<Edit>) -> Self {
        Self {
            edits,
            site,
            runs_once: false,
        }
    }

    pub fn needs_own_build(&self) -> bool {
        self.site.is_none()
    }

    /// A part of the source with the edits that lie in it.
    fn apply_within(&self, source: &str, part: Range<usize>) -> String {
        let mut text = String::new();
        let mut position = part.start;
        let is_inside = |(range, _): &&Edit| part.start <= range.start && range.end <= part.end;
        for (range, replacement) in self.edits.iter().filter(is_inside) {
            text.extend([&source[position..range.start], replacement]);
            position = range.end;
        }
        text + &source[position..part.end]
    }

    pub fn apply(&self, source: &str) -> String {
        self.apply_within(source, 0..source.len())
    }

    pub fn diff(&self, source: &str) -> LineDiff {
        let edited = &self.edits[0].0;
        let start = source[..edited.start].rfind('\n').map_or(0, |end| end + 1);
        let end = source[edited.end..].find('\n');
        let end = end.map_or(source.len(), |length| edited.end + length);
        let one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let from = one_line(&source[start..end]);
        let mut to = one_line(&self.apply_within(source, start..end));
        if self.runs_once {
            to = format!("{from} # only the first time");
        } else if self.edits.last().is_some_and(|(last, _)| last.start > end) {
            to += " // and everywhere else";
        }
        LineDiff {
            line: source[..start].matches('\n').count() + 1,
            from,
            to,
        }
    }
}

/// All mutants of a source. There are none if its brackets do not match.
pub fn find_mutants(source: &str, grammar: Grammar) -> Vec<Mutant> {
    let Some(tokens) = Tokens::new(source, grammar) else {
        return Vec::new();
    };
    let mut mutants = statements::find(&tokens);
    let declared = declarations::find(&tokens, &mutants);
    mutants.extend(declared);
    mutants
}

/// The whole numbers in a source, which may be the sizes at which its behaviour changes.
pub fn constants(source: &str, grammar: Grammar) -> Vec<i64> {
    let tokens = Tokens::new(source, grammar);
    let tokens = tokens.iter().flat_map(|tokens| &tokens.all);
    tokens
        .filter_map(|token| Some(token.integer()?.0))
        .collect()
}
