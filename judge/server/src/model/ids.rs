//! IDs, names and times.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

/// Lets a type be stored as the plain column type that it converts to and from.
macro_rules! column {
    ($name:ty, $plain:ty, $encode:expr, $decode:expr) => {
        impl sqlx::Type<sqlx::Any> for $name {
            fn type_info() -> sqlx::any::AnyTypeInfo {
                <$plain as sqlx::Type<sqlx::Any>>::type_info()
            }
        }

        impl sqlx::Encode<'_, sqlx::Any> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Any as sqlx::Database>::ArgumentBuffer,
            ) -> std::result::Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                let encode: fn(&Self) -> $plain = $encode;
                sqlx::Encode::<sqlx::Any>::encode(encode(self), buffer)
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Any> for $name {
            fn decode(
                value: sqlx::any::AnyValueRef<'r>,
            ) -> std::result::Result<Self, sqlx::error::BoxDynError> {
                let decode: fn($plain) -> std::result::Result<Self, sqlx::error::BoxDynError> =
                    $decode;
                decode(sqlx::Decode::<sqlx::Any>::decode(value)?)
            }
        }
    };
}
pub(crate) use column;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
        #[schema(value_type = String)]
        pub struct $name(pub i64);

        column!($name, i64, |id| id.0, |number| Ok(Self(number)));

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                text.parse().map(Self).map_err(|_| "not an ID".into())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

ids! {
    /// An account.
    UserId,
    /// An API token, a worker's token or a browser's session.
    TokenId,
    /// A problem, through all of its versions.
    ProblemId,
    /// One version of a problem.
    VersionId,
    /// A submission.
    SubmissionId,
    /// One judging of a submission.
    ResultId,
    /// Work that is not a submission.
    TaskId,
    /// A place in the queue.
    JobId,
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident: $noun:literal, $longest:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        column!($name, String, |name| name.0.clone(), |text| Ok(Self(text)));

        impl $name {
            /// The spelling, as a part of an address.
            pub fn in_url(&self) -> String {
                percent_encoding::utf8_percent_encode(&self.0, percent_encoding::CONTROLS).to_string()
            }

            /// The spelling.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                check_name(text, $noun, $longest).map(|()| Self(text.to_owned()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )*};
}

names! {
    /// The name of an account. Case does not tell two apart.
    UserName: "a user's name", 40;
    /// The name that a worker's token was made for.
    WorkerName: "a worker's name", 64;
    /// The name of a problem in addresses.
    Slug: "a problem's name", 100;
}

fn fits_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

fn check_name(text: &str, noun: &str, longest: usize) -> Result<(), String> {
    let fits = (1..=longest).contains(&text.chars().count())
        && text.len() <= 200
        && text.chars().all(fits_name)
        && !text.starts_with(['.', '-']);
    fits.then_some(()).ok_or_else(|| {
        format!(
            "{noun} has 1 to {longest} letters, digits and - _ . and does not start with - or ."
        )
    })
}

impl UserName {
    /// The form in which names are compared.
    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

impl Slug {
    /// The name nearest to any text.
    pub fn near(text: &str) -> Self {
        if let Ok(exact) = text.parse() {
            return exact;
        }
        let words = text
            .split(|c| !fits_name(c))
            .filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("-");
        let trimmed = joined.trim_start_matches(['.', '-']);
        // The end tells the problems of one set apart.
        let excess = trimmed.chars().count().saturating_sub(50);
        let short: String = trimmed.chars().skip(excess).collect();
        let name = short.trim_start_matches(['.', '-']).parse();
        name.unwrap_or_else(|_| Self("problem".into()))
    }
}

/// A moment by the database's clock. In JSON it is written as RFC 3339 says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Moment(pub jiff::Timestamp);

column!(Moment, i64, |moment| moment.0.as_millisecond(), |millis| {
    Ok(Self(
        jiff::Timestamp::from_millisecond(millis).map_err(|error| error.to_string())?,
    ))
});

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.0)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_has_a_name_near_it() {
        for (text, name) in [
            ("tesla", "tesla"),
            ("A + B", "A-B"),
            ("set.xml#2", "set.xml-2"),
            ("../..", "problem"),
            ("", "problem"),
            ("迷宫 1", "迷宫-1"),
        ] {
            assert_eq!(Slug::near(text).as_str(), name);
        }
        assert!(
            Slug::near(&format!("{}#7", "迷".repeat(300)))
                .0
                .ends_with("迷-7")
        );
    }
}
