//! Finds the formulas in the text of HTML, as MathJax would in a browser.

use super::formula::Formulas;
use super::markup::{Token, decode, tokens};

/// Elements whose text is meant literally.
const LITERAL: [&str; 6] = ["pre", "code", "tt", "kbd", "samp", "math"];
/// The opening mark, the closing mark, and whether the formula has a line of its own.
type Marks = (&'static str, &'static str, bool);
const POLYGON: &[Marks] = &[("$$$$$$", "$$$$$$", true), ("$$$", "$$$", false)];
const USUAL: &[Marks] = &[
    ("$$", "$$", true),
    ("$", "$", false),
    ("\\[", "\\]", true),
    ("\\(", "\\)", false),
];

/// The same HTML with each formula converted.
pub fn convert(html: &str, formulas: &mut Formulas) -> String {
    // Where three dollar signs mark a formula, a single one is only a dollar sign.
    let is_polygon = tokens(html).any(
        |(token, _)| matches!(token, Token::Text(text) if text.matches("$$$").nth(1).is_some()),
    );
    let marks = [POLYGON, if is_polygon { &USUAL[2..] } else { USUAL }].concat();
    let (mut out, mut literal) = (String::new(), 0_usize);
    for (token, source) in tokens(html) {
        match token {
            Token::Text(text) if literal == 0 => {
                convert_text(text, &marks, formulas, &mut out);
                continue;
            }
            Token::Open(tag) if LITERAL.contains(&tag.name.as_str()) && !tag.self_closing => {
                literal += 1;
            }
            Token::Close(name) if LITERAL.contains(&name.as_str()) => {
                literal = literal.saturating_sub(1);
            }
            _ => {}
        }
        out += source;
    }
    out
}

fn convert_text(mut rest: &str, marks: &[Marks], formulas: &mut Formulas, out: &mut String) {
    let mut marks = marks.to_vec();
    while let Some(start) = rest.find(['$', '\\']) {
        *out += &rest[..start];
        rest = &rest[start..];
        if let Some(after) = rest.strip_prefix("\\$") {
            out.push('$');
            rest = after;
            continue;
        }
        let mut skipped = 1;
        if let Some(index) = marks.iter().position(|marks| rest.starts_with(marks.0)) {
            let (open, close, display) = marks[index];
            skipped = open.len();
            match split_unescaped(&rest[open.len()..], close) {
                Some((tex, after)) if open != "$" || !is_money(tex, after) => {
                    *out += &formulas.html(&decode(tex).replace('\u{a0}', " "), display);
                    rest = after;
                    continue;
                }
                Some(_) => {}
                // Looking again for what is not there would take quadratic time.
                None => _ = marks.remove(index),
            }
        }
        *out += &rest[..skipped];
        rest = &rest[skipped..];
    }
    *out += rest;
}

fn split_unescaped<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let bytes = text.as_bytes();
    let mut index = 0;
    while !bytes.get(index..)?.starts_with(mark.as_bytes()) {
        index += if *bytes.get(index)? == b'\\' { 2 } else { 1 };
    }
    Some((&text[..index], &text[index + mark.len()..]))
}

/// Whether two single dollar signs look like those of "$5 or $6", or of "5$ or 6$".
fn is_money(between: &str, after: &str) -> bool {
    let is_lopsided =
        between.starts_with(char::is_whitespace) != between.ends_with(char::is_whitespace);
    between.trim().is_empty()
        || after.starts_with(|c: char| c.is_ascii_digit())
        || (is_lopsided && !between.contains(['\\', '^', '_', '=']))
}
