//! Translates text that other layers have already written in English, such as an error.
//!
//! The API, the log and the command line share these texts, and some are stored. So a page finds the
//! catalogue's pattern that the English text fits, and moves the values into its translation.

use super::Locale;
use super::message::{Piece, pieces};

/// A placeholder whose name begins with this holds a text that is translated in turn.
const NESTED: &str = "message";
/// The placeholder of this name holds digits only.
const NUMBER: &str = "count";
/// Of equally specific patterns, the one with the strongest of these separators splits a text.
const SEPARATORS: [&str; 3] = [": ", "; ", ", "];
const MAX_DEPTH: usize = 6;

/// The value of each placeholder, if the text fits the pattern. Each value is as short as it can be.
fn captures<'a>(pattern: &'a str, mut text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let mut values = Vec::new();
    let mut pieces = pieces(pattern).peekable();
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Literal(literal) => text = text.strip_prefix(literal)?,
            Piece::Placeholder(name) => {
                let (value, rest) = match pieces.next() {
                    None => (text, ""),
                    Some(Piece::Literal(end)) if pieces.peek().is_none() => {
                        (text.strip_suffix(end)?, "")
                    }
                    Some(Piece::Literal(next)) => text.split_once(next)?,
                    Some(Piece::Placeholder(_)) => return None,
                };
                if name == NUMBER && value.parse::<u64>().is_err() {
                    return None;
                }
                values.push((name, value));
                text = rest;
            }
        }
    }
    text.is_empty().then_some(values)
}

/// `None` if no pattern has words of the text.
fn translate_line(patterns: &[(&str, &str)], text: &str, depth: usize) -> Option<String> {
    if depth == MAX_DEPTH {
        return None;
    }
    let fits = |&(pattern, translation)| Some((captures(pattern, text)?, pattern, translation));
    // The pattern that leaves the least to its placeholders is the most specific.
    let (values, pattern, translation) =
        (patterns.iter().filter_map(fits)).min_by_key(|(values, pattern, _)| {
            let left: usize = values.iter().map(|(_, value)| value.len()).sum();
            (left, SEPARATORS.iter().position(|it| pattern.contains(it)))
        })?;
    let mut has_words = pieces(pattern)
        .any(|piece| matches!(piece, Piece::Literal(it) if it.contains(char::is_alphabetic)));
    let mut filled = String::new();
    for piece in pieces(translation) {
        match piece {
            Piece::Literal(literal) => filled += literal,
            Piece::Placeholder(name) => {
                let (_, value) = values.iter().find(|(known, _)| *known == name)?;
                let nested = Some(value).filter(|_| name.starts_with(NESTED));
                let nested = nested.and_then(|it| translate_line(patterns, it, depth + 1));
                has_words |= nested.is_some();
                filled += nested.as_deref().unwrap_or(value);
            }
        }
    }
    has_words.then_some(filled)
}

/// The text in the reader's language, line by line. A line that fits no pattern stays as it is.
pub fn translate_error(english: &str) -> String {
    let patterns = Locale::current().0.errors;
    let lines = english
        .split('\n')
        .map(|line| translate_line(patterns, line, 0).unwrap_or_else(|| line.into()));
    Vec::from_iter(lines).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_move_into_the_most_specific_translation() {
        let patterns = [
            ("team", "队伍"),
            ("{message}: {message2}", "{message}：{message2}"),
            ("there is no {message}", "没有{message}"),
            (
                "there is no user {name} in {place}",
                "{place} 中没有用户 {name}",
            ),
        ];
        let translated = |text| translate_line(&patterns, text, 0).unwrap_or_default();
        assert_eq!(translated("there is no team"), "没有队伍");
        assert_eq!(
            translated("there is no user team in {name}"),
            "{name} 中没有用户 team"
        );
        assert_eq!(translated("a.csv: team"), "a.csv：队伍");
        assert_eq!(translated("a.csv: teams"), "");
    }
}
