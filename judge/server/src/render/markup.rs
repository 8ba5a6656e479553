//! Splits HTML into tags and text, in linear time.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser};

/// Elements that hold no markup, and nothing for a reader.
const RAW: [&str; 5] = ["script", "style", "title", "textarea", "iframe"];
const MOST_ATTRIBUTES: usize = 32;
const LONGEST_ENTITY: usize = 34;

/// A piece of HTML. Names are in lower case.
pub enum Token<'a> {
    /// Text as written, with its character references.
    Text(&'a str),
    Open(Tag<'a>),
    Close(String),
}

/// A start tag.
pub struct Tag<'a> {
    pub name: String,
    pub self_closing: bool,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Tag<'a> {
    /// The decoded value of an attribute.
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = self.attributes.iter();
        let (_, value) = attributes.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(decode(value))
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.get("class")
            .is_some_and(|classes| classes.split_whitespace().any(|other| other == class))
    }
}

/// Each token with its source. Comments, scripts and the like are left out.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = (Token<'_>, &str)> {
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let start = rest;
            if let Some(token) = next(&mut rest) {
                return Some((token, &start[..start.len() - rest.len()]));
            }
        }
        None
    })
}

fn starts_markup(text: &str) -> bool {
    matches!(text.as_bytes(), [b'<', next, ..] if next.is_ascii_alphabetic() || b"/!?".contains(next))
}

fn next<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    if !starts_markup(rest) {
        let mut brackets = rest.match_indices('<').map(|(index, _)| index);
        let end = brackets.find(|&index| starts_markup(&rest[index..]));
        let text;
        (text, *rest) = rest.split_at(end.unwrap_or(rest.len()));
        return Some(Token::Text(text));
    }
    if rest.starts_with("<!--") {
        *rest = &rest[2..];
        through(rest, "-->");
        return None;
    }
    if rest.starts_with("<!") || rest.starts_with("<?") {
        through(rest, ">");
        return None;
    }
    let closes = rest.starts_with("</");
    *rest = &rest[1 + usize::from(closes)..];
    let tag = tag(rest)?;
    if closes {
        return Some(Token::Close(tag.name));
    }
    if !RAW.contains(&tag.name.as_str()) {
        return Some(Token::Open(tag));
    }
    let is_end = |text: &str| {
        text.get(..tag.name.len())
            .is_some_and(|name| name.eq_ignore_ascii_case(&tag.name))
    };
    while !tag.self_closing && !rest.is_empty() {
        through(rest, "</");
        if is_end(rest) {
            through(rest, ">");
            break;
        }
    }
    None
}

/// Reads from a tag's name to its end, if it has one.
fn tag<'a>(rest: &mut &'a str) -> Option<Tag<'a>> {
    let ends_name = |c: char| c.is_ascii_whitespace() || c == '/' || c == '>';
    let name = before(rest, ends_name).to_ascii_lowercase();
    let mut attributes = Vec::new();
    loop {
        let gap = before(rest, |c| !c.is_ascii_whitespace() && c != '/');
        if rest.is_empty() {
            return None;
        }
        if let Some(after) = rest.strip_prefix('>') {
            *rest = after;
            return Some(Tag {
                name,
                self_closing: gap.ends_with('/'),
                attributes,
            });
        }
        let key = before(rest, |c| ends_name(c) || c == '=');
        let mut value = "";
        if let Some(after) = rest.trim_ascii_start().strip_prefix('=') {
            *rest = after.trim_ascii_start();
            value = match rest.split_at_checked(1) {
                Some((quote @ ("\"" | "'"), after)) => {
                    *rest = after;
                    through(rest, quote)
                }
                _ => before(rest, |c| c.is_ascii_whitespace() || c == '>'),
            };
        }
        if attributes.len() < MOST_ATTRIBUTES {
            attributes.push((key, value));
        }
    }
}

/// Takes what comes before the first `stop`.
fn before<'a>(rest: &mut &'a str, stop: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(stop).unwrap_or(rest.len()));
    taken
}

/// Takes what comes before `end`, and skips that too.
fn through<'a>(rest: &mut &'a str, end: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_once(end).unwrap_or((rest, ""));
    taken
}

/// Replaces character references with their characters.
pub fn decode(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once('&') else {
        return Cow::Borrowed(text);
    };
    let mut out = start.to_owned();
    for piece in rest.split('&') {
        let is_name = |name: &str| {
            name.len() <= LONGEST_ENTITY
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#')
        };
        let Some((name, after)) = piece.split_once(';').filter(|(name, _)| is_name(name)) else {
            out.extend(["&", piece]);
            continue;
        };
        // Markdown has the same references, so its parser has the table.
        for event in Parser::new(&format!("&{name};")) {
            if let Event::Text(text) = event {
                out += &text;
            }
        }
        out += after;
    }
    Cow::Owned(out)
}
