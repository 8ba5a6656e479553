//! Walks through a source's functions, and mutates their statements.

use std::collections::HashSet;
use std::ops::Range;

use super::expressions::{self, Position};
use super::tokens::{Kind, Tokens};
use super::{Grammar, Mutant, Site, SiteKind};

/// A statement with one of these names has no effect on a right output.
const IGNORED_NAMES: &str = "assert assert! assert_eq! debug_assert! static_assert _Static_assert cerr clog stderr \
    err eprint! eprintln! debug dbg dbg! sync_with_stdio tie flush close reserve with_capacity \
    setrecursionlimit printStackTrace import raise __name__";
/// Functions that are called without their name standing in the source.
const IMPLICIT_CALLS: &str = "main run call compare compareTo equals hashCode toString cmp \
    partial_cmp eq fmt next hasNext from default drop add sub mul div neg index operator";
const ASSIGNMENTS: &str = "= += -= *= /= //= %= &= |= ^= <<= >>= >>>= **=";
const DECLARING_KEYWORDS: &str = "let const constexpr static auto final var struct register using \
    typedef type use";

#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub in_function: bool,
    pub in_loop: bool,
}

pub struct Walker<'a> {
    pub tokens: &'a Tokens<'a>,
    pub mutants: Vec<Mutant>,
    /// Variables of Java or Rust that do not compile without their assignment.
    unassigned: HashSet<&'a str>,
}

pub fn find(tokens: &Tokens) -> Vec<Mutant> {
    let mut walker = Walker {
        tokens,
        mutants: Vec::new(),
        unassigned: HashSet::new(),
    };
    match tokens.grammar {
        Grammar::Python => walker.python_module(),
        _ => walker.block(0..tokens.code.len(), Scope::default()),
    }
    walker.mutants
}

