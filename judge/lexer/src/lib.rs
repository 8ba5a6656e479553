//! Splits source code into tokens, in one pass. Any text gives tokens, valid code or not.

use std::collections::HashMap;

use syntax::{Quirk, Quote, Syntax};

mod syntax;

/// The limits that C++ and Rust set on the mark that ends a raw string.
const MAX_CPP_DELIMITER: usize = 16;
const MAX_RUST_DELIMITER: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Comment,
    /// A string or a character.
    String,
    /// A number, or a word such as `true`.
    Constant,
    Keyword,
    /// The name of a well-known type.
    Type,
    /// A name before a parenthesis.
    Call,
    /// The name of a directive, an annotation, a macro or a lifetime.
    Meta,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// There is none for white space, other names, and each single character of punctuation.
    pub class: Option<Class>,
}

/// A token's length in bytes, and its class.
type Match = (usize, Option<Class>);

/// The tokens of a source, which together are all of its text. `None` for an unknown language.
pub fn tokens<'a>(
    source: &'a str,
    language_id: &str,
) -> Option<impl Iterator<Item = Token<'a>> + use<'a>> {
    let mut lexer = Lexer::new(syntax::of(language_id)?);
    let mut rest = source;
    Some(std::iter::from_fn(move || {
        let (length, class) = lexer.token(rest, rest.chars().next()?);
        let text;
        (text, rest) = rest.split_at(rest.ceil_char_boundary(length));
        lexer.note(text, class);
        Some(Token { text, class })
    }))
}

/// Never looks far beyond the token that it takes, which keeps it linear.
struct Lexer {
    syntax: &'static Syntax,
    words: HashMap<&'static str, Class>,
    at_line_start: bool,
    /// Whether the last token ended a value, so that a slash divides.
    after_value: bool,
    after_include: bool,
}

impl Lexer {
    fn new(syntax: &'static Syntax) -> Self {
        let lists = [
            (syntax.keywords, Class::Keyword),
            (syntax.types, Class::Type),
            (syntax.constants, Class::Constant),
        ];
        let words = lists
            .into_iter()
            .flat_map(|(words, class)| words.split_whitespace().map(move |word| (word, class)));
        Self {
            syntax,
            words: words.collect(),
            at_line_start: true,
            after_value: false,
            after_include: false,
        }
    }

    fn has(&self, quirk: Quirk) -> bool {
        self.syntax.quirks.contains(&quirk)
    }

    fn note(&mut self, text: &str, class: Option<Class>) {
        if text.trim_start().is_empty() {
            self.at_line_start |= text.contains('\n');
        } else if class != Some(Class::Comment) {
            self.at_line_start = false;
            self.after_include = class == Some(Class::Meta) && text.ends_with("include");
            self.after_value = matches!(class, Some(Class::String | Class::Constant))
                || (class != Some(Class::Keyword)
                    && text.ends_with(|c| is_word(c) || ")]}".contains(c)));
        }
    }

    fn token(&self, rest: &str, first: char) -> Match {
        let syntax = self.syntax;
        if first.is_whitespace() {
            return (run(rest, char::is_whitespace), None);
        }
        if let Some(marks) = syntax
            .block_comments
            .iter()
            .find(|marks| rest.starts_with(marks.0))
        {
            return (
                comment(rest, *marks, self.has(Quirk::NestedComments)),
                Some(Class::Comment),
            );
        }
        // A block's mark may start with a line's, as `--[[` does in Lua.
        if syntax
            .line_comments
            .iter()
            .any(|mark| rest.starts_with(mark))
        {
            return (run(rest, |c| c != '\n'), Some(Class::Comment));
        }
        if let Some(token) = self.quirk(rest, first) {
            return token;
        }
        if let Some(quote) = syntax
            .quotes
            .iter()
            .find(|quote| rest.starts_with(quote.open))
        {
            return (string(rest, quote), Some(Class::String));
        }
        if first.is_ascii_digit() {
            return (
                number(rest, self.has(Quirk::DigitQuotes)),
                Some(Class::Constant),
            );
        }
        if is_word(first) {
            return self.word(rest);
        }
        (first.len_utf8(), None)
    }

    fn word(&self, rest: &str) -> Match {
        let allows_primes = self.has(Quirk::CharacterLiterals);
        let in_word = |c| is_word(c) || (allows_primes && c == '\'');
        let (word, after) = rest.split_at(run(rest, in_word));
        let class = if self.has(Quirk::IgnoresCase) {
            self.words.get(word.to_ascii_lowercase().as_str())
        } else {
            self.words.get(word)
        };
        let is_macro = self.has(Quirk::Rust) && after.starts_with('!') && !after.starts_with("!=");
        match class {
            Some(&class) => (word.len(), Some(class)),
            None if is_macro => (word.len() + 1, Some(Class::Meta)),
            None => (word.len(), after.starts_with('(').then_some(Class::Call)),
        }
    }

