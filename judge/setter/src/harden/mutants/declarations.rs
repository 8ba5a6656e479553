//! Mutants that no choice at run time can express: narrower types, smaller arrays, and variables
//! that keep their value from one case to the next.

use std::collections::BTreeMap;

use super::expressions::MIN_CAPACITY;
use super::tokens::{Kind, Token, Tokens};
use super::{Edit, Grammar, Mutant};

/// A larger constant is a modulus or an infinity, and no array's size.
const MAX_CAPACITY: i64 = 50_000_000;

/// `others` are the mutants found so far, whose constants are not mutated again.
pub fn find(tokens: &Tokens, others: &[Mutant]) -> Vec<Mutant> {
    let mut edits = narrower_types(tokens);
    edits.extend(smaller_constants(tokens, others).map(|edit| vec![edit]));
    edits.extend(static_variables(tokens).map(|edit| vec![edit]));
    let mutant = |edits| Mutant::new(None, edits);
    edits.into_iter().map(mutant).collect()
}

/// Narrows all uses of each wide type at once. C converts silently, so there each declaration is
/// also narrowed alone.
fn narrower_types(tokens: &Tokens) -> Vec<Vec<Edit>> {
    let mut by_type: BTreeMap<&str, Vec<Edit>> = BTreeMap::new();
    let mut alone = Vec::new();
    let all = &tokens.all;
    for (index, token) in all.iter().enumerate() {
        let text_at = |index: usize| all.get(index).map_or("", |token| token.text);
        let follows_long = index > 0 && text_at(index - 1) == "long";
        let mut range = token.range();
        let narrow = match (tokens.grammar, token.text) {
            (Grammar::Python, _) => continue,
            (Grammar::Rust, "i64") => "i32",
            (Grammar::Rust, "u64") => "u32",
            (Grammar::Rust, "i128") => "i64",
            (Grammar::Rust, "u128") => "u64",
            (Grammar::Rust, "f64") => "f32",
            (Grammar::Rust, _) => continue,
            (Grammar::Java, "long") => "int",
            (Grammar::Java, "Long") => "Integer",
            (Grammar::Java, "nextLong") => "nextInt",
            (Grammar::Java, "parseLong") => "parseInt",
            (Grammar::Java, _) => continue,
            (_, "long") if text_at(index + 1) == "long" && !follows_long => {
                let last = if text_at(index + 2) == "int" { 2 } else { 1 };
                range.end = all[index + last].end();
                "int"
            }
            (_, "ll" | "LL") if !matches!(text_at(index + 1), ";" | "=" | "long") => {
                alone.push(vec![(range, "int".into())]);
                continue;
            }
            (_, "int64_t") => "int32_t",
            (_, "uint64_t") => "uint32_t",
            (_, "__int128") => "long long",
            (_, "double") if !follows_long => "float",
            _ => continue,
        };
        let family = if tokens.grammar == Grammar::Java {
            "long"
        } else {
            token.text
        };
        by_type
            .entry(family)
            .or_default()
            .push((range, narrow.into()));
    }
    let several = by_type
        .values()
        .filter(|edits| edits.len() > 1 && tokens.grammar.is_c());
    alone.extend(several.flatten().map(|edit| vec![edit.clone()]));
    by_type.into_values().chain(alone).collect()
}

/// Halves each array's size and each named constant that may be one.
fn smaller_constants<'a>(tokens: &'a Tokens, others: &'a [Mutant]) -> impl Iterator<Item = Edit> {
    let halve = move |window: &[Token]| {
        let [before_last, last, token] = window else {
            return None;
        };
        let (value, suffix) = token.integer()?;
        let is_size = last.is_any("[ = ;") || before_last.text.ends_with("define");
        let is_mutated = others.iter().any(|other| other.edits[0].0 == token.range());
        (is_size && !is_mutated && (MIN_CAPACITY..=MAX_CAPACITY).contains(&value))
            .then(|| (token.range(), format!("{}{suffix}", value / 2)))
    };
    tokens.all.windows(3).filter_map(halve)
}

/// Makes each local variable of C that starts at zero or empty `static`, so that it is not reset.
fn static_variables(tokens: &Tokens) -> impl Iterator<Item = Edit> {
    let code = &tokens.code;
    let is_c = tokens.grammar.is_c();
    let starts = (1..code.len()).filter(move |&index| is_c && code[index - 1].is_any("; { }"));
    starts.filter_map(|start| {
        let mut name = code[start + 1..]
            .iter()
            .position(|it| it.is_any("= ; < ( , ["))?
            + start;
        let is_container = code[name + 1].text == "<";
        if is_container {
            name = code[name + 1].close? + 1;
        }
        let after = [1, 2, 3].map(|offset| tokens.text(name + offset));
        let starts_empty =
            matches!(after, ["=", "0" | "false", ";"]) || is_container && after[0] == ";";
        let is_local = tokens.line_start(code[start].start) < code[start].start;
        let is_typed = name > start && code[start].kind == Kind::Name && code[name - 1].text != ".";
        let has_name = code.get(name)?.kind == Kind::Name && code[start].starts_line;
        let position = code[start].start;
        (starts_empty && is_local && is_typed && has_name)
            .then(|| (position..position, "static ".into()))
    })
}
