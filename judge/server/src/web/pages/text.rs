//! How values read in a page.

use std::fmt;
use std::time::Duration;

use askama::filters::{Escaper, Html};
use engine::Verdict;
use problem::text::harmless;
use problem::{Size, Time};

use crate::model::{Bounds, JobKind, Kind, Moment, Origin, Status};

const UNKNOWN: &str = "–";

/// Escapes HTML, and spells out the characters that are invisible or reorder a line.
#[derive(Clone, Copy)]
pub struct Harmless;

impl Escaper for Harmless {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        match text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            true => Html.write_escaped_str(out, text),
            false => Html.write_escaped_str(out, &harmless(text)),
        }
    }
}

/// A message of the site's, begun with a capital unless it begins with the name of something.
pub fn sentence(message: &impl fmt::Display) -> String {
    let mut text = message.to_string();
    let first = text.split(' ').next().unwrap_or_default();
    if first.bytes().all(|byte| byte.is_ascii_lowercase())
        && let Some(initial) = text.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '!']) && !text.contains('\n') {
        text.push('.');
    }
    text
}

/// A value that has words for people.
pub trait Words {
    /// The words.
    fn words(&self) -> String;
}

impl Words for Verdict {
    fn words(&self) -> String {
        self.names().1.into()
    }
}

impl Words for Status {
    fn words(&self) -> String {
        match self {
            Self::Queued => "Queued",
            Self::Judging => "Running",
            Self::Done => "Done",
        }
        .into()
    }
}

impl Words for JobKind {
    fn words(&self) -> String {
        match self {
            Self::Judge => "Submission",
            Self::Try => "Trial run",
            Self::Check => "Output check",
            Self::Prepare => "New version",
            Self::AddTest => "New test",
        }
        .into()
    }
}

impl Words for Origin {
    fn words(&self) -> String {
        match self {
            Self::Folder => "The folder",
            Self::Upload => "An upload",
            Self::AddedTest => "An added test",
        }
        .into()
    }
}

impl Words for Kind {
    fn words(&self) -> String {
        match self {
            Self::Batch => "Batch",
            Self::Interactive => "Interactive",
            Self::MultiPass => "Several passes",
            Self::OutputOnly => "Output only",
        }
        .into()
    }
}

/// A script puts it into the reader's time zone.
impl Words for Moment {
    fn words(&self) -> String {
        self.0.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
    }
}

/// Points, to three places at most.
impl Words for f64 {
    fn words(&self) -> String {
        let text = format!("{self:.3}");
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// Points earned, out of those on offer if they are bounded.
pub fn points(score: Option<f64>, most: Option<f64>) -> Option<String> {
    let most = most.map(|most| format!(" / {}", most.words()));
    Some(score?.words() + &most.unwrap_or_default())
}

/// A measurement, which may not have been made.
pub trait Measured {
    /// It with its unit.
    fn measured(&self) -> String;
}

/// Milliseconds.
impl Measured for Option<f64> {
    fn measured(&self) -> String {
        match *self {
            None => UNKNOWN.into(),
            Some(ms @ ..10.0) => format!("{ms:.1} ms"),
            Some(ms @ ..1000.0) => format!("{ms:.0} ms"),
            Some(ms) => format!("{:.2} s", ms / 1000.0),
        }
    }
}

/// KiB.
impl Measured for Option<u64> {
    fn measured(&self) -> String {
        self.map_or(UNKNOWN.into(), |kib| kibibytes(kib).to_string())
    }
}

/// Bytes.
impl Measured for u64 {
    fn measured(&self) -> String {
        Size(*self).to_string()
    }
}

fn kibibytes(count: u64) -> Size {
    Size(count.saturating_mul(1024))
}

impl Bounds {
    pub(super) fn time(&self) -> Time {
        Time(Duration::from_millis(self.time_limit_ms))
    }

    pub(super) fn memory(&self) -> Size {
        kibibytes(self.memory_limit_kib)
    }

    pub(super) fn output(&self) -> Size {
        kibibytes(self.output_limit_kib)
    }
}

/// A value that has a colour.
pub trait Toned {
    /// The class that gives it.
    fn tone(&self) -> &'static str;
}

impl Toned for Verdict {
    fn tone(&self) -> &'static str {
        match self {
            Self::Accepted => "good",
            Self::WrongAnswer | Self::PresentationError | Self::RuntimeError => "bad",
            Self::TimeLimit | Self::MemoryLimit | Self::OutputLimit | Self::CompileError => "warn",
            Self::JudgeError => "plain",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_becomes_a_sentence_but_a_file_keeps_its_name() {
        assert_eq!(sentence(&"log in first"), "Log in first.");
        assert_eq!(sentence(&"a.zip: damaged"), "a.zip: damaged.");
        assert_eq!(sentence(&"迷宫 is taken"), "迷宫 is taken.");
    }

    #[test]
    fn points_lose_only_the_zeros_after_the_point() {
        assert_eq!(points(Some(0.0), Some(100.0)).unwrap(), "0 / 100");
        assert_eq!(points(Some(100.0 / 3.0), None).unwrap(), "33.333");
    }
}
