//! The property types `ID` and `RELTIME`, and minutes, which are either a number or a `RELTIME`.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use contest::{Span, Timestamp};
use serde::{Deserialize, Serialize, Serializer};

const MINUTE_MS: i64 = 60_000;
const MAX_ID_CHARS: usize = 36;

/// Older systems and YAML files write some strings as numbers.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a whole number")]
enum TextOrInteger {
    Text(String),
    Integer(i64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "TextOrInteger")]
pub struct Id(Arc<str>);

impl Id {
    pub fn new(id: impl ToString) -> Self {
        Self(id.to_string().into())
    }

    /// Whether the specification allows the ID. Those that are read need not be valid.
    pub fn is_valid(&self) -> bool {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        (1..=MAX_ID_CHARS).contains(&self.0.len())
            && self.0.chars().all(is_allowed)
            && !self.0.starts_with(['-', '.'])
            && !self.0.ends_with('.')
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<TextOrInteger> for Id {
    fn from(id: TextOrInteger) -> Self {
        match id {
            TextOrInteger::Text(text) => Self(text.into()),
            TextOrInteger::Integer(number) => Self::new(number),
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A length of time that may be negative, written as `-1:02:03.456`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct RelTime(i64);

impl RelTime {
    pub fn between(start: Timestamp, time: Timestamp) -> Self {
        Self(time.unix_ms() as i64 - start.unix_ms() as i64)
    }

    /// The length, unless it is negative.
    pub fn span(self) -> Option<Span> {
        self.0.try_into().ok().map(Span::from_ms)
    }
}

impl From<Span> for RelTime {
    fn from(span: Span) -> Self {
        Self(span.ms().try_into().unwrap_or(i64::MAX))
    }
}

/// Digits beyond the millisecond are dropped.
fn unsigned_ms(text: &str) -> Option<i64> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| is_digits(text));
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let parts: Option<Vec<_>> = clock.split(':').map(number).collect();
    let &[hours, minutes @ 0..60, seconds @ 0..60] = parts?.as_slice() else {
        return None;
    };
    let ms = number(&format!("{fraction:0<3.3}")).filter(|_| is_digits(fraction))?;
    Some(i64::from(hours) * 60 * MINUTE_MS + i64::from((minutes * 60 + seconds) * 1000 + ms))
}

impl FromStr for RelTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let ms = match text.strip_prefix('-') {
            Some(length) => unsigned_ms(length).map(|ms| -ms),
            None => unsigned_ms(text),
        };
        (ms.map(Self)).ok_or_else(|| format!("`{text:.40}` is not a time such as 1:02:03.456"))
    }
}

impl TryFrom<String> for RelTime {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for RelTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let ms = self.0.unsigned_abs();
        write!(f, "{sign}{}.{:03}", Span::from_ms(ms).clock(), ms % 1000)
    }
}

impl Serialize for RelTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Whole minutes, which 2026-01 writes as a `RELTIME` and earlier versions as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "TextOrInteger")]
pub struct Minutes {
    pub count: i64,
    pub as_reltime: bool,
}

impl TryFrom<TextOrInteger> for Minutes {
    type Error = String;

    fn try_from(value: TextOrInteger) -> Result<Self, String> {
        let (count, as_reltime) = match value {
            TextOrInteger::Integer(count) => (count, false),
            TextOrInteger::Text(text) => match (text.parse(), text.parse()) {
                (Ok(count), _) => (count, false),
                (_, Ok(RelTime(ms))) if ms % MINUTE_MS == 0 => (ms / MINUTE_MS, true),
                _ => return Err(format!("`{text:.40}` is not a whole number of minutes")),
            },
        };
        if u32::try_from(count).is_err() {
            return Err(format!("{count} minutes are out of range"));
        }
        Ok(Self { count, as_reltime })
    }
}

impl Serialize for Minutes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.as_reltime {
            RelTime(self.count.saturating_mul(MINUTE_MS)).serialize(serializer)
        } else {
            self.count.serialize(serializer)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_times_are_read_as_systems_write_them() {
        for (text, written) in [
            ("5:00:00", "5:00:00.000"),
            ("04:59:56.2", "4:59:56.200"),
            ("-0:15:32.457", "-0:15:32.457"),
            ("123:00:59.999999", "123:00:59.999"),
        ] {
            assert_eq!(text.parse::<RelTime>().unwrap().to_string(), written);
        }
        for text in [
            "",
            "5:00",
            "1:60:00",
            "1:+2:03",
            "0:00:00.1234x",
            "0:00:00.é",
            "--0:00:01",
        ] {
            assert!(text.parse::<RelTime>().is_err(), "{text}");
        }
    }
}