impl Walker<'_> {
    fn position(&self, outer: &[usize], words: &str) -> Option<usize> {
        (outer.iter()).position(|&index| self.tokens.code[index].is_any(words))
    }

    fn is_ignored(&self, outer: &[usize]) -> bool {
        let has_stream = |&index: &usize| match self.tokens.text(index) {
            "(" => (self.tokens.inside(index)).any(|inner| self.tokens.text(inner) == "stderr"),
            _ => false,
        };
        self.position(outer, IGNORED_NAMES).is_some() || outer.iter().any(has_stream)
    }

    /// Whether a function is never called, as much of a contestant's template is.
    fn is_unused(&self, name: usize) -> bool {
        let name = &self.tokens.code[name];
        let mut others = self.tokens.all.iter().filter(|it| it.start != name.start);
        name.kind == Kind::Name
            && !name.is_any(IMPLICIT_CALLS)
            && !name.text.starts_with("__")
            && !others.any(|other| other.text == name.text)
    }

    /// Whether a statement starts with a type and a name.
    pub fn is_declaration(&self, outer: &[usize]) -> bool {
        let code = &self.tokens.code;
        if self.tokens.grammar == Grammar::Python || outer.is_empty() {
            return false;
        }
        if code[outer[0]].kind != Kind::Name {
            return code[outer[0]].is_any(DECLARING_KEYWORDS);
        }
        let mut rest = outer[1..].iter().copied();
        while let Some(index) = rest.next() {
            match code[index].text {
                "::" | "." => drop(rest.next()),
                "<" if code[index].close.is_some() => {}
                "[" if self.tokens.inside(index).is_empty() => {}
                "*" | "&" | "const" if self.tokens.grammar.is_c() => {}
                _ => return code[index].kind == Kind::Name,
            }
        }
        false
    }

    /// Walks the statements between braces.
    pub fn block(&mut self, range: Range<usize>, scope: Scope) {
        let tokens = self.tokens;
        let is_rust = tokens.grammar == Grammar::Rust;
        let outer = tokens.outer(range);
        let mut start = 0;
        for (position, &index) in outer.iter().enumerate() {
            let before = &outer[start..position];
            let first = tokens.code[outer[start]];
            let is_header = || {
                self.position(before, "= return").is_none()
                    && !matches!(tokens.text(tokens.inside(index).end + 1), ";" | ".")
                    || first.is_any("if else while for match")
                    || !scope.in_function && before.iter().any(|&it| tokens.text(it) == "(")
            };
            match tokens.text(index) {
                ";" => self.statement(before, Some(index), scope),
                "{" if is_header()
                    || !scope.in_function && self.position(before, "=").is_none() =>
                {
                    self.headed_block(before, index, scope);
                }
                "(" if !is_rust && before.len() == 1 && first.is_any("if while for switch") => {
                    self.control_header(first.text, index, scope);
                }
                ":" if first.is_any("case default public private protected") => {}
                "else" | "do" if !is_rust => {}
                _ => continue,
            }
            start = position + 1;
        }
        self.statement(&outer[start..], None, scope);
    }

    /// The parenthesis after `if`, `while` or `for`.
    fn control_header(&mut self, keyword: &str, open: usize, scope: Scope) {
        let outer = self.tokens.outer(self.tokens.inside(open));
        let parts = outer.split(|&index| self.tokens.text(index) == ";");
        for (number, part) in parts.enumerate() {
            let position = match keyword {
                "if" => Position::Condition,
                "for" if number == 0 && self.is_declaration(part) => Position::Declaration,
                _ => Position::Value,
            };
            if self.tokens.text(open + 1) != "true" {
                self.expressions(part, position, scope);
            }
        }
    }

    fn headed_block(&mut self, header: &[usize], open: usize, mut scope: Scope) {
        let tokens = self.tokens;
        if scope.in_function && self.position(header, "fn").is_none() {
            let position = match self.position(header, "if") {
                Some(_) => Position::Condition,
                None => Position::Value,
            };
            self.expressions(header, position, scope);
        } else if let Some(parameters) = self.position(header, "(") {
            let name = self.position(header, "fn").map(|keyword| keyword + 1);
            let name = name.or(parameters.checked_sub(1));
            let name = name.and_then(|name| header.get(name));
            if name.is_some_and(|&name| self.is_unused(name)) {
                return;
            }
            scope.in_function = self.position(header, "class record impl").is_none();
        }
        self.block(tokens.inside(open), scope);
    }

    fn statement(&mut self, outer: &[usize], semicolon: Option<usize>, scope: Scope) {
        let tokens = self.tokens;
        if outer.is_empty() || self.is_ignored(outer) {
            return;
        }
        if self.is_declaration(outer) {
            let is_final = scope.in_function || self.position(outer, "final").is_some();
            if !tokens.grammar.is_c() && is_final && self.position(outer, "=").is_none() {
                (self.unassigned).extend(outer.iter().map(|&index| tokens.text(index)));
            }
            let is_constant = self.position(outer, "constexpr static using typedef type use");
            let is_item = tokens.grammar == Grammar::Rust && tokens.text(outer[0]) == "const";
            if is_constant.is_none() && !is_item {
                self.expressions(outer, Position::Declaration, scope);
            }
            return;
        }
        self.expressions(outer, Position::Value, scope);
        let first = tokens.code[outer[0]];
        let is_terminated = semicolon.is_some() || tokens.grammar == Grammar::Python;
        if !scope.in_function || !is_terminated || self.position(outer, "=>").is_some() {
            return;
        }
        let body = tokens.bytes(outer);
        let site = Site {
            range: body.start..semicolon.map_or(body.end, |index| tokens.code[index].end()),
            kind: SiteKind::Statement,
        };
        let mutant =
            |range, text: &str| Mutant::new(Some(site.clone()), vec![(range, text.into())]);
        if first.is_any("break continue") && outer.len() == 1 {
            let other = if first.text == "break" {
                "continue"
            } else {
                "break"
            };
            self.mutants.push(mutant(first.range(), other));
        }
        if first.kind != Kind::Name && !first.is_any("++ -- * del") {
            return;
        }
        let assignment = self.position(outer, ASSIGNMENTS).map(|it| outer[it]);
        let operator = assignment.map(|index| tokens.code[index]);
        if let Some(operator) = operator.filter(|it| it.is_any("+= -= |= ^= *=")) {
            self.mutants.push(mutant(operator.range(), "="));
        }
        let defined = assignment.filter(|&index| tokens.text(index) == "=");
        let name = defined.map(|index| tokens.text(index - 1));
        if name.is_some_and(|name| self.unassigned.contains(name)) {
            return;
        }
        if tokens.grammar != Grammar::Python {
            self.mutants.push(mutant(site.range.clone(), ""));
        } else if defined.is_none_or(|index| self.is_assigned_earlier(index - 1)) {
            self.mutants.push(mutant(site.range.clone(), "pass"));
        } else if scope.in_loop {
            self.mutants.push(Mutant {
                runs_once: true,
                ..mutant(site.range.clone(), "pass")
            });
        }
    }

    /// Whether a Python variable exists without this assignment, as far as its name shows.
    fn is_assigned_earlier(&self, target: usize) -> bool {
        let code = &self.tokens.code;
        code[target].kind != Kind::Name
            || code[..target].iter().any(|it| it.text == code[target].text)
    }

    fn python_module(&mut self) {
        let tokens = self.tokens;
        let outer = tokens.outer(0..tokens.code.len());
        let indent = |index: usize| {
            let start = tokens.code[index].start;
            start - tokens.line_start(start)
        };
        // The enclosing headers: the indent of each, and the scope in it or `None` if it is unused.
        let mut headers: Vec<(usize, Option<Scope>)> = Vec::new();
        for line in outer.chunk_by(|_, &next| !tokens.code[next].starts_line) {
            headers.retain(|&(outer_indent, _)| outer_indent < indent(line[0]));
            let module = Scope {
                in_function: true,
                in_loop: false,
            };
            let Some(mut scope) = headers.last().map_or(Some(module), |&(_, scope)| scope) else {
                continue;
            };
            let first = tokens.code[line[0]];
            let mut body = line;
            if first.is_any("if elif else for while def class with try except finally")
                && let Some(colon) = line.iter().rposition(|&index| tokens.text(index) == ":")
            {
                let header;
                (header, body) = (&line[..colon], &line[colon + 1..]);
                match first.text {
                    _ if self.is_ignored(header) || tokens.text(line[0] + 1) == "True" => {}
                    "if" | "elif" => self.expressions(header, Position::Condition, scope),
                    "for" | "while" => self.expressions(header, Position::Value, scope),
                    _ => {}
                }
                scope.in_loop = first.is_any("for while") || scope.in_loop && first.text != "def";
                let is_unused = first.text == "def" && self.is_unused(line[0] + 1);
                headers.push((indent(line[0]), Some(scope).filter(|_| !is_unused)));
            }
            if self.position(body, ";").is_some() {
                self.expressions(body, Position::Value, scope);
            } else {
                self.statement(body, None, scope);
            }
        }
    }

    /// Mutates the expressions among some outer tokens, and walks what their brackets hold.
    pub fn expressions(&mut self, outer: &[usize], position: Position, scope: Scope) {
        let tokens = self.tokens;
        let parts = expressions::split(tokens, outer, position);
        let is_condition = position == Position::Condition
            && parts.len() == 1
            && self.position(outer, "let =").is_none();
        for part in parts {
            if scope.in_function {
                expressions::mutate(tokens, part, is_condition, &mut self.mutants);
            }
            for &index in part {
                match tokens.text(index) {
                    "{" if tokens.grammar != Grammar::Python => {
                        let is_lambda = index > 0 && tokens.code[index - 1].is_any(") -> |");
                        let in_function = scope.in_function || is_lambda;
                        self.block(
                            tokens.inside(index),
                            Scope {
                                in_function,
                                ..scope
                            },
                        );
                    }
                    // In C++, these are a lambda's captures and parameters.
                    "[" | "(" if tokens.grammar == Grammar::Cpp && tokens.text(part[0]) == "[" => {}
                    "(" | "[" | "{" => {
                        let is_range = index > 0 && tokens.text(index - 1) == "range";
                        let position = if is_range {
                            Position::Bound
                        } else {
                            Position::Value
                        };
                        let inner = tokens.outer(tokens.inside(index));
                        self.expressions(&inner, position, scope);
                    }
                    _ => {}
                }
            }
            if position == Position::Bound {
                expressions::shift_bound(tokens, part, &mut self.mutants);
            }
        }
    }
}
