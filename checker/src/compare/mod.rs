//! The one comparator behind `tokens`, `lines`, `exact` and `floats`.
//!
//! Output and answer are walked together as bytes, and tokens are looked at only where the bytes
//! differ. Throughout, what lies behind the two cursors is equivalent, so both are between tokens
//! or both are equally far into one.

mod scan;
mod token;

use std::io::Read;

use crate::bytes::{is_blank, is_space, name_separator};
use crate::outcome::{Rejection, Role};
use crate::stream::{Position, Stream};
use token::Tokens;
pub(crate) use token::Tolerance;

/// What a difference in white space means.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spacing {
    /// Nothing, so long as the tokens stay apart.
    Free,
    /// Nothing at the end of a line or of the file, and a wrong answer elsewhere.
    FreeAtLineEnds,
    /// A wrong answer.
    Significant,
    /// A presentation error, unless a token differs too.
    Presentation,
}

pub(crate) struct Rules {
    pub case_sensitive: bool,
    pub spacing: Spacing,
    pub tolerance: Option<Tolerance>,
}

pub(crate) fn compare(
    output: &mut dyn Read,
    answer: &mut dyn Read,
    rules: Rules,
) -> Result<(), Rejection> {
    Comparison {
        output: Stream::new(output, Role::Output),
        answer: Stream::new(answer, Role::Answer),
        rules,
        tokens: Tokens::default(),
        presentation_error: None,
    }
    .run()
}

struct Comparison<O, A> {
    output: Stream<O>,
    answer: Stream<A>,
    rules: Rules,
    tokens: Tokens,
    /// Held back until the end, since a wrong token outranks it.
    presentation_error: Option<String>,
}

impl<O: Read, A: Read> Comparison<O, A> {
    fn run(mut self) -> Result<(), Rejection> {
        self.skip_byte_order_marks()?;
        loop {
            let (output, answer) = (self.output.ahead()?, self.answer.ahead()?);
            let (in_output, in_answer) = scan::agreement(output, answer, self.rules.spacing);
            self.output.advance(in_output);
            self.answer.advance(in_answer);

            let (found, expected) = (self.output.peek()?, self.answer.peek()?);
            if found.is_none() && expected.is_none() {
                let error = self.presentation_error.map(Rejection::presentation_error);
                return error.map_or(Ok(()), Err);
            }
            if found != expected {
                self.settle(found, expected)?;
            }
        }
    }

    fn skip_byte_order_marks(&mut self) -> Result<(), Rejection> {
        let found = self.output.skip_byte_order_mark()?;
        let expected = self.answer.skip_byte_order_mark()?;
        if self.rules.spacing == Spacing::Presentation && found != expected {
            let [expected, found] = if found {
                ["no byte order mark", "one"]
            } else {
                ["a byte order mark", "none"]
            };
            self.hold_presentation_error(difference(Position::START, expected, found));
        }
        Ok(())
    }

    /// Moves past the two different bytes at the cursors, or rejects the output.
    fn settle(&mut self, found: Option<u8>, expected: Option<u8>) -> Result<(), Rejection> {
        let lower = |byte: Option<u8>| byte.map(|byte| byte.to_ascii_lowercase());
        if !self.rules.case_sensitive && lower(found) == lower(expected) {
            self.output.advance(1);
            self.answer.advance(1);
            return Ok(());
        }
        let inside_token = is_token_byte(self.output.behind().last().copied());
        let tokens_differ = if inside_token {
            is_token_byte(found) || is_token_byte(expected)
        } else {
            is_token_byte(found) && is_token_byte(expected)
        };
        if tokens_differ {
            return self
                .tokens
                .settle(&mut self.output, &mut self.answer, self.rules.tolerance);
        }
        match self.rules.spacing {
            Spacing::Free => self.skip_space(),
            Spacing::FreeAtLineEnds => self.skip_line_ends(found, expected),
            Spacing::Significant => Err(self.wrong_answer_here()?),
            Spacing::Presentation => {
                // Naming a token would consume it, and it has yet to be compared.
                let name = |byte| {
                    if is_token_byte(byte) {
                        "the next token"
                    } else {
                        name_separator(byte)
                    }
                };
                let message = difference(self.output.position(), name(expected), name(found));
                self.hold_presentation_error(message);
                self.skip_space()
            }
        }
    }

    fn hold_presentation_error(&mut self, message: String) {
        self.presentation_error = Some(message);
        self.rules.spacing = Spacing::Free;
    }

    /// Skips to the next token of both files, or to the end of both.
    fn skip_space(&mut self) -> Result<(), Rejection> {
        self.output.skip_while(is_space)?;
        self.answer.skip_while(is_space)?;
        if self.output.peek()?.is_none() == self.answer.peek()?.is_none() {
            Ok(())
        } else {
            Err(self.wrong_answer_here()?)
        }
    }

    /// Skips to the end of the line in both files, provided that only white space is left on it.
    fn skip_line_ends(&mut self, found: Option<u8>, expected: Option<u8>) -> Result<(), Rejection> {
        let skipped = self.output.skip_while(is_blank)?;
        self.answer.skip_while(is_blank)?;
        match (self.output.peek()?, self.answer.peek()?) {
            (Some(b'\n'), Some(b'\n')) => Ok(()),
            (None, _) | (_, None) => self.skip_space(),
            (Some(b'\n'), _) | (_, Some(b'\n')) => Err(self.wrong_answer_here()?),
            // Both lines go on, so the fault is the white space itself.
            _ => {
                let position = self.output.position().back(skipped);
                let expected = describe(expected, &mut self.answer)?;
                let found = describe(found, &mut self.output)?;
                Err(Rejection::wrong_answer(difference(
                    position, &expected, &found,
                )))
            }
        }
    }

    fn wrong_answer_here(&mut self) -> Result<Rejection, Rejection> {
        let position = self.output.position();
        let (expected, found) = (self.answer.describe_next()?, self.output.describe_next()?);
        Ok(Rejection::wrong_answer(difference(
            position, &expected, &found,
        )))
    }
}

fn is_token_byte(byte: Option<u8>) -> bool {
    byte.is_some_and(|byte| !is_space(byte))
}

/// Words for the separator `byte`, or else for the token at the cursor, which starts with it.
fn describe(byte: Option<u8>, stream: &mut Stream<impl Read>) -> Result<String, Rejection> {
    if is_token_byte(byte) {
        stream.describe_next()
    } else {
        Ok(name_separator(byte).to_owned())
    }
}

fn difference(position: Position, expected: &str, found: &str) -> String {
    format!("{position}: expected {expected}, found {found}")
}
