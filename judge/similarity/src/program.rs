//! A submission's live code, in a form that names, types and layout do not affect.

use std::ops::Range;

use crate::fingerprints::hash;
use crate::reachability::{all_clauses, live_clauses};
use crate::statements::{Layout, split};
use crate::tokens::{self, Kind, Names, Token};

/// The value of every name that the program's author chose.
pub const NAME: u32 = 0;

#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    pub text: &'a str,
    /// The ID of a language, and not of its dialect.
    pub language: &'a str,
}

/// A normalised token.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub value: u32,
    /// Which name it is, if the value is [`NAME`].
    pub name: u32,
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// One submission, ready to be compared.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) symbols: Vec<Symbol>,
    /// The symbols of each statement.
    pub(crate) statements: Vec<Range<usize>>,
    pub(crate) name_count: usize,
    /// A hash of the text itself, to rank exact copies first.
    pub(crate) text_hash: u64,
}

pub fn knows_language(language: &str) -> bool {
    lexer::tokens("", language).is_some()
}

impl Program {
    /// The files are those of one submission, so a function may be used from another of them.
    pub fn new(files: &[SourceFile]) -> Self {
        Self::read(files, false)
    }

    /// Code that everyone was given. None of it is removed as dead.
    pub fn starter(files: &[SourceFile]) -> Self {
        Self::read(files, true)
    }

    fn read(files: &[SourceFile], keeps_dead_code: bool) -> Self {
        let mut names = Names::default();
        let mut tokens = Vec::new();
        let mut statements = Vec::new();
        for (index, file) in (0..).zip(files) {
            let first = tokens.len();
            tokens.extend(tokens::read(file.text, file.language, index, &mut names));
            split(&tokens, first, Layout::of(file.language), &mut statements);
        }
        let clauses = if keeps_dead_code {
            all_clauses(&tokens, &statements)
        } else {
            live_clauses(&tokens, &statements, &names)
        };
        let mut program = Self {
            name_count: names.count(),
            text_hash: hash(
                files
                    .iter()
                    .flat_map(|file| file.text.bytes())
                    .map(u64::from),
            ),
            ..Self::default()
        };
        for clause in clauses {
            program.push_statement(&tokens[clause]);
        }
        program.symbols.shrink_to_fit();
        program
    }

    fn push_statement(&mut self, tokens: &[Token]) {
        // A declaration without a value says nothing that the variable's uses do not.
        if matches!(tokens, [only] if only.name().is_some()) {
            return;
        }
        let first = self.symbols.len();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            if let skipped @ 1.. = optional_prefix(&tokens[index..]) {
                index += skipped;
                continue;
            }
            self.symbols.push(Symbol {
                value: value(token),
                name: token.name().unwrap_or(0),
                file: token.file,
                start: token.offset,
                end: token.offset + token.text.len() as u32,
            });
            index += 1;
        }
        if first < self.symbols.len() {
            self.statements.push(first..self.symbols.len());
        }
    }
}

/// How many tokens at the start can be left out or changed freely: a type, or a qualifier.
fn optional_prefix(tokens: &[Token]) -> usize {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    match (text(0), text(1), text(2)) {
        ("std", ":", ":") | ("this", "-", ">") => 3,
        ("this" | "System", ".", _) | ("[", "]", _) => 2,
        (_, next, _) if tokens[0].kind == Kind::Type && next != "(" => 1,
        _ => 0,
    }
}

fn value(token: &Token) -> u32 {
    let mut in_field = false;
    // The fields of a format string hold names.
    let outside_fields = |byte: &u8| {
        in_field = token.kind == Kind::String && (*byte == b'{' || in_field && *byte != b'}');
        !in_field
    };
    let bytes = token
        .text
        .bytes()
        .filter(outside_fields)
        .map(|byte| match byte {
            b'\'' => b'"',
            _ => byte.to_ascii_lowercase(),
        });
    match token.kind {
        Kind::Name(_) => NAME,
        _ => (hash(bytes.map(u64::from)) >> 32) as u32 | 1,
    }
}
