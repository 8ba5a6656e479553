//! YAML as a tree whose nodes know their file and line, read within fixed limits.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use crate::text::is_listed;
use crate::{Error, Result, Size, did_you_mean};

const MAX_SIZE: Size = Size::mib(1);
const MAX_DEPTH: usize = 16;
const MAX_ALIASES: usize = 1000;
/// The nodes that aliases repeat count towards this limit.
const MAX_NODES: usize = 100_000;
const MAX_TEXT: Size = Size::mib(4);

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    file: Arc<Path>,
    line: Option<usize>,
    kind: NodeKind,
}

#[derive(Clone, Debug)]
enum NodeKind {
    Null,
    /// Any scalar, as it was spelled: the argument `1e9` must not become `1000000000`.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

enum RawValue {
    Null,
    Text(String),
    Number(String),
    List(Vec<Spanned<RawValue>>),
    /// BAPCtools writes an unnamed test with an empty key.
    Map(Vec<(Option<String>, Spanned<RawValue>)>),
}

struct RawValueVisitor;

macro_rules! scalars {
    ($($method:ident($type:ty) => $variant:ident),*) => {$(
        fn $method<E>(self, value: $type) -> Result<RawValue, E> {
            Ok(RawValue::$variant(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for RawValueVisitor {
    type Value = RawValue;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(
        visit_str(&str) => Text, visit_bool(bool) => Text,
        visit_i64(i64) => Number, visit_u64(u64) => Number, visit_f64(f64) => Number,
        visit_i128(i128) => Number, visit_u128(u128) => Number
    );

    fn visit_unit<E>(self) -> Result<RawValue, E> {
        Ok(RawValue::Null)
    }

    fn visit_none<E>(self) -> Result<RawValue, E> {
        Ok(RawValue::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<RawValue, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(RawValue::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RawValue, A::Error> {
        let pairs = std::iter::from_fn(|| map.next_entry().transpose());
        pairs.collect::<Result<_, _>>().map(RawValue::Map)
    }
}

impl<'de> Deserialize<'de> for RawValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(RawValueVisitor)
    }
}

impl Node {
    /// An empty node, which stands for a file that is not there.
    pub fn absent(file: &Path) -> Self {
        Self {
            file: file.into(),
            line: None,
            kind: NodeKind::Null,
        }
    }

    /// Parses the text of `file`, which must be a map or empty.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let node = Self::parse_any(file, text)?;
        node.entries()?;
        Ok(node)
    }

    /// Parses the text of `file`, whatever kind of value it is.
    pub fn parse_any(file: &Path, text: &str) -> Result<Self> {
        if text.len() as u64 > MAX_SIZE.0 {
            bail!(file, "larger than the limit of {MAX_SIZE}");
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_depth: MAX_DEPTH,
                max_aliases: MAX_ALIASES,
                max_anchors: MAX_ALIASES,
                max_nodes: MAX_NODES,
                max_total_scalar_bytes: MAX_TEXT.0 as usize,
                enforce_alias_anchor_ratio: false,
            },
            strict_booleans: true,
            with_snippet: false,
        };
        let parsed = serde_saphyr::from_str_with_options(text, options).map_err(|error| Error {
            line: error.location().map(|place| place.line() as usize),
            ..Error::in_file(file, format!("not valid YAML, or past its limits: {error}"))
        })?;
        Ok(Self::from_raw(parsed, &file.into(), text))
    }

    fn from_raw(parsed: Spanned<RawValue>, file: &Arc<Path>, text: &str) -> Self {
        let inner = |parsed| Self::from_raw(parsed, file, text);
        let entry = |(key, value): (Option<String>, _)| (key.unwrap_or_default(), inner(value));
        let span = parsed.defined.span();
        let spelling = || {
            let start = span.byte_offset()? as usize;
            text.get(start..start + span.byte_len()? as usize)
        };
        let kind = match parsed.value {
            RawValue::Null => NodeKind::Null,
            RawValue::Text(text) => NodeKind::Text(text),
            RawValue::Number(value) => NodeKind::Text(spelling().map_or(value, Into::into)),
            RawValue::List(items) => NodeKind::List(items.into_iter().map(inner).collect()),
            RawValue::Map(pairs) => NodeKind::Map(pairs.into_iter().map(entry).collect()),
        };
        let line = Some(parsed.referenced.line() as usize).filter(|&line| line > 0);
        Self {
            file: file.clone(),
            line,
            kind,
        }
    }

    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error::at_line(&self.file, self.line, message)
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.kind, NodeKind::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, NodeKind::Map(_))
    }

    /// The pairs of a map. An empty value has none.
    pub fn entries(&self) -> Result<&[(String, Node)]> {
        match &self.kind {
            NodeKind::Map(pairs) => Ok(pairs),
            NodeKind::Null => Ok(&[]),
            _ => Err(self.error("expected keys with values")),
        }
    }

    /// The value of a key, unless it is absent or empty.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let NodeKind::Map(pairs) = &self.kind else {
            return None;
        };
        let (_, value) = pairs.iter().find(|(name, _)| name == key)?;
        Some(value).filter(|value| !matches!(value.kind, NodeKind::Null))
    }

    /// The value of an optional key, converted by `read`.
    pub fn read<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Like [`read`](Self::read), with a default for an absent key.
    pub fn read_or<'a, T>(
        &'a self,
        key: &str,
        read: fn(&'a Node) -> Result<T>,
        default: T,
    ) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }

    /// Each key that is not among the words of `known`, as an error.
    pub fn unknown_keys(&self, known: &str) -> Result<Vec<Error>> {
        let entries = self.entries()?.iter();
        let unknown = entries.filter(|(key, _)| !is_listed(known, key));
        let error = |(key, value): &(String, Node)| {
            let help = did_you_mean(key, known.split(' '));
            value.error(format!("unknown key `{key}`")).help(help)
        };
        Ok(unknown.take(20).map(error).collect())
    }

    /// Fails if there is a key that is not among the words of `known`.
    pub fn allow(&self, known: &str) -> Result<()> {
        let first = self.unknown_keys(known)?.into_iter().next();
        first.map_or(Ok(()), Err)
    }

    pub fn text(&self) -> Result<&str> {
        match &self.kind {
            NodeKind::Text(text) if !text.contains('\0') => Ok(text),
            _ => Err(self.error("expected text or a number")),
        }
    }

    /// The items of a list, or else the value itself.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            NodeKind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items of a list, or the words of a text.
    pub fn words(&self) -> Result<Vec<String>> {
        match &self.kind {
            NodeKind::Null => Ok(Vec::new()),
            NodeKind::List(items) => items.iter().map(|item| Ok(item.text()?.into())).collect(),
            _ => Ok(self.text()?.split_whitespace().map(Into::into).collect()),
        }
    }

    /// A truth value, also as YAML 1.1 spells it, which problemtools reads.
    pub fn boolean(&self) -> Result<bool> {
        let word = self.text()?.to_lowercase();
        let choices = [
            ("true", true),
            ("false", false),
            ("yes", true),
            ("no", false),
        ];
        self.choice(&word, &choices)
    }

    pub fn number(&self, least: f64, most: f64) -> Result<f64> {
        let number = self.text()?.parse().ok();
        let number = number.filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| self.error(format!("expected a number from {least} to {most}")))
    }

    /// The meaning of a word that must be one of these.
    pub fn choice<T: Clone>(&self, word: &str, choices: &[(&str, T)]) -> Result<T> {
        if let Some((_, meaning)) = choices.iter().find(|(name, _)| *name == word) {
            return Ok(meaning.clone());
        }
        let help = did_you_mean(word, choices.iter().map(|(name, _)| *name));
        let message = format!("`{word}` is not supported here");
        Err(self.error(message).help(help))
    }

    /// The meaning of each of the value's words.
    pub fn each_of<T: Clone>(&self, choices: &[(&str, T)]) -> Result<Vec<T>> {
        let meaning = |word: &String| self.choice(word, choices);
        self.words()?.iter().map(meaning).collect()
    }

    /// The meaning of a value that must be one of these words.
    pub fn one_of<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        self.choice(self.text()?, choices)
    }
}
