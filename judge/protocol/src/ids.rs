//! Typed IDs and validated names. IDs are strings in JSON.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
        $(#[$doc])*
        #[schema(value_type = String)]
        pub struct $name(pub i64);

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
    /// A job other than judging a submission. The API calls it a task.
    #[schema(as = TaskId)]
    BackgroundJobId,
    /// An entry in the queue, for a submission or a background job.
    JobId,
    /// A contest. URLs and JSON have its name instead.
    ContestId,
    /// A class. URLs and JSON have its name instead.
    ClassId,
    /// A team, within its contest.
    TeamId,
    /// A question, an answer or an announcement, within its contest.
    ClarificationId,
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident: $noun:literal, $max_chars:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// Wraps a name that was validated before it was stored.
            pub fn from_stored(name: String) -> Self {
                Self(name)
            }

            pub fn url_encoded(&self) -> String {
                percent_encoding::utf8_percent_encode(&self.0, percent_encoding::CONTROLS).to_string()
            }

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
                check_name(text, $noun, $max_chars).map(|()| Self(text.to_owned()))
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
    /// The name of an account. Names are unique regardless of case.
    UserName: "a user's name", 40;
    /// The name that a worker's token was made for.
    WorkerName: "a worker's name", 64;
    /// The name of a problem in URLs.
    Slug: "a problem's name", 100;
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

fn check_name(text: &str, noun: &str, max_chars: usize) -> Result<(), String> {
    let fits = (1..=max_chars).contains(&text.chars().count())
        && text.len() <= 200
        && text.chars().all(is_name_char)
        && !text.starts_with(['.', '-']);
    fits.then_some(()).ok_or_else(|| {
        format!(
            "{noun} has 1 to {max_chars} letters, digits and - _ . and does not start with - or ."
        )
    })
}

impl UserName {
    /// The case-folded form, in which names are compared.
    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

impl Slug {
    /// Turns any text into a similar, valid name.
    pub fn from_text(text: &str) -> Self {
        if let Ok(exact) = text.parse() {
            return exact;
        }
        let words = text
            .split(|c| !is_name_char(c))
            .filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("-");
        let trimmed = joined.trim_start_matches(['.', '-']);
        // The end is kept, since the problems of one set differ only there.
        let excess = trimmed.chars().count().saturating_sub(50);
        let short: String = trimmed.chars().skip(excess).collect();
        let name = short.trim_start_matches(['.', '-']).parse();
        name.unwrap_or_else(|_| Self("problem".into()))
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
            assert_eq!(Slug::from_text(text).as_str(), name);
        }
        assert!(
            Slug::from_text(&format!("{}#7", "迷".repeat(300)))
                .0
                .ends_with("迷-7")
        );
    }
}