    fn quirk(&self, rest: &str, first: char) -> Option<Match> {
        let after = &rest[first.len_utf8()..];
        let enclosed = |open, close| {
            string(
                rest,
                &Quote {
                    open,
                    close,
                    escapes: true,
                    multiline: false,
                },
            )
        };
        let (length, class) = match first {
            '#' if self.has(Quirk::Directives) && self.at_line_start => {
                let gap = run(after, |c| c == ' ');
                (1 + gap + run(&after[gap..], is_word), Class::Meta)
            }
            '<' if self.after_include => (enclosed("<", ">"), Class::String),
            '@' if self.has(Quirk::Annotations) && (self.at_line_start || !self.after_value) => {
                (1 + run(after, is_word), Class::Meta)
            }
            '/' if self.has(Quirk::Patterns) && !self.after_value => {
                (enclosed("/", "/"), Class::String)
            }
            'R' if self.has(Quirk::CppRawStrings) => {
                let inside = after.strip_prefix('"')?;
                let mark = inside
                    .bytes()
                    .take(MAX_CPP_DELIMITER + 1)
                    .position(|b| b == b'(')?;
                (
                    through(rest, 3 + mark, &format!("){}\"", &inside[..mark])),
                    Class::String,
                )
            }
            'r' | 'b' if self.has(Quirk::Rust) => {
                let inside = rest.strip_prefix("br").or(rest.strip_prefix('r'))?;
                let hashes = inside
                    .bytes()
                    .take(MAX_RUST_DELIMITER + 1)
                    .position(|b| b != b'#')?;
                let text = inside[hashes..].strip_prefix('"')?;
                let end = format!("\"{}", &inside[..hashes]);
                (through(rest, rest.len() - text.len(), &end), Class::String)
            }
            '#' if self.has(Quirk::Rust) && after.starts_with(['[', '!']) => {
                (enclosed("#", "]"), Class::Meta)
            }
            '\'' if self.has(Quirk::Rust) => {
                let name = run(after, is_word);
                if name == 0 || after[name..].starts_with('\'') {
                    return None;
                }
                (1 + name, Class::Meta)
            }
            '\'' if self.has(Quirk::CharacterLiterals) => {
                let escape = usize::from(after.starts_with('\\'));
                let length = escape + after[escape..].chars().next()?.len_utf8();
                after[length..].strip_prefix('\'')?;
                (length + 2, Class::String)
            }
            '$' if self.has(Quirk::DollarVariables) => {
                let mark = ["$#", "${#"]
                    .into_iter()
                    .find(|mark| rest.starts_with(mark))?;
                return Some((mark.len(), None));
            }
            _ => return None,
        };
        Some((length, Some(class)))
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// The length up to and with the first `end` after `start`, or else all of it.
fn through(text: &str, start: usize, end: &str) -> usize {
    text[start..]
        .find(end)
        .map_or(text.len(), |index| start + index + end.len())
}

fn comment(text: &str, (open, close): (&str, &str), nests: bool) -> usize {
    let (mut index, mut depth) = (open.len(), 1_usize);
    while depth > 0 && index < text.len() {
        let here = &text.as_bytes()[index..];
        if here.starts_with(close.as_bytes()) {
            (index, depth) = (index + close.len(), depth - 1);
        } else if nests && here.starts_with(open.as_bytes()) {
            (index, depth) = (index + open.len(), depth + 1);
        } else {
            index += 1;
        }
    }
    index
}

/// A string that is not closed ends with its line or, if it may span lines, with the source.
fn string(text: &str, quote: &Quote) -> usize {
    let mut index = quote.open.len();
    while let Some(here @ [byte, ..]) = text.as_bytes().get(index..) {
        match byte {
            _ if here.starts_with(quote.close.as_bytes()) => return index + quote.close.len(),
            b'\n' if !quote.multiline => return index,
            b'\\' if quote.escapes => index += 2,
            _ => index += 1,
        }
    }
    text.len()
}

fn number(text: &str, digit_quotes: bool) -> usize {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |index: usize| {
        let next = |test: fn(&u8) -> bool| bytes.get(index + 1).is_some_and(test);
        match bytes[index] {
            b'.' => next(u8::is_ascii_digit) && bytes[index - 1] != b'.',
            b'\'' => digit_quotes && next(u8::is_ascii_hexdigit),
            b'+' | b'-' => {
                !is_hex
                    && matches!(bytes[index - 1], b'e' | b'E')
                    && next(u8::is_ascii_digit)
                    && !bytes[index - 2].is_ascii_alphabetic()
            }
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    (1..bytes.len())
        .find(|&index| !continues(index))
        .unwrap_or(bytes.len())
}
