//! Mutates one expression: its operators, bounds, constants, clauses and well-known calls.

use std::ops::Range;

use super::tokens::{Kind, Token, Tokens};
use super::{Edit, Grammar, Mutant, Site, SiteKind};

/// Tokens that no expression spans, as far as mutation is concerned.
const SEPARATORS: &str = "; , = += -= *= /= //= %= &= |= ^= <<= >>= >>>= **= := : => return if \
    elif else while for do case switch match let loop lambda yield throw del with move break";
const LOGIC: &str = "&& || and or";
const COMPARISONS: &str = "< <= > >= == !=";
const RANGES: &str = ".. ..=";
/// Each operator or function, and what is written for it by mistake.
const REPLACEMENTS: &[(&str, &[&str])] = &[
    ("<", &["<="]),
    ("<=", &["<", "=="]),
    (">", &[">="]),
    (">=", &[">", "=="]),
    ("==", &["<=", ">="]),
    ("!=", &["<", ">"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("&", &["|"]),
    ("|", &["&"]),
    ("^", &["|"]),
];
const FUNCTION_PAIRS: &[(&str, &str)] = &[
    ("min", "max"),
    ("any", "all"),
    ("floor", "ceil"),
    ("lower_bound", "upper_bound"),
    ("bisect_left", "bisect_right"),
    ("front", "back"),
    ("first", "last"),
];
/// From this size on, a constant is taken for a capacity, which one more or less does not change.
pub const MIN_CAPACITY: i64 = 20;

/// Where some tokens stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Value,
    /// After `if`.
    Condition,
    /// In the arguments of Python's `range`.
    Bound,
    /// In a statement that declares variables.
    Declaration,
}

/// Whether an operator after this token is a binary one.
fn ends_value(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Literal) || token.is_any("( [ { ++ -- ?")
}

