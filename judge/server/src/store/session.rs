//! Statements, on a connection or in a transaction.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow, AnyTypeInfo, AnyValueRef};
use sqlx::error::BoxDynError;
use sqlx::pool::PoolConnection;
use sqlx::{
    Any, AnyConnection, Arguments, AssertSqlSafe, Decode, Encode, FromRow, Transaction, Type,
};

use super::Dialect;
use crate::fault::Result;

/// The values of a statement's `$1`, `$2`, ... Nothing that a user wrote gets in any other way.
pub struct Args(Result<AnyArguments, BoxDynError>);

impl Default for Args {
    fn default() -> Self {
        Self(Ok(AnyArguments::default()))
    }
}

impl Args {
    /// Adds a value, and gives its placeholder.
    pub fn add<'a>(&mut self, value: impl Encode<'a, Any> + Type<Any>) -> String {
        let Ok(arguments) = &mut self.0 else {
            return String::new();
        };
        let placeholder = format!("${}", Arguments::len(arguments) + 1);
        if let Err(error) = arguments.add(value) {
            self.0 = Err(error);
        }
        placeholder
    }

    fn finish(self) -> sqlx::Result<AnyArguments> {
        self.0.map_err(sqlx::Error::Encode)
    }
}

macro_rules! args {
    () => { $crate::store::session::Args::default() };
    ($($value:expr),+ $(,)?) => {{
        let mut args = args![];
        $(args.add($value);)+
        args
    }};
}
pub(super) use args;

/// A value that is stored as JSON text.
#[derive(Debug)]
pub struct Json<T>(pub T);

impl<T> Type<Any> for Json<T> {
    fn type_info() -> AnyTypeInfo {
        <String as Type<Any>>::type_info()
    }
}

impl<T: Serialize> Encode<'_, Any> for Json<T> {
    fn encode_by_ref(
        &self,
        buffer: &mut <Any as sqlx::Database>::ArgumentBuffer,
    ) -> Result<sqlx::encode::IsNull, BoxDynError> {
        Encode::<Any>::encode(serde_json::to_string(&self.0)?, buffer)
    }
}

impl<'r, T: DeserializeOwned> Decode<'r, Any> for Json<T> {
    fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
        let text = <String as Decode<Any>>::decode(value)?;
        Ok(Self(serde_json::from_str(&text)?))
    }
}

/// Any text as both databases can hold it.
pub fn storable(text: &str) -> String {
    text.replace('\0', "\u{FFFD}")
}

/// A tuple of columns.
pub trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

pub(super) enum Holding {
    Connection(PoolConnection<Any>),
    Transaction(Transaction<'static, Any>),
}

/// A connection. If it is in a transaction, dropping it undoes that.
pub struct Session {
    pub(super) holding: Holding,
    pub(super) dialect: Dialect,
}

impl Session {
    pub fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.holding {
            Holding::Connection(connection) => connection,
            Holding::Transaction(transaction) => transaction,
        }
    }

    /// Runs a statement, and says how many rows it changed.
    pub async fn run(&mut self, sql: &str, args: Args) -> Result<u64> {
        let query = sqlx::query_with(AssertSqlSafe(self.dialect.spell(sql)), args.finish()?);
        Ok(query.execute(self.connection()).await?.rows_affected())
    }

    pub async fn all<T: Row>(&mut self, sql: &str, args: Args) -> Result<Vec<T>> {
        let query = sqlx::query_as_with(AssertSqlSafe(self.dialect.spell(sql)), args.finish()?);
        Ok(query.fetch_all(self.connection()).await?)
    }

    /// Reads to the end, since only there does a statement that writes commit, or fail to.
    pub async fn maybe<T: Row>(&mut self, sql: &str, args: Args) -> Result<Option<T>> {
        Ok(self.all(sql, args).await?.into_iter().next())
    }

    pub async fn one<T: Row>(&mut self, sql: &str, args: Args) -> Result<T> {
        Ok(self
            .maybe(sql, args)
            .await?
            .ok_or(sqlx::Error::RowNotFound)?)
    }

    pub async fn commit(self) -> Result<()> {
        if let Holding::Transaction(transaction) = self.holding {
            transaction.commit().await?;
        }
        Ok(())
    }
}
