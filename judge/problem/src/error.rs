//! The error type for problems and their files, which also serves for warnings.

use std::fmt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::escape::single_line;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an error in a file, with a formatted message.
macro_rules! bail {
    ($file:expr, $($message:tt)+) => {
        return Err($crate::Error::in_file($file, format!($($message)+)))
    };
}

/// An error or a warning, with its place and its likely fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub file: Option<PathBuf>,
    /// The line in the file, from 1.
    pub line: Option<usize>,
    pub help: Option<String>,
    /// Whether this host is at fault, rather than the file.
    pub is_host_fault: bool,
    /// What it means for a problem that has it among its warnings.
    pub impact: WarningKind,
}

/// What a warning means for a problem that can be judged all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WarningKind {
    /// The warning has no further effect.
    #[default]
    Minor,
    /// A part that judging does not need is broken, so `verify` fails.
    BrokenPart,
    /// The package describes tests that it does not hold, which every command has to report.
    MissingTests,
    /// A file that would count in a plain folder is ignored, which in a solution folder is normal.
    IgnoredFile,
}

impl WarningKind {
    /// Whether `verify` counts it as an error.
    pub fn fails_verify(self) -> bool {
        self == Self::BrokenPart
    }
}

/// Whether the host ran out of disk, memory or descriptors.
pub fn is_resource_exhausted(error: &std::io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::NOSPC | Errno::DQUOT | Errno::NOMEM | Errno::MFILE | Errno::NFILE)
    )
}

impl Error {
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            file: None,
            line: None,
            help: None,
            is_host_fault: false,
            impact: WarningKind::Minor,
        }
    }

    pub fn in_file(file: impl AsRef<Path>, message: impl fmt::Display) -> Self {
        Self {
            file: Some(file.as_ref().to_owned()),
            ..Self::new(message)
        }
    }

    pub(crate) fn at_line(file: &Path, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self {
            line,
            ..Self::in_file(file, message)
        }
    }

    /// An I/O error on a file, without the operating system's error number.
    pub fn io(file: impl AsRef<Path>, error: &std::io::Error) -> Self {
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or(&text);
        Self {
            is_host_fault: is_resource_exhausted(error),
            ..Self::in_file(file, cause.to_lowercase())
        }
    }

    pub(crate) fn ignored_file(mut self) -> Self {
        self.impact = WarningKind::IgnoredFile;
        self
    }

    /// Puts `context` and a colon before the message.
    pub(crate) fn prefixed(mut self, context: &str) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// Adds the likely fix, if there is one.
    #[must_use]
    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into().or(self.help);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map(|file| file.to_string_lossy());
        match (file.as_deref().map(single_line), self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            _ => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Suggests the choice nearest to a mistyped word, or else lists the choices.
pub fn did_you_mean<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MAX_LISTED: usize = 20;
    let choices = Vec::from_iter(choices);
    let word: String = word.to_lowercase().chars().take(100).collect();
    let similarity = |choice: &str| strsim::jaro_winkler(&word, &choice.to_lowercase());
    let best = choices
        .iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))?;
    if similarity(best) >= 0.8 {
        return Some(format!("did you mean `{best}`?"));
    }
    let mut listed = choices[..choices.len().min(MAX_LISTED)].join(", ");
    if choices.len() > MAX_LISTED {
        listed += ", ...";
    }
    Some(format!("the choices are: {listed}"))
}