/// Splits outer tokens into whole expressions, and leaves out patterns, types and declared names.
pub fn split<'o>(tokens: &Tokens, outer: &'o [usize], position: Position) -> Vec<&'o [usize]> {
    let is_rust = tokens.grammar == Grammar::Rust;
    let mut parts = Vec::new();
    let mut start = 0;
    // The tokens that end what is being left out.
    let mut skip_until = (position == Position::Declaration).then_some("= :");
    for (number, &index) in outer.iter().enumerate() {
        let token = &tokens.code[index];
        if let Some(ends) = skip_until {
            if token.is_any(ends) && (token.text != ":" || !is_rust) {
                skip_until = None;
            }
            start = number + 1;
            continue;
        }
        let opens_closure = is_rust && number == start && token.is_any("| ||");
        let is_separator = token.is_any(SEPARATORS)
            || opens_closure
            || token.text == "?" && !is_rust
            || token.text == "->" && tokens.grammar == Grammar::Java;
        // In Rust a block ends the condition before it, and is a value of its own.
        let is_block = is_rust && token.text == "{";
        if !is_separator && !is_block {
            continue;
        }
        if !token.is_any("=>") {
            parts.push(&outer[start..number]);
        }
        if is_block {
            parts.push(&outer[number..=number]);
        }
        start = number + 1;
        skip_until = match token.text {
            "|" if opens_closure => Some("|"),
            "let" => Some("="),
            "for" => Some("in"),
            "case" => Some(": ->"),
            "," if position == Position::Declaration => Some("="),
            _ => None,
        };
    }
    parts.push(&outer[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Collects the mutants of one expression.
struct Expression<'a> {
    tokens: &'a Tokens<'a>,
    outer: &'a [usize],
    edits: Vec<Edit>,
}

impl<'a> Expression<'a> {
    fn new(tokens: &'a Tokens<'a>, outer: &'a [usize]) -> Option<Self> {
        let token = |number: usize| &tokens.code[outer[number]];
        let declares = |number| {
            [number - 1, number].map(|it| token(it).kind) == [Kind::Name; 2]
                || token(number).kind == Kind::Name
                    && token(number - 1).text == "<"
                    && token(number - 1).close.is_some()
        };
        let is_unpacked = tokens.grammar == Grammar::Python && token(0).is_any("* **");
        let is_whole = ends_value(token(outer.len() - 1))
            && !is_unpacked
            && !token(0).is_any(". / % | ^ == != && || const auto")
            && !(1..outer.len()).any(declares);
        is_whole.then(|| Self {
            tokens,
            outer,
            edits: Vec::new(),
        })
    }

    fn token(&self, number: usize) -> &'a Token<'a> {
        &self.tokens.code[self.outer[number]]
    }

    fn is_operator(&self, number: usize, words: &str) -> bool {
        let token = self.token(number);
        token.is_any(words)
            && token.close.is_none()
            && (1..self.outer.len() - 1).contains(&number)
            && ends_value(self.token(number - 1))
    }

    /// The outer tokens after an operator, up to the next of those that bind no tighter.
    fn right_operand(&self, operator: usize, looser: &[&str]) -> Range<usize> {
        let is_end = |&number: &usize| looser.iter().any(|words| self.is_operator(number, words));
        let end = (operator + 1..self.outer.len()).find(is_end);
        operator + 1..end.unwrap_or(self.outer.len())
    }

    fn bytes(&self, numbers: Range<usize>) -> Range<usize> {
        self.tokens.bytes(&self.outer[numbers])
    }

    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push((range, text.into()));
    }

    /// Moves a bound by one, unless it ends in a number, which is mutated by itself.
    fn shift(&mut self, operand: Range<usize>, change: &str) {
        let is_small = |(value, _)| value < MIN_CAPACITY;
        if !operand.is_empty() && !self.token(operand.end - 1).integer().is_some_and(is_small) {
            let end = self.bytes(operand).end;
            self.replace(end..end, change);
        }
    }

    fn mutate_operator(&mut self, number: usize) {
        let token = self.token(number);
        if !self.is_operator(number, token.text) {
            return;
        }
        let replacements = REPLACEMENTS.iter().find(|(text, _)| *text == token.text);
        let is_text = |token: &Token| token.text.starts_with('"') || token.is_any("null nullptr");
        let has_text = is_text(self.token(number - 1)) || is_text(self.token(number + 1));
        for replacement in replacements.map_or(&[][..], |(_, all)| all) {
            if !has_text || token.is_any(LOGIC) {
                self.replace(token.range(), *replacement);
            }
        }
        let operand = self.right_operand(number, &[LOGIC, COMPARISONS, RANGES]);
        match token.text {
            "<" | ">=" => self.shift(operand, " - 1"),
            // Rust's two kinds of range differ in type, so they cannot replace each other.
            ".." | "..=" => {
                self.shift(operand.clone(), " - 1");
                self.shift(operand, " + 1");
            }
            ">" | "<=" => self.shift(operand, " + 1"),
            "%" => {
                let operand =
                    self.right_operand(number, &[LOGIC, COMPARISONS, "+ - * / // % << >>"]);
                let start = self.bytes(0..number).end;
                if !operand.is_empty() {
                    self.replace(start..self.bytes(operand).end, "");
                }
            }
            _ => {}
        }
    }

    /// Drops each clause of a condition, with the operator that binds it.
    fn drop_clauses(&mut self) {
        let length = self.outer.len();
        let operators = Vec::from_iter((0..length).filter(|&it| self.is_operator(it, LOGIC)));
        for clause in 0..=operators.len() {
            let before = clause.checked_sub(1).map(|previous| operators[previous]);
            let after = operators.get(clause).copied();
            let start = before.map_or(0, |operator| operator + 1);
            let binds_after =
                after.filter(|&it| before.is_none() || self.token(it).is_any("&& and"));
            let range = match (before, binds_after) {
                (_, Some(operator)) => self.token(start).start..self.token(operator + 1).start,
                (Some(operator), None) => {
                    self.bytes(0..operator).end..self.bytes(0..after.unwrap_or(length)).end
                }
                (None, None) => return,
            };
            self.replace(range, "");
        }
    }

    /// Mixes up the two variables that neighbouring comparisons have as their limits.
    fn swap_limits(&mut self) {
        let code = &self.tokens.code;
        let is_limit = |&index: &usize| {
            code[index].kind == Kind::Name
                && index > 0
                && code[index - 1].is_any("< <= > >= ..")
                && code[index - 1].close.is_none()
                && code
                    .get(index + 1)
                    .is_some_and(|it| it.is_any("; ) : { && || and or"))
        };
        const REACH: usize = 24;
        for index in self.outer.iter().copied().filter(is_limit) {
            let near = index.saturating_sub(REACH)..code.len().min(index + REACH);
            let others = near
                .filter(is_limit)
                .filter(|&it| code[it].text != code[index].text);
            if let Some(other) = others.min_by_key(|other| other.abs_diff(index)) {
                self.replace(code[index].range(), code[other].text);
            }
        }
    }

    fn mutate_operand(&mut self, number: usize) {
        let token = self.token(number);
        let index = self.outer[number];
        let is_call = self.tokens.text(index + 1) == "(";
        let is_field = number > 0 && self.token(number - 1).text == ".";
        if let Some((value, suffix)) = token.integer().filter(|_| !is_field) {
            let values = match value {
                0 => vec![1],
                1..MIN_CAPACITY => vec![value - 1, value + 1],
                _ => vec![value / 2],
            };
            for value in values {
                self.replace(token.range(), format!("{value}{suffix}"));
            }
            if suffix.eq_ignore_ascii_case("ll") || suffix == "L" {
                self.replace(token.range(), value.to_string());
            }
        }
        let pairs = FUNCTION_PAIRS.iter().filter(|_| is_call);
        for &(first, second) in pairs.chain(&[("true", "false"), ("True", "False")]) {
            if token.text == first || token.text == second {
                self.replace(
                    token.range(),
                    if token.text == first { second } else { first },
                );
            }
        }
        if token.is_any("! not") && number + 1 < self.outer.len() {
            self.replace(token.start..self.token(number + 1).start, "");
        }
        if token.is_any("abs llabs fabs sorted reversed rev") && is_call {
            let is_method = is_field && self.tokens.inside(index + 1).is_empty();
            if is_method {
                self.replace(self.bytes(number - 1..number + 2), "");
            } else {
                let is_qualified = number > 1 && self.token(number - 1).is_any(". ::");
                let start = if is_qualified { number - 2 } else { number };
                self.replace(self.bytes(start..number + 1), "");
            }
        }
    }

    fn finish(self, mutants: &mut Vec<Mutant>) {
        let site = Site {
            range: self.tokens.bytes(self.outer),
            kind: SiteKind::Expression,
        };
        let mutant = |edit| Mutant::new(Some(site.clone()), vec![edit]);
        mutants.extend(self.edits.into_iter().map(mutant));
    }
}

pub fn mutate(tokens: &Tokens, outer: &[usize], is_condition: bool, mutants: &mut Vec<Mutant>) {
    let Some(mut expression) = Expression::new(tokens, outer) else {
        return;
    };
    for number in 0..outer.len() {
        expression.mutate_operator(number);
        expression.mutate_operand(number);
    }
    expression.drop_clauses();
    expression.swap_limits();
    if is_condition {
        let constants = match tokens.grammar {
            Grammar::C => ["0", "1"],
            Grammar::Python => ["False", "True"],
            Grammar::Cpp | Grammar::Rust | Grammar::Java => ["false", "true"],
        };
        for constant in constants {
            expression.replace(tokens.bytes(outer), constant);
        }
    }
    expression.finish(mutants);
}

/// Moves an argument of `range` by one in each direction.
pub fn shift_bound(tokens: &Tokens, outer: &[usize], mutants: &mut Vec<Mutant>) {
    if let Some(mut expression) = Expression::new(tokens, outer) {
        expression.shift(0..outer.len(), " - 1");
        expression.shift(0..outer.len(), " + 1");
        expression.finish(mutants);
    }
}
