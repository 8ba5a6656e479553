//! A message with the values of its placeholders, as text or as HTML.

use std::fmt;

use askama::filters::Escaper;

use super::{Locale, plural};
use crate::web::pages::format::EscapeControls;

/// The tags that [`Message::html`] lets through, besides `<a>`. None can have attributes.
const TAGS: [&str; 4] = ["bdi", "code", "kbd", "strong"];

/// Made by `t!`. It is displayed as plain text, which a template escapes like any other value.
#[derive(Clone)]
pub struct Message {
    text: &'static str,
    key: super::Key,
    plural: Option<&'static str>,
    values: Vec<(&'static str, String)>,
    link: Option<String>,
}

/// A part of a message.
pub(super) enum Piece<'a> {
    Literal(&'a str),
    /// The name between the braces.
    Placeholder(&'a str),
}

pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        if let Some((name, rest)) = text.strip_prefix('{').and_then(|it| it.split_once('}')) {
            text = rest;
            return Some(Piece::Placeholder(name));
        }
        let end = text.find('{').filter(|&at| at > 0).unwrap_or(text.len());
        let literal;
        (literal, text) = text.split_at(end);
        (!literal.is_empty()).then_some(Piece::Literal(literal))
    })
}

impl Message {
    pub fn new(english: &'static str, context: &'static str, plural: Option<&'static str>) -> Self {
        let key = (english, context);
        Self {
            text: Locale::current()
                .forms(key)
                .map_or(english, |forms| forms[0]),
            key,
            plural,
            values: Vec::new(),
            link: None,
        }
    }

    /// Fills in `{name}`.
    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// Fills in `{count}`, and chooses the plural form for it.
    pub fn count(mut self, count: impl fmt::Display) -> Self {
        let count = count.to_string();
        // Most languages treat a fraction like a large number.
        let number = count.parse().unwrap_or(100);
        let locale = Locale::current();
        let translated = locale.forms(self.key).and_then(|forms| {
            let form = plural::form(locale.0.plural_rule, number)?;
            forms.get(form).copied()
        });
        let english = self.plural.filter(|_| number != 1).unwrap_or(self.key.0);
        self.text = translated.unwrap_or(english);
        self.with("count", count)
    }

    /// Sets where the message's `<a>` leads.
    pub fn link(mut self, address: impl fmt::Display) -> Self {
        self.link = Some(address.to_string());
        self
    }

    /// The text of a message that has no placeholders.
    pub fn as_str(&self) -> &'static str {
        self.text
    }

    fn value(&self, name: &str) -> Option<&str> {
        let (_, value) = self.values.iter().find(|(known, _)| *known == name)?;
        Some(value)
    }

    /// The message as HTML, for `|safe`. All but [`TAGS`] and the link is escaped, and no tag stays
    /// open, whatever the translation and the values hold.
    pub fn html(&self) -> String {
        let mut html = String::new();
        let mut open = Vec::new();
        for piece in pieces(self.text) {
            match piece {
                Piece::Placeholder(name) => escape(&mut html, self.value(name).unwrap_or(name)),
                Piece::Literal(text) => {
                    let mut parts = text.split('<');
                    escape(&mut html, parts.next().unwrap_or_default());
                    for part in parts {
                        let rest = self.write_tag(&mut html, &mut open, part);
                        escape(&mut html, &rest.map_or(format!("<{part}"), Into::into));
                    }
                }
            }
        }
        html.extend(open.iter().rev().map(|tag| format!("</{tag}>")));
        html
    }

    /// Writes the tag with which `text` begins after its `<`, if that is allowed, and returns the rest.
    fn write_tag<'a>(
        &self,
        html: &mut String,
        open: &mut Vec<&'a str>,
        text: &'a str,
    ) -> Option<&'a str> {
        let (tag, rest) = text.split_once('>')?;
        if let Some(name) = tag.strip_prefix('/') {
            open.pop_if(|last| *last == name)?;
        } else if let ("a", Some(address)) = (tag, &self.link) {
            open.push(tag);
            html.push_str("<a href=\"");
            escape(html, address);
            html.push_str("\">");
            return Some(rest);
        } else if TAGS.contains(&tag) {
            open.push(tag);
        } else {
            return None;
        }
        html.extend(["<", tag, ">"]);
        Some(rest)
    }
}

fn escape(html: &mut String, text: &str) {
    // Writing to a string cannot fail.
    let _ = EscapeControls.write_escaped_str(html, text);
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.values.is_empty() {
            return f.write_str(self.text);
        }
        pieces(self.text).try_for_each(|piece| match piece {
            Piece::Literal(text) => f.write_str(text),
            Piece::Placeholder(name) => f.write_str(self.value(name).unwrap_or(name)),
        })
    }
}

impl From<Message> for String {
    fn from(message: Message) -> Self {
        message.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(text: &'static str) -> Message {
        Message::new(text, "", None)
    }

    #[test]
    fn a_value_is_never_read_as_markup_or_as_a_placeholder() {
        let filled = message("<a>{a}</a> {b}").with("a", "<kbd>{b}").with("b", 1);
        assert_eq!(filled.to_string(), "<a><kbd>{b}</a> 1");
        assert_eq!(
            filled.link("/\"").html(),
            "<a href=\"/&#34;\">&#60;kbd&#62;{b}</a> 1"
        );
    }

    #[test]
    fn a_translation_adds_no_markup_of_its_own() {
        assert_eq!(
            message("<img src=x></p><a><code id=x><kbd>").html(),
            "&#60;img src=x&#62;&#60;/p&#62;&#60;a&#62;&#60;code id=x&#62;<kbd></kbd>"
        );
    }

    #[test]
    fn an_untranslated_message_has_the_english_plural() {
        let cats = |count| Message::new("{count} cat", "", Some("{count} cats")).count(count);
        assert_eq!(
            [0, 1, 2].map(|it| cats(it).to_string()),
            ["0 cats", "1 cat", "2 cats"]
        );
    }
}
