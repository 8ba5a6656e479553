//! The stored form of each type, and the mapping of a row's columns to a struct's fields by name.

use engine::Verdict;
use problem::LanguageId;
use protocol::*;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::error::BoxDynError;
use sqlx::{Any, Arguments, ColumnIndex, Decode, Encode, Row, Type};

use super::lineage::Lineage;
use crate::model::{DisclosureOverrides, Event, ResultTotals, SiteSettings, Timestamp, Title};
use crate::policy::Restricted;

type Converted<T> = Result<T, BoxDynError>;

pub trait ToSql {
    type Stored: for<'q> Encode<'q, Any> + Type<Any> + 'static;
    fn to_sql(&self) -> Converted<Self::Stored>;
}

pub trait FromSql: Sized {
    type Stored: for<'r> Decode<'r, Any> + Type<Any> + 'static;
    fn from_sql(stored: Self::Stored) -> Converted<Self>;
}

/// `types: stored type, |value| stored form, |stored form| value;`
macro_rules! stored_forms {
    ($($($name:ty),+: $stored:ty, |$value:ident| $to:expr, |$raw:ident| $from:expr;)+) => {$($(
        impl ToSql for $name {
            type Stored = $stored;
            fn to_sql(&self) -> Converted<$stored> {
                let $value = self;
                Ok($to)
            }
        }

        impl FromSql for $name {
            type Stored = $stored;
            fn from_sql($raw: $stored) -> Converted<Self> {
                Ok($from)
            }
        }
    )+)+};
}

stored_forms! {
    i64: i64, |number| *number, |number| number;
    u32: i64, |number| i64::from(*number), |number| number.try_into()?;
    u64, usize: i64, |number| i64::try_from(*number)?, |number| number.try_into()?;
    bool: i64, |flag| i64::from(*flag), |number| number != 0;
    UserId, TokenId, ProblemId, VersionId, SubmissionId, ResultId, BackgroundJobId, JobId, ContestId, ClassId:
        i64, |id| id.0, |number| Self(number);
    Timestamp: i64, |time| time.unix_ms().try_into()?,
        |ms| Self::from_unix_ms(ms.try_into()?).ok_or("a time is out of range")?;
    Priority: i64, |priority| *priority as i64,
        |number| Self::from_repr(number.try_into()?).ok_or("a priority is unknown")?;
    Vec<u8>: Vec<u8>, |bytes| bytes.clone(), |bytes| bytes;
    String: String, |text| text.as_str().to_sql()?, |text| text;
    UserName, WorkerName, Slug: String, |name| name.to_string(), |text| Self::from_stored(text);
    Title: String, |title| title.stored().to_sql()?, |text| Self::from_stored(text);
    LanguageId: String, |id| id.as_str().to_sql()?, |text| Self::new(text);
    Digest: String, |digest| digest.to_string(), |text| Self(text.parse()?);
    Verdict: String, |verdict| verdict.to_string(), |text| text.parse()?;
    LanguageSet, VersionOrigin, JobKind, JobSpec, JobOutcome, JobProgress, JudgedProgram,
    ProblemMetadata, ResultTotals, SubmittedProgram, WorkerInfo, Checkpoint, Lineage, SiteSettings,
    DisclosureOverrides, contest::Settings, Event:
        String, |value| serde_json::to_string(value)?, |text| serde_json::from_str(&text)?;
}

/// PostgreSQL cannot store U+0000 in text.
impl ToSql for str {
    type Stored = String;
    fn to_sql(&self) -> Converted<String> {
        Ok(self.replace('\0', "\u{FFFD}"))
    }
}

impl<T: ToSql + ?Sized> ToSql for &T {
    type Stored = T::Stored;
    fn to_sql(&self) -> Converted<T::Stored> {
        T::to_sql(self)
    }
}

impl<T: ToSql> ToSql for Option<T> {
    type Stored = Option<T::Stored>;
    fn to_sql(&self) -> Converted<Self::Stored> {
        self.as_ref().map(T::to_sql).transpose()
    }
}

impl<T: FromSql> FromSql for Option<T> {
    type Stored = Option<T::Stored>;
    fn from_sql(stored: Self::Stored) -> Converted<Self> {
        stored.map(T::from_sql).transpose()
    }
}

/// The values of a statement's `$1`, `$2`, ... This is the only way for users' text into SQL.
#[derive(Default)]
pub struct Args {
    values: AnyArguments,
    error: Option<BoxDynError>,
}

impl Args {
    /// Adds a value, and returns its placeholder.
    pub fn add(&mut self, value: impl ToSql) -> String {
        if let Err(error) = value.to_sql().and_then(|stored| self.values.add(stored)) {
            self.error = Some(error);
        }
        format!("${}", Arguments::len(&self.values))
    }

    pub fn finish(self) -> sqlx::Result<AnyArguments> {
        self.error
            .map_or(Ok(self.values), |error| Err(sqlx::Error::Encode(error)))
    }
}

macro_rules! args {
    () => { $crate::store::sql::Args::default() };
    ($($value:expr),+ $(,)?) => {{
        let mut args = $crate::store::sql::Args::default();
        $(args.add($value);)+
        args
    }};
}
pub(super) use args;

pub trait FromRow: Sized {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self>;
}

/// A row with a single column.
impl<T: FromSql> FromRow for T {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        column(row, 0)
    }
}

pub fn column<T: FromSql>(row: &AnyRow, index: impl ColumnIndex<AnyRow>) -> sqlx::Result<T> {
    T::from_sql(row.try_get(index)?).map_err(sqlx::Error::Decode)
}

/// Implements [`FromRow`]. Each field is read from the column of its name, and those after a `;`
/// are structs that are read from the same row. With `struct`, it also defines the type.
macro_rules! from_row {
    ($name:ident { $($field:ident),* $(; $($nested:ident),+)? }) => {
        impl $crate::store::sql::FromRow for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                Ok(Self {
                    $($field: $crate::store::sql::column(row, stringify!($field))?,)*
                    $($($nested: $crate::store::sql::FromRow::from_row(row)?,)+)?
                })
            }
        }
    };
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        $(#[$meta])*
        $vis struct $name { $($vis $field: $type),+ }
        from_row!($name { $($field),+ });
    };
}
pub(super) use from_row;

impl<T: FromRow> FromRow for Restricted<T> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        T::from_row(row).map(Self::from)
    }
}
