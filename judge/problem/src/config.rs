//! Reads a TOML file so that every complaint has a line and, for a mistyped key, a suggestion.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, Result, did_you_mean, text};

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
    /// Reads a file, however an editor saved it.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, text::read_config(path)?))
    }

    /// A document that `path` stands for in messages.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    /// Parses the text and hands its top table to `read`.
    pub fn with_root<T>(&self, read: impl FnOnce(Table<'_>) -> Result<T>) -> Result<T> {
        let root = DeTable::parse(&self.text).map_err(|error| {
            let start = error.span().map_or(0, |span: Range<usize>| span.start);
            let line = self
                .text
                .lines()
                .nth(self.line_at(start) - 1)
                .unwrap_or_default();
            let help = if line.contains(['“', '”', '‘', '’']) {
                "use straight quotes: key = \"value\""
            } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
                "this line has a no-break space, as text from a web page does; type a plain one"
            } else {
                "a line is `[table]` or `key = value`, with text in quotes: time = \"2s\""
            };
            self.error(start, format!("not valid TOML: {}", error.message()))
                .help(help.to_owned())
        })?;
        read(Table {
            document: self,
            start: 0,
            inner: root.get_ref(),
        })
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }

    fn error(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        Error {
            line: Some(self.line_at(offset)),
            ..Error::in_file(&self.path, message)
        }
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

    /// Refuses any key but these.
    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        match self
            .entries()
            .into_iter()
            .find(|entry| !keys.contains(&entry.key))
        {
            Some(entry) => Err(entry.unknown_key(keys)),
            None => Ok(()),
        }
    }

    /// The value of a key, converted, if it is there.
    pub fn get<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.entries()
            .into_iter()
            .find(|entry| entry.key == key)
            .map(read)
            .transpose()
    }

    /// The value of a key that has to be there.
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

    /// Whether this is a table.
    pub fn is_table(&self) -> bool {
        self.inner.get_ref().is_table()
    }

    /// As a table.
    pub fn table(self) -> Result<Table<'a>> {
        let inner = self.inner.get_ref().as_table();
        let inner = inner.ok_or_else(|| self.expected(&format!("a table: [{}]", self.key)))?;
        Ok(Table {
            document: self.document,
            start: self.inner.span().start,
            inner,
        })
    }

    /// As a list, each item converted.
    pub fn list<T>(self, read: impl FnMut(Value<'a>) -> Result<T>) -> Result<Vec<T>> {
        let form = match self.is_table() {
            true => format!("a list of tables, each under [[{}]]", self.key),
            false => "a list in square brackets".to_owned(),
        };
        let items = self
            .inner
            .get_ref()
            .as_array()
            .ok_or_else(|| self.expected(&form))?;
        items
            .iter()
            .map(|inner| Value { inner, ..self })
            .map(read)
            .collect()
    }

    /// As text.
    pub fn string(self) -> Result<String> {
        let text = self
            .inner
            .get_ref()
            .as_str()
            .ok_or_else(|| self.expected("text in quotes"))?;
        Ok(text.to_owned())
    }

    /// As a list of texts.
    pub fn strings(self) -> Result<Vec<String>> {
        self.list(Value::string)
    }

    /// As the words of a command line, split as a shell would but with nothing expanded.
    pub fn words(self) -> Result<Vec<String>> {
        shlex::split(&self.string()?).ok_or_else(|| self.error("a quote is not closed"))
    }

    /// As `true` or `false`.
    pub fn boolean(self) -> Result<bool> {
        self.inner
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.expected("true or false"))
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

    /// As a finite number that is not negative.
    pub fn number(self) -> Result<f64> {
        let number = self
            .as_number()
            .filter(|number| number.is_finite() && *number >= 0.0);
        number.ok_or_else(|| self.expected("a number, 0 or more"))
    }

    /// As a whole number in a range.
    pub fn integer(self, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
        let whole = self
            .as_number()
            .filter(|&number| number == f64::from(number as u32));
        whole
            .map(|number| number as u32)
            .filter(|number| range.contains(number))
            .ok_or_else(|| {
                self.expected(&format!(
                    "a whole number from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
    }

    /// As text or a number, read by `parse`.
    pub fn parsed<T>(
        self,
        parse: impl FnOnce(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let text = self
            .as_number()
            .map_or_else(|| self.string(), |n| Ok(n.to_string()))?;
        parse(&text).map_err(|cause| self.error(format!("`{}`: {cause}", self.key)))
    }

    /// As one of some names.
    pub fn choice<T: std::str::FromStr>(self, names: &[&str]) -> Result<T> {
        let name = self.string()?;
        name.parse().map_err(|_| {
            let help = did_you_mean(&name, names.iter().copied());
            self.error(format!("unknown {} `{name}`", self.key))
                .help(help)
        })
    }
}
