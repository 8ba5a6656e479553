//! Reads a TOML file so that every error has a line and, for a mistyped key, a suggestion.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, Result, did_you_mean, text};

/// The name of a problem's configuration file.
pub const CONFIG_FILE: &str = "problem.toml";

/// The text of a TOML file.
#[derive(Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
}

/// A value in a [`Document`], and the key that led to it.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    document: &'a Document,
    /// The last key on the way to this value.
    pub key: &'a str,
    inner: &'a Spanned<DeValue<'a>>,
}

/// A table in a [`Document`].
#[derive(Clone, Debug)]
pub struct Table<'a> {
    document: &'a Document,
    start: usize,
    inner: &'a DeTable<'a>,
}

impl Document {
    /// Reads a file, with its encoding and line ends normalised.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, text::read_config(path)?))
    }

    /// Wraps text that is already in memory. Errors name `path` as its file.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    /// Parses the text and hands its top table to `read`.
    pub fn with_root<T>(&self, read: impl FnOnce(Table<'_>) -> Result<T>) -> Result<T> {
        let root = self.parse()?;
        read(Table {
            document: self,
            start: 0,
            inner: root.get_ref(),
        })
    }

    /// Reads the text as a type that serde describes.
    pub fn deserialize<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(toml::de::Deserializer::from(self.parse()?)).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            // serde quotes the wrong name first, and then the right ones.
            let mut names = error.message().split('`').skip(1).step_by(2);
            let name = names.next().unwrap_or_default();
            let message = match error.message().split(" `").next() {
                Some("unknown field") => format!("unknown key `{name}`"),
                Some("unknown variant") => format!("unknown value `{name}`"),
                Some("missing field") => format!("the key `{name}` is missing"),
                _ => return self.error(start, error.message()),
            };
            self.error(start, message).help(did_you_mean(name, names))
        })
    }

    fn parse(&self) -> Result<Spanned<DeTable<'_>>> {
        DeTable::parse(&self.text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line_at(start) - 1);
            let line = line.unwrap_or_default();
            let help = if line.contains(['“', '”', '‘', '’']) {
                "use straight quotes: key = \"value\""
            } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
                "this line has a no-break space, as text from a web page does; type a plain one"
            } else {
                "a line is `[table]` or `key = value`, with text in quotes: time = \"2s\""
            };
            self.error(start, format!("not valid TOML: {}", error.message()))
                .help(help.to_owned())
        })
    }

    fn line_at(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        1 + before.filter(|&byte| byte == b'\n').count()
    }

    fn error(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, Some(self.line_at(offset)), message)
    }
}

impl<'a> Table<'a> {
    /// Every entry, in the order of the file.
    pub fn entries(&self) -> Vec<Value<'a>> {
        let document = self.document;
        let value = |(key, inner): (&'a Spanned<_>, _)| {
            let key: &'a std::borrow::Cow<'a, str> = key.get_ref();
            Value {
                document,
                key,
                inner,
            }
        };
        let mut entries: Vec<_> = self.inner.iter().map(value).collect();
        entries.sort_by_key(|entry| entry.inner.span().start);
        entries
    }

    /// Fails on the first key that is not among `keys`.
    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        let unknown = self.first_unknown(keys);
        unknown.map_or(Ok(()), |entry| Err(entry.unknown_key(keys)))
    }

    /// The first entry whose key is not among `keys`.
    pub(crate) fn first_unknown(&self, keys: &[&str]) -> Option<Value<'a>> {
        let mut entries = self.entries().into_iter();
        entries.find(|entry| !keys.contains(&entry.key))
    }

    pub(crate) fn value(&self, key: &str) -> Option<Value<'a>> {
        self.entries().into_iter().find(|entry| entry.key == key)
    }

    /// The value of an optional key, converted by `read`.
    pub fn get<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.value(key).map(read).transpose()
    }

    /// The value of a required key, converted by `read`.
    pub fn require<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<T> {
        self.get(key, read)?
            .ok_or_else(|| self.error(format!("this table needs the key `{key}`")))
    }

    /// An error at the table's first line.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.document.error(self.start, message)
    }
}

impl<'a> Value<'a> {
    /// An error at this value's line.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.document.error(self.inner.span().start, message)
    }

    /// The error for an entry whose key is none of `keys`.
    pub fn unknown_key(&self, keys: &[&str]) -> Error {
        let help = did_you_mean(self.key, keys.iter().copied());
        self.error(format!("unknown key `{}`", self.key)).help(help)
    }

    fn expected(&self, what: &str) -> Error {
        self.error(format!("`{}` must be {what}", self.key))
    }

    pub fn is_table(&self) -> bool {
        self.inner.get_ref().is_table()
    }

    pub fn table(self) -> Result<Table<'a>> {
        let inner = self.inner.get_ref().as_table();
        let inner = inner.ok_or_else(|| self.expected(&format!("a table: [{}]", self.key)))?;
        Ok(Table {
            document: self.document,
            start: self.inner.span().start,
            inner,
        })
    }

    /// Reads a list, converting each item with `read`.
    pub fn list<T>(self, read: impl FnMut(Value<'a>) -> Result<T>) -> Result<Vec<T>> {
        match self.inner.get_ref().as_array() {
            Some(items) => items
                .iter()
                .map(|inner| Value { inner, ..self })
                .map(read)
                .collect(),
            None if self.is_table() => {
                Err(self.expected(&format!("a list of tables, each under [[{}]]", self.key)))
            }
            None => Err(self.expected("a list in square brackets")),
        }
    }

    pub fn string(self) -> Result<String> {
        let text = self.inner.get_ref().as_str().map(str::to_owned);
        text.ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn strings(self) -> Result<Vec<String>> {
        self.list(Value::string)
    }

    /// Reads a command line, split into words as a shell would but with nothing expanded.
    pub fn words(self) -> Result<Vec<String>> {
        shlex::split(&self.string()?).ok_or_else(|| self.error("a quote is not closed"))
    }

    pub fn boolean(self) -> Result<bool> {
        let value = self.inner.get_ref().as_bool();
        value.ok_or_else(|| self.expected("true or false"))
    }

    fn as_number(&self) -> Option<f64> {
        match self.inner.get_ref() {
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
                .ok()
                .map(|n| n as f64),
            DeValue::Float(n) => n.as_str().parse().ok(),
            _ => None,
        }
    }

    /// Reads a finite number that is not negative.
    pub fn number(self) -> Result<f64> {
        let number = self.as_number().filter(|n| n.is_finite() && *n >= 0.0);
        number.ok_or_else(|| self.expected("a number, 0 or more"))
    }

    pub fn integer(self, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
        let (least, most) = range.into_inner();
        match self.as_number() {
            Some(n) if n == f64::from(n as u32) && (least..=most).contains(&(n as u32)) => {
                Ok(n as u32)
            }
            _ => Err(self.expected(&format!("a whole number from {least} to {most}"))),
        }
    }

    /// Reads a string or a number, and hands its text to `parse`.
    pub fn parsed<T>(self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
        let text = match self.as_number() {
            Some(number) => number.to_string(),
            None => self.string()?,
        };
        parse(&text).map_err(|cause| self.error(format!("`{}`: {cause}", self.key)))
    }

    /// Parses a string. `names` are the suggestions if that fails.
    pub fn choice<T: std::str::FromStr>(self, names: &[&str]) -> Result<T> {
        let name = self.string()?;
        name.parse().map_err(|_| {
            let help = did_you_mean(&name, names.iter().copied());
            self.error(format!("unknown {} `{name}`", self.key))
                .help(help)
        })
    }
}
