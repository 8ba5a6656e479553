//! Points in time and lengths of time, to the millisecond.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use jiff::{SignedDuration, SpanRelativeTo};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

const MINUTE_MS: u64 = 60_000;
/// The last millisecond of 9999-12-29, which every time zone can still write.
const MAX_UNIX_MS: u64 = 253_402_127_999_999;
const MAX_SPAN_DAYS: u64 = 3660;

/// A point in time, written as RFC 3339 specifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
#[schema(value_type = String, format = DateTime, as = Moment)]
pub struct Timestamp(u64);

impl Timestamp {
    /// Fails outside the years 1970 to 9999.
    pub fn from_unix_ms(ms: u64) -> Option<Self> {
        (ms <= MAX_UNIX_MS).then_some(Self(ms))
    }

    pub fn unix_ms(self) -> u64 {
        self.0
    }

    /// The time since an earlier one, or zero if that one is later.
    pub fn since(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }

    /// The form for people, such as `2030-01-31 12:00:00 UTC`.
    pub fn label(&self) -> String {
        format!("{} UTC", self.to_string()[..19].replace('T', " "))
    }
}

impl Add<Span> for Timestamp {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0).min(MAX_UNIX_MS))
    }
}

impl Sub<Span> for Timestamp {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.0))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = jiff::Timestamp::from_millisecond(self.0 as i64).map_err(|_| fmt::Error)?;
        write!(f, "{time:.3}")
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = text.trim().parse::<jiff::Timestamp>().ok();
        let ms = time.and_then(|time| time.as_millisecond().try_into().ok());
        ms.and_then(Self::from_unix_ms).ok_or_else(|| {
            "a time has a date and an offset from UTC, such as 2030-03-01T09:00:00+08:00".into()
        })
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TimestampVisitor;

        impl<'de> Visitor<'de> for TimestampVisitor {
            type Value = Timestamp;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a time such as 2030-03-01T09:00:00Z")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Timestamp, E> {
                text.parse().map_err(E::custom)
            }

            /// TOML's own date-times arrive as a map with one entry.
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Timestamp, A::Error> {
                let entry: Option<(String, String)> = map.next_entry()?;
                self.visit_str(&entry.unwrap_or_default().1)
            }
        }

        deserializer.deserialize_any(TimestampVisitor)
    }
}

/// A length of time, such as `90s`, `1h 30m`, `7d` or `5:00:00`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, ToSchema,
)]
#[serde(try_from = "String")]
#[schema(value_type = String, example = "5h")]
pub struct Span(u64);

impl Span {
    pub const ZERO: Self = Self(0);

    pub const fn from_ms(ms: u64) -> Self {
        Self(ms)
    }

    pub const fn from_minutes(minutes: u64) -> Self {
        Self(minutes.saturating_mul(MINUTE_MS))
    }

    pub fn ms(self) -> u64 {
        self.0
    }

    /// Whole minutes, rounded down.
    pub fn minutes(self) -> u64 {
        self.0 / MINUTE_MS
    }

    /// The form of a clock, such as `4:59:07`.
    pub fn clock(self) -> String {
        let seconds = self.0 / 1000;
        let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
        format!("{hours}:{minutes:02}:{:02}", seconds % 60)
    }
}

impl From<std::time::Duration> for Span {
    fn from(duration: std::time::Duration) -> Self {
        Self(duration.as_millis().try_into().unwrap_or(u64::MAX))
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.0.try_into().unwrap_or(i64::MAX);
        write!(f, "{:#}", SignedDuration::from_millis(ms))
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let span = text.trim().parse::<jiff::Span>();
        let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        match duration.map(|duration| u64::try_from(duration.as_millis())) {
            Ok(Ok(ms)) if ms <= MAX_SPAN_DAYS * 24 * 60 * MINUTE_MS => Ok(Self(ms)),
            Ok(_) => Err(format!("a length of time is from 0s to {MAX_SPAN_DAYS}d")),
            Err(_) => Err("a length of time has a unit, such as 90s, 20m, 1h 30m or 7d".into()),
        }
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_have_milliseconds_and_four_digit_years() {
        let timestamp = Timestamp::from_unix_ms(1_709_210_096_007).unwrap();
        assert_eq!(timestamp.to_string(), "2024-02-29T12:34:56.007Z");
        assert_eq!(timestamp.label(), "2024-02-29 12:34:56 UTC");
        assert_eq!("2024-02-29 20:34:56.007+08".parse(), Ok(timestamp));
        let last = timestamp + Span::from_ms(u64::MAX);
        assert_eq!(last.to_string(), "9999-12-29T23:59:59.999Z");
        assert!("2024-02-29T12:34:56".parse::<Timestamp>().is_err());
    }

    #[test]
    fn spans_are_read_as_they_are_written() {
        for (text, ms) in [
            ("90s", 90_000),
            ("1h30m", 5_400_000),
            ("1.5h", 5_400_000),
            ("7d", 604_800_000),
            ("5:00:00.250", 18_000_250),
            ("0s", 0),
        ] {
            let span: Span = text.parse().unwrap();
            assert_eq!(span.ms(), ms, "{text}");
            assert_eq!(span.to_string().parse(), Ok(span));
        }
        for text in ["5", "-1h", "1 month", "9999d", ""] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }
}
