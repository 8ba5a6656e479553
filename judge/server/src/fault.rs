//! Why a request cannot be met.

use std::fmt;

use problem::Size;

/// The result of a request.
pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// Why a request cannot be met. Each kind has an HTTP status of its own.
#[derive(Debug)]
pub enum Fault {
    /// What was sent is wrong.
    Invalid(problem::Error),
    /// It takes a log-in or a token, and there is no good one.
    Unauthenticated(&'static str),
    /// This caller may not.
    Forbidden(&'static str),
    /// There is no such thing, as far as this caller may know.
    NotFound(String),
    /// It clashes with what is stored.
    Conflict(String),
    /// The thing of this name is over its limit.
    TooLarge(&'static str, Size),
    /// There were too many of this kind, and more are taken after so many seconds.
    TooMany(&'static str, u64),
    /// The disk is full.
    Full(anyhow::Error),
    /// The database or the host failed. The cause is for the log only.
    Unavailable(anyhow::Error),
}

impl Fault {
    /// A mistake in no file in particular.
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid(problem::Error::new(message))
    }

    /// There is no `what`.
    pub fn missing(what: &str) -> Self {
        Self::NotFound(format!("there is no such {what}"))
    }

    /// The error as the command line should report it.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Invalid(error) => error.into(),
            Self::Full(cause) | Self::Unavailable(cause) => cause,
            other => problem::Error::new(other).into(),
        }
    }

    /// All that is known of it, for the log.
    pub fn cause(&self) -> String {
        match self {
            Self::Full(cause) | Self::Unavailable(cause) => format!("{cause:#}"),
            other => other.to_string(),
        }
    }
}

/// What the caller is told.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(error) => {
                error.fmt(f)?;
                error.help.iter().try_for_each(|help| write!(f, "; {help}"))
            }
            Self::Unauthenticated(message) | Self::Forbidden(message) => f.write_str(message),
            Self::NotFound(message) | Self::Conflict(message) => f.write_str(message),
            Self::TooLarge(what, limit) => write!(f, "{what} is larger than the limit of {limit}"),
            Self::TooMany(what, seconds) => write!(f, "too many {what}; try again in {seconds} s"),
            Self::Full(_) => f.write_str("the server's disk is full, so this was not stored"),
            Self::Unavailable(_) => {
                f.write_str("the server cannot use its storage just now; try again shortly")
            }
        }
    }
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        // SQLITE_FULL, and PostgreSQL's disk_full.
        let code = error.as_database_error().and_then(|error| error.code());
        let is_full = code.is_some_and(|code| code == "13" || code == "53100");
        // Its own text already holds its causes.
        let cause = anyhow::anyhow!("the database failed: {error}");
        if is_full {
            Self::Full(cause)
        } else {
            Self::Unavailable(cause)
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Self::Full(error.into()),
            _ => Self::Unavailable(error.into()),
        }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(error)
    }
}

impl From<problem::Error> for Fault {
    fn from(error: problem::Error) -> Self {
        Self::Invalid(error)
    }
}

/// Does work that would hold up other requests in a thread of its own.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Fault::Unavailable(error.into()))
}
