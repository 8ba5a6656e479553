//! A contest's list of problems: their labels, colours and points.

use std::fmt;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::Points;

const MAX_LABEL_CHARS: usize = 16;

/// The name of a problem within a contest, such as `A` or `C2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, ToSchema)]
#[schema(value_type = String, example = "A")]
pub struct Label(Arc<str>);

impl Label {
    /// `A` to `Z`, and then `AA`, `AB`, ...
    pub fn at(position: usize) -> Self {
        let letter = char::from(b'A' + (position % 26) as u8);
        match position / 26 {
            0 => Self(letter.to_string().into()),
            rest => Self(format!("{}{letter}", Self::at(rest - 1)).into()),
        }
    }

    /// Takes another system's label as it is, for a board that is only printed.
    pub fn unchecked(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl std::str::FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fits = text.len() <= MAX_LABEL_CHARS
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        fits.then(|| Self(text.into()))
            .ok_or_else(|| format!("a label has 1 to {MAX_LABEL_CHARS} ASCII letters and digits"))
    }
}

impl Serialize for Label {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        (String::deserialize(deserializer)?.parse()).map_err(de::Error::custom)
    }
}

/// The colour of a problem's balloon: `#rgb`, `#rrggbb` or a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Colour(String);

impl Colour {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid = match text.strip_prefix('#') {
            Some(hex) => matches!(hex.len(), 3 | 6) && hex.chars().all(|c| c.is_ascii_hexdigit()),
            None => {
                (1..=30).contains(&text.len())
                    && text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ')
            }
        };
        (is_valid.then_some(Self(text))).ok_or("a colour is a name such as red, or #rrggbb")
    }
}

/// One of a contest's problems. A plain string stands for a table with only `problem`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemEntry {
    /// The problem's name on the site. In `contest.toml`, its folder.
    #[serde(alias = "id", alias = "name")]
    pub problem: String,
    /// By default `A`, `B`, ...
    pub label: Option<Label>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// What the problem is worth, instead of its own maximum score.
    pub points: Option<Points>,
}

pub(crate) fn problem_entries<'de, D: Deserializer<'de>>(
    list: D,
) -> Result<Vec<ProblemEntry>, D::Error> {
    #[derive(Default)]
    struct NameOrTable(ProblemEntry);

    impl<'de> Visitor<'de> for NameOrTable {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a problem's name, or a table with `problem`")
        }

        fn visit_str<E>(mut self, name: &str) -> Result<Self, E> {
            self.0.problem = name.to_owned();
            Ok(self)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
            ProblemEntry::deserialize(MapAccessDeserializer::new(map)).map(Self)
        }
    }

    impl<'de> Deserialize<'de> for NameOrTable {
        fn deserialize<D: Deserializer<'de>>(entry: D) -> Result<Self, D::Error> {
            entry.deserialize_any(Self::default())
        }
    }

    let entries = Vec::<NameOrTable>::deserialize(list)?;
    Ok(entries.into_iter().map(|entry| entry.0).collect())
}
