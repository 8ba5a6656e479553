//! The lexer's tokens without layout, comments and modifiers.

use std::collections::HashMap;

use lexer::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, numbered from 0 within its program.
    Name(u32),
    Keyword,
    /// A built-in type, or a word such as `let` that stands where a type would.
    Type,
    Constant,
    String,
    /// A preprocessor's directive, such as `#define`.
    Directive,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub file: u32,
    pub offset: u32,
    /// The indentation, if the token is the first of a line that continues no other.
    pub indent: Option<u32>,
}

impl Token<'_> {
    pub fn name(&self) -> Option<u32> {
        match self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_keyword(&self, words: &[&str]) -> bool {
        self.kind == Kind::Keyword && words.contains(&self.text)
    }
}

/// The numbers of a program's names.
#[derive(Default)]
pub struct Names<'a>(HashMap<&'a str, u32>);

impl<'a> Names<'a> {
    fn intern(&mut self, name: &'a str) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(name).or_insert(next)
    }

    pub fn get(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Keywords that can be added or removed without changing what a program does.
fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "public" | "private" | "protected" | "internal" | "pub" | "export"
    ) || matches!(
        word,
        "static" | "final" | "const" | "constexpr" | "mut" | "readonly"
    ) || matches!(
        word,
        "inline" | "register" | "volatile" | "virtual" | "noexcept"
    )
}

/// The tokens of a file. There are none in a language that the lexer does not know.
pub fn read<'a>(text: &'a str, language: &str, file: u32, names: &mut Names<'a>) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut end = 0;
    let mut indent = Some(0);
    for lexer::Token { text, class } in lexer::tokens(text, language).into_iter().flatten() {
        let offset = end;
        end += text.len() as u32;
        let kind = match class {
            Some(Class::Comment) => continue,
            None if text.starts_with(char::is_whitespace) => {
                if let Some((_, last_line)) = text.rsplit_once('\n') {
                    let is_continued = tokens.pop_if(|last| last.text == "\\").is_some();
                    indent = (!is_continued).then_some(last_line.len() as u32);
                } else if offset == 0 {
                    indent = Some(text.len() as u32);
                }
                continue;
            }
            Some(Class::Keyword) if is_modifier(text) => continue,
            Some(Class::Keyword) if matches!(text, "let" | "var" | "val" | "auto") => Kind::Type,
            Some(Class::Keyword) => Kind::Keyword,
            Some(Class::Type) => Kind::Type,
            Some(Class::Constant) => Kind::Constant,
            Some(Class::String) => Kind::String,
            Some(Class::Meta) if text == "macro_rules!" => Kind::Keyword,
            Some(Class::Meta) if text.ends_with('!') => {
                Kind::Name(names.intern(text.trim_end_matches('!')))
            }
            Some(Class::Meta) if text.starts_with('#') && language != "rust" => Kind::Directive,
            // Annotations, attributes and lifetimes.
            Some(Class::Meta) => continue,
            _ if text.starts_with(is_word) => Kind::Name(names.intern(text)),
            _ => Kind::Punctuation,
        };
        let indent = indent.take();
        tokens.push(Token {
            text,
            kind,
            file,
            offset,
            indent,
        });
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words that a format string such as `"{total}"` may interpolate.
pub fn interpolated_words(string: &str) -> impl Iterator<Item = &str> {
    let fields = string.split('{').skip(1);
    fields
        .flat_map(|field| field.split('}').next())
        .flat_map(|field| field.split(|c| !is_word(c)))
}
