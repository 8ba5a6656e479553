//! A source as tokens, with whole operators and matched brackets.

use std::ops::Range;

use lexer::Class;

use super::Grammar;

/// The scanners recurse into brackets.
const MAX_DEPTH: usize = 100;
/// The most tokens between the angle brackets of a type.
const MAX_TYPE_TOKENS: usize = 60;
/// Operators of several characters, the longer ones first.
const OPERATORS: &str = ">>>= >>> <<= >>= **= //= ..= ... <=> << >> <= >= == != && || ++ -- += -= \
    *= /= %= &= |= ^= -> => :: := ** // ..";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, of a type too.
    Name,
    Keyword,
    /// A number, a string, or a word such as `true`.
    Literal,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub kind: Kind,
    /// The index of the token that closes this bracket, which may be a type's `<`.
    pub close: Option<usize>,
    /// Whether this is the first token of its line.
    pub starts_line: bool,
    /// Whether it is part of a C directive.
    in_directive: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether the text is one of some words, which are separated by spaces.
    pub fn is_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.text)
    }

    /// The value and the type suffix of a decimal integer, which may be written as `2e5`.
    pub fn integer(&self) -> Option<(i64, &str)> {
        let is_digit = |c: char| c.is_ascii_digit() || c == '_' || c == '\'';
        let length = self.text.find(|c| !is_digit(c)).unwrap_or(self.text.len());
        let (digits, suffix) = self.text.split_at(length);
        if self.kind != Kind::Literal || !digits.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let value: i64 = digits.replace(['_', '\''], "").parse().ok()?;
        if let Some(exponent) = suffix.strip_prefix(['e', 'E']) {
            let scale = 10_i64.checked_pow(exponent.parse().ok()?)?;
            return Some((value.checked_mul(scale)?, ".0"));
        }
        let is_decimal = digits == "0" || !digits.starts_with('0');
        let is_type = suffix.is_empty() || suffix.starts_with(['l', 'L', 'u', 'U', 'i']);
        (is_decimal && is_type).then_some((value, suffix))
    }
}

pub struct Tokens<'a> {
    pub source: &'a str,
    pub grammar: Grammar,
    /// The code, without C's directives and conditional sections.
    pub code: Vec<Token<'a>>,
    /// All tokens, with single characters of punctuation and no matched brackets.
    pub all: Vec<Token<'a>>,
}

fn read_tokens(source: &str, grammar: Grammar) -> Option<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut position = 0;
    let mut starts_line = true;
    let mut in_directive = false;
    for lexer::Token { text, class } in lexer::tokens(source, grammar.language_id())? {
        let start = position;
        position += text.len();
        if text.trim().is_empty() || class == Some(Class::Comment) || text == "\\" {
            let is_continued = source[..start].ends_with('\\');
            starts_line |= text.contains('\n') && !is_continued;
            continue;
        }
        if starts_line {
            in_directive = grammar.is_c() && text.starts_with('#');
        }
        let is_word = text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let kind = match class {
            Some(Class::Keyword) if !["this", "self"].contains(&text) => Kind::Keyword,
            Some(Class::String | Class::Constant) => Kind::Literal,
            _ if is_word => Kind::Name,
            _ => Kind::Symbol,
        };
        tokens.push(Token {
            text,
            start,
            kind,
            close: None,
            starts_line: std::mem::take(&mut starts_line),
            in_directive,
        });
    }
    Some(tokens)
}

/// Leaves out directives and what they make conditional, which is usually code for debugging.
fn without_directives<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut depth = 0_usize;
    let is_code = |token: &&Token| {
        if token.in_directive && token.starts_line {
            match token.text[1..].trim_start() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        !token.in_directive && depth == 0
    };
    tokens.iter().filter(is_code).copied().collect()
}

/// The index of the `>` that ends a type's arguments, if the `<` at `open` starts some.
fn type_arguments_end(tokens: &[Token], open: usize) -> Option<usize> {
    let before = tokens[..open].last()?;
    if before.kind == Kind::Literal || before.is_any(") ] <") {
        return None;
    }
    let mut angles = 0;
    let mut brackets = 0_usize;
    for (index, token) in tokens.iter().enumerate().skip(open).take(MAX_TYPE_TOKENS) {
        let next = tokens
            .get(index + 1)
            .filter(|next| next.start == token.end());
        match token.text {
            "<" | "&" if next.is_some_and(|next| next.is_any("< & =")) => return None,
            "<" => angles += 1,
            ">" if angles > 1 => angles -= 1,
            ">" => return (brackets == 0 && next.is_none_or(|n| n.text != "=")).then_some(index),
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets = brackets.checked_sub(1)?,
            ";" if brackets > 0 => {}
            "," | ":" | "*" | "&" | "." | "?" => {}
            "and" | "or" => return None,
            _ if token.kind == Kind::Symbol && !token.text.starts_with('\'') => return None,
            _ => {}
        }
    }
    None
}

/// Joins the characters of operators, and matches brackets.
fn structure<'a>(
    source: &'a str,
    single: &[Token<'a>],
    grammar: Grammar,
) -> Option<Vec<Token<'a>>> {
    let mut tokens: Vec<Token> = Vec::new();
    // Each open bracket's index in `tokens`, and for a `<` the index of its `>` in `single`.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let mut index = 0;
    while let Some(mut token) = single.get(index).copied() {
        let angle_end = (token.text == "<" && grammar != Grammar::Python && grammar != Grammar::C)
            .then(|| type_arguments_end(single, index))
            .flatten();
        let ends_angle = open.last().is_some_and(|(_, end)| *end == Some(index));
        let mut length = 1;
        if angle_end.is_some() || token.is_any("( [ {") {
            open.push((tokens.len(), angle_end));
        } else if ends_angle || token.is_any(") ] }") {
            let (opener, _) = open.pop()?;
            tokens[opener].close = Some(tokens.len());
        } else if token.kind == Kind::Symbol {
            let is_here = |operator: &&str| {
                source[token.start..].starts_with(operator)
                    && (grammar == Grammar::Python || !["**", "//", ":="].contains(&&operator[..2]))
            };
            if let Some(operator) = OPERATORS.split_whitespace().find(is_here) {
                length = operator.len();
                token.text = &source[token.start..][..length];
            }
        }
        if open.len() > MAX_DEPTH {
            return None;
        }
        tokens.push(token);
        index += length;
    }
    open.is_empty().then_some(tokens)
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, grammar: Grammar) -> Option<Self> {
        let all = read_tokens(source, grammar)?;
        Some(Self {
            source,
            grammar,
            code: structure(source, &without_directives(&all), grammar)?,
            all,
        })
    }

    /// The indexes of the tokens in a range that are outside its brackets, or open one.
    pub fn outer(&self, range: Range<usize>) -> Vec<usize> {
        let next = |&index: &usize| Some(self.code.get(index)?.close.unwrap_or(index) + 1);
        let indexes = std::iter::successors(Some(range.start), next);
        indexes.take_while(|&index| index < range.end).collect()
    }

    /// The tokens inside the bracket at `open`.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.code[open].close.unwrap_or(open + 1)
    }

    /// The bytes from the first to the last of some outer tokens, which must not be none.
    pub fn bytes(&self, outer: &[usize]) -> Range<usize> {
        let last = outer[outer.len() - 1];
        self.code[outer[0]].start..self.code[self.code[last].close.unwrap_or(last)].end()
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.code.get(index).map_or("", |token| token.text)
    }

    /// The start of the line that holds a byte.
    pub fn line_start(&self, position: usize) -> usize {
        self.source[..position].rfind('\n').map_or(0, |end| end + 1)
    }
}
