//! Splits tokens into nested statements, by punctuation and indentation alone. Any tokens give
//! statements, valid code or not.

use std::ops::Range;

use crate::tokens::{Kind, Token};

/// A simple statement, or the header of a block. Those of its block follow it in the list.
#[derive(Clone, Debug)]
pub struct Statement {
    pub tokens: Range<usize>,
    pub parent: Option<usize>,
    pub has_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Braces make blocks, and semicolons end statements.
    Semicolons,
    /// Braces make blocks, and line ends end statements too.
    Lines,
    Indentation,
}

impl Layout {
    pub fn of(language: &str) -> Self {
        match language {
            "c" | "cpp" | "java" | "rust" | "csharp" | "d" | "php" | "perl" | "pascal" => {
                Self::Semicolons
            }
            "python3" | "pypy3" | "nim" => Self::Indentation,
            _ => Self::Lines,
        }
    }
}

struct OpenBlock {
    header: usize,
    /// The brackets that were open around the block, as around a lambda.
    brackets: usize,
    indent: u32,
}

struct Splitter<'a> {
    statements: &'a mut Vec<Statement>,
    blocks: Vec<OpenBlock>,
    start: usize,
    brackets: usize,
    indent: u32,
}

impl Splitter<'_> {
    /// Ends the current statement before `end`, and starts the next one at `next`.
    fn split(&mut self, end: usize, next: usize, has_block: bool) {
        if self.start < end || has_block {
            self.statements.push(Statement {
                tokens: self.start..end,
                parent: self.blocks.last().map(|block| block.header),
                has_block,
            });
        }
        if has_block {
            self.blocks.push(OpenBlock {
                header: self.statements.len() - 1,
                brackets: std::mem::take(&mut self.brackets),
                indent: self.indent,
            });
        }
        self.start = next;
    }
}

/// Whether a line end between these tokens is only layout.
fn continues(before: &Token, after: &Token) -> bool {
    let is_operator = before.kind == Kind::Punctuation && !")]}+->".contains(before.text);
    is_operator || matches!(after.text, "." | "{")
}

/// Appends the statements of one file, which has the tokens from `first` on.
pub fn split(tokens: &[Token], first: usize, layout: Layout, statements: &mut Vec<Statement>) {
    let mut at = Splitter {
        statements,
        blocks: Vec::new(),
        start: first,
        brackets: 0,
        indent: 0,
    };
    let has_braces = layout != Layout::Indentation;
    let mut in_directive = false;
    for (index, token) in tokens.iter().enumerate().skip(first) {
        let next = index + 1;
        if let Some(indent) = token.indent {
            let ends_statement = match layout {
                Layout::Semicolons => in_directive || token.kind == Kind::Directive,
                Layout::Lines => {
                    at.brackets == 0 && index > first && !continues(&tokens[index - 1], token)
                }
                Layout::Indentation => at.brackets == 0,
            };
            if ends_statement {
                at.split(index, index, false);
                at.indent = indent;
                while at
                    .blocks
                    .pop_if(|block| !has_braces && block.indent >= indent)
                    .is_some()
                {}
            }
            in_directive = token.kind == Kind::Directive;
        }
        if in_directive {
            continue;
        }
        let head = &tokens[at.start];
        match token.text {
            "{" if has_braces => at.split(index, next, true),
            "}" if has_braces => {
                at.split(index, next, false);
                at.brackets = at.blocks.pop().map_or(0, |block| block.brackets);
            }
            "(" | "[" | "{" => at.brackets += 1,
            ")" | "]" | "}" => {
                at.brackets = at.brackets.saturating_sub(1);
                // A body without braces is a statement of its own, as it would be with them.
                let ends_condition = has_braces
                    && at.brackets == 0
                    && head.is_keyword(&["if", "for", "while"])
                    && tokens[at.start + 1].text == "(";
                let starts_body =
                    |body: &Token| body.kind != Kind::Punctuation && body.text != "in";
                if ends_condition && tokens.get(next).is_some_and(starts_body) {
                    at.split(next, next, false);
                }
            }
            _ if at.brackets > 0 => {}
            ";" => at.split(index, next, false),
            ":" if !has_braces && head.kind == Kind::Keyword => at.split(index, next, true),
            // What is left of `public:` without its modifier.
            ":" if at.start == index => at.start = next,
            "else" | "do" | "then" | "begin"
                if has_braces
                    && token.kind == Kind::Keyword
                    && tokens.get(next).is_some_and(|body| body.text != "{") =>
            {
                at.split(next, next, false);
            }
            _ => {}
        }
    }
    at.split(tokens.len(), tokens.len(), false);
}
