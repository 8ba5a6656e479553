//! Recognises the statements that define a name, and those that never matter.

use std::ops::Range;

use crate::statements::Statement;
use crate::tokens::{Kind, Token};

/// When a statement, with its block, counts as part of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Always,
    /// An import, a docstring, or a branch that is never taken.
    Never,
    /// A function, a class or a macro, which counts if its name is used.
    Defines(u32),
    /// A variable gets a value, which counts if the variable is read.
    Assigns(u32),
}

/// A statement without a declaration's type, or one variable of a declaration of several.
pub struct Clause {
    pub tokens: Range<usize>,
    /// The tokens of the declared type, whose names the clause uses too.
    pub type_tokens: Range<usize>,
    pub role: Role,
}

const FUNCTION_KEYWORDS: &[&str] = &[
    "fn",
    "def",
    "func",
    "fun",
    "function",
    "sub",
    "macro_rules!",
];
const TYPE_KEYWORDS: &[&str] = &[
    "class",
    "struct",
    "enum",
    "union",
    "interface",
    "trait",
    "record",
];
const IMPORT_KEYWORDS: &[&str] = &["import", "from", "use", "uses", "using", "package"];

/// Methods that a language or its library calls without naming them.
fn is_called_implicitly(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
        || matches!(
            name,
            "compare" | "compareTo" | "CompareTo" | "equals" | "hashCode" | "toString"
        )
        || matches!(name, "run" | "cmp" | "partial_cmp" | "eq" | "fmt" | "drop")
}

fn defines(token: Option<&Token>) -> Role {
    let name = token.filter(|token| !is_called_implicitly(token.text));
    name.and_then(Token::name)
        .map_or(Role::Always, Role::Defines)
}

/// The length of the `<...>` at the start, if it can be a list of types.
fn type_arguments(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "<" => depth += 1,
            ">" if depth == 1 => return Some(index + 1),
            ">" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The position of the name in a declaration such as `map<int, int> &name = ...`.
fn declared_name(tokens: &[Token]) -> Option<usize> {
    let mut index = 0;
    let mut after_type = false;
    while let Some(token) = tokens.get(index) {
        let next = tokens.get(index + 1);
        let is_last_word = next.is_none_or(|next| matches!(next.text, "=" | "," | "[" | "(" | ":"));
        match (token.kind, token.text) {
            (Kind::Name(_), _) if after_type && is_last_word => return Some(index),
            (Kind::Name(_) | Kind::Type, _) => after_type = true,
            (_, "struct") => {}
            (_, "*" | "&") if after_type => {}
            (_, "." | ":") => after_type = false,
            (_, "[") if next?.text == "]" => index += 1,
            (_, "<") if after_type => index += type_arguments(&tokens[index..])? - 1,
            _ => return None,
        }
        index += 1;
    }
    None
}

/// The variable of `x = ...`, `x += ...` or `x++`.
fn assigned_name(tokens: &[Token]) -> Option<u32> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let assigns = match (text(1), text(2)) {
        ("=", next) => next != "=" && next != ">",
        ("+" | "-" | "*" | "/" | "%" | "^" | "|" | "&", "=") => true,
        ("+", "+") | ("-", "-") => tokens.len() == 3,
        _ => false,
    };
    tokens.first().filter(|_| assigns)?.name()
}

fn is_never_true(condition: &[Token]) -> bool {
    let mut words = condition
        .iter()
        .filter(|token| !matches!(token.text, "(" | ")"));
    let is_false = |token: &Token| matches!(token.text, "0" | "false" | "False");
    words.next().is_some_and(is_false) && words.next().is_none()
}

/// The role of a statement that a keyword or a directive gives away.
fn role_by_keyword(tokens: &[Token], has_block: bool) -> Option<Role> {
    let [head, rest @ ..] = tokens else {
        return Some(Role::Always);
    };
    Some(match head.kind {
        Kind::Directive if head.text.ends_with("define") => defines(rest.first()),
        Kind::Directive => Role::Never,
        Kind::String if rest.is_empty() => Role::Never,
        _ if head.is_keyword(IMPORT_KEYWORDS) => Role::Never,
        _ if head.is_keyword(&["typedef", "type", "pass"]) && !has_block => Role::Never,
        _ if head.is_keyword(&["if", "while"]) && is_never_true(rest) => Role::Never,
        _ if head.is_keyword(FUNCTION_KEYWORDS) => defines(rest.first()),
        _ if head.is_keyword(TYPE_KEYWORDS)
            && has_block
            && !rest.iter().any(|it| it.text == "=") =>
        {
            defines(rest.first())
        }
        // A tuple struct or a unit struct has no block.
        _ if head.is_keyword(&["struct"]) && rest.get(1).is_none_or(|next| next.text == "(") => {
            defines(rest.first())
        }
        _ if head.is_keyword(&["impl"]) => {
            let generics = rest.first().filter(|token| token.text == "<");
            let target = (rest
                .iter()
                .position(|token| token.text == "for")
                .map(|at| at + 1))
            .or_else(|| generics.and_then(|_| type_arguments(rest)));
            defines(rest.get(target.unwrap_or(0)))
        }
        _ => return None,
    })
}

/// The variables of a declaration, which starts with the first one's name.
fn declarators(tokens: &[Token], type_tokens: Range<usize>, range: Range<usize>) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut start = range.start;
    let mut brackets = 0;
    for index in range.start..=range.end {
        let rest = &tokens[index..range.end];
        match rest.first().map(|token| token.text) {
            Some("(" | "[") => brackets += 1,
            Some(")" | "]") => brackets -= 1,
            Some(",") if brackets != 0 => {}
            // The comma of `new Map<A, B>()` is followed by no variable.
            Some(",")
                if rest
                    .get(2)
                    .is_some_and(|token| matches!(token.text, ">" | "<")) => {}
            Some(",") | None => {
                let role = match &tokens[start..index] {
                    [] => Role::Never,
                    [first, ..] => first.name().map_or(Role::Always, Role::Assigns),
                };
                clauses.push(Clause {
                    tokens: start..index,
                    type_tokens: type_tokens.clone(),
                    role,
                });
                start = index + 1;
            }
            _ => {}
        }
    }
    clauses
}

/// A statement's clauses. The last one owns its block.
pub fn clauses(tokens: &[Token], statement: &Statement) -> Vec<Clause> {
    let mut range = statement.tokens.clone();
    // The type parameters of a C++ template or of a Java method.
    let after_keyword = match &tokens[range.clone()] {
        [head, open, ..] if head.is_keyword(&["template"]) && open.text == "<" => Some(1),
        [open, ..] if open.text == "<" => Some(0),
        _ => None,
    };
    if let Some(skipped) = after_keyword {
        let parameters = type_arguments(&tokens[range.start + skipped..range.end]);
        range.start += parameters.map_or(0, |length| skipped + length);
    }
    let own = &tokens[range.clone()];
    let whole = |tokens, role| {
        vec![Clause {
            tokens,
            type_tokens: 0..0,
            role,
        }]
    };
    if let Some(role) = role_by_keyword(own, statement.has_block) {
        return whole(range, role);
    }
    let Some(position) = declared_name(own) else {
        return whole(
            range,
            assigned_name(own).map_or(Role::Always, Role::Assigns),
        );
    };
    let type_tokens = range.start..range.start + position;
    range.start += position;
    if statement.has_block && own.get(position + 1).is_some_and(|next| next.text == "(") {
        return vec![Clause {
            tokens: range,
            type_tokens,
            role: defines(own.get(position)),
        }];
    }
    declarators(tokens, type_tokens, range)
}
