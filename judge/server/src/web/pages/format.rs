//! Formats values for templates.

use std::fmt;
use std::time::Duration;

use askama::filters::{Escaper, Html};
use contest::Span;
use engine::Verdict;
use problem::text::escape_controls;
use problem::{Size, Time};
use protocol::{
    JobKind, JobStatus, LimitsInfo, Priority, ProblemKind, StatementFormat, StatementInfo,
    VersionOrigin,
};

use super::locale::{Locale, translate_error};
use crate::model::Title;

const UNKNOWN: &str = "–";

/// Escapes HTML, and shows as escapes the characters that are invisible or reorder a line.
#[derive(Clone, Copy)]
pub struct EscapeControls;

impl Escaper for EscapeControls {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            return Html.write_escaped_str(out, text);
        }
        Html.write_escaped_str(out, &escape_controls(text))
    }
}

/// Turns an error message into a sentence in the reader's language. A name at its start keeps its case.
pub fn sentence(message: &impl fmt::Display) -> String {
    let english = message.to_string();
    let mut text = translate_error(&english);
    let is_translated = text != english;
    let first = text.split(' ').next().unwrap_or_default();
    if !is_translated
        && first.bytes().all(|byte| byte.is_ascii_lowercase())
        && let Some(initial) = text.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    if english.ends_with(['.', '?', '!']) || text.contains('\n') {
        return text;
    }
    if !is_translated {
        return text + ".";
    }
    t!("{sentence}.").with("sentence", text).into()
}

/// The title in the reader's language.
impl fmt::Display for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.in_language(Locale::current().tag()))
    }
}

/// A value's text in a page.
pub trait Label {
    fn label(&self) -> String;
}

impl Label for Verdict {
    fn label(&self) -> String {
        match self {
            Self::Accepted => t!("Accepted"),
            Self::WrongAnswer => t!("Wrong answer"),
            Self::PresentationError => t!("Presentation error"),
            Self::TimeLimit => t!("Time limit exceeded"),
            Self::MemoryLimit => t!("Memory limit exceeded"),
            Self::OutputLimit => t!("Output limit exceeded"),
            Self::RuntimeError => t!("Run-time error"),
            Self::CompileError => t!("Compile error"),
            Self::JudgeError => t!("Judge error"),
        }
        .into()
    }
}

impl Label for JobStatus {
    fn label(&self) -> String {
        match self {
            Self::Queued => t!("Queued"),
            Self::Judging => t!("Running" in "job"),
            Self::Done => t!("Done"),
        }
        .into()
    }
}

impl Label for JobKind {
    fn label(&self) -> String {
        match self {
            Self::Judge => t!("Submission"),
            Self::Try => t!("Trial run"),
            Self::Check => t!("Output check"),
            Self::Prepare => t!("New version"),
            Self::AddTest => t!("New test"),
            Self::Inspect => t!("Run of one test"),
            Self::Search => t!("Search for a failing input"),
            Self::Harden => t!("Search for gaps in the tests"),
            Self::Similarity => t!("Similarity"),
        }
        .into()
    }
}

impl Label for Priority {
    fn label(&self) -> String {
        match self {
            Self::Contest => t!("Contest"),
            Self::SlowContest => t!("Contest, demoted"),
            Self::Submission => t!("First" in "priority"),
            Self::Task => t!("Second" in "priority"),
            Self::SlowSubmission | Self::SlowTask => t!("Demoted"),
            Self::Rejudge => t!("Rejudge"),
            Self::Search => t!("Last" in "priority"),
        }
        .into()
    }
}

impl Label for VersionOrigin {
    fn label(&self) -> String {
        match self {
            Self::Folder => t!("The folder"),
            Self::Upload => t!("An upload"),
            Self::AddedTest => t!("An added test"),
        }
        .into()
    }
}

impl Label for ProblemKind {
    fn label(&self) -> String {
        match self {
            Self::Batch => t!("Batch"),
            Self::Interactive => t!("Interactive"),
            Self::MultiPass => t!("Several passes"),
            Self::OutputOnly => t!("Output only"),
        }
        .into()
    }
}

/// A length of time, such as `1h 30m`.
impl Label for Span {
    fn label(&self) -> String {
        let text = self.to_string();
        let parts = text.split(' ').map(|part| {
            let unit = part.trim_start_matches(|c: char| c.is_ascii_digit());
            let message = match unit {
                "d" => t!("{count}d"),
                "h" => t!("{count}h"),
                "m" => t!("{count}m"),
                "s" => t!("{count}s"),
                _ => return part.to_owned(),
            };
            message
                .with("count", &part[..part.len() - unit.len()])
                .into()
        });
        Vec::from_iter(parts).join(" ")
    }
}

/// The usual languages of statements, each with its name in that language.
const LANGUAGE_NAMES: [(&str, &str); 17] = [
    ("da", "Dansk"),
    ("de", "Deutsch"),
    ("en", "English"),
    ("es", "Español"),
    ("fi", "Suomi"),
    ("fr", "Français"),
    ("it", "Italiano"),
    ("ja", "日本語"),
    ("ko", "한국어"),
    ("nl", "Nederlands"),
    ("pl", "Polski"),
    ("pt", "Português"),
    ("ru", "Русский"),
    ("sv", "Svenska"),
    ("uk", "Українська"),
    ("zh-hans", "简体中文"),
    ("zh-hant", "繁體中文"),
];

impl Label for StatementInfo {
    fn label(&self) -> String {
        let code = self.language.as_deref().unwrap_or(t!("Original").as_str());
        let tag = problem::natural_language::normalize(code);
        let known = LANGUAGE_NAMES.iter().find(|(known, _)| *known == tag);
        let format = match self.markup {
            StatementFormat::Pdf => " (PDF)",
            StatementFormat::Html => " (HTML)",
            StatementFormat::Markdown => "",
        };
        format!("{}{format}", known.map_or(code, |(_, name)| name))
    }
}

/// Points, to at most three decimal places.
impl Label for f64 {
    fn label(&self) -> String {
        let text = format!("{self:.3}");
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// A score, out of the maximum if there is one.
pub fn points(score: Option<f64>, max: Option<f64>) -> Option<String> {
    let max = max.map(|max| format!(" / {}", max.label()));
    Some(score?.label() + &max.unwrap_or_default())
}

/// A measurement with its unit, or a dash if it is missing.
pub trait WithUnit {
    fn with_unit(&self) -> String;
}

/// Milliseconds.
impl WithUnit for Option<f64> {
    fn with_unit(&self) -> String {
        match *self {
            None => UNKNOWN.into(),
            Some(ms @ ..10.0) => format!("{ms:.1} ms"),
            Some(ms @ ..1000.0) => format!("{ms:.0} ms"),
            Some(ms) => format!("{:.2} s", ms / 1000.0),
        }
    }
}

/// KiB.
impl WithUnit for Option<u64> {
    fn with_unit(&self) -> String {
        self.map_or(UNKNOWN.into(), |kib| kibibytes(kib).to_string())
    }
}

/// Bytes.
impl WithUnit for u64 {
    fn with_unit(&self) -> String {
        Size(*self).to_string()
    }
}

fn kibibytes(count: u64) -> Size {
    Size(count.saturating_mul(1024))
}

pub trait DisplayLimits {
    fn time(&self) -> Time;
    fn memory(&self) -> Size;
    fn output(&self) -> Size;
}

impl DisplayLimits for LimitsInfo {
    fn time(&self) -> Time {
        Time(Duration::from_millis(self.time_limit_ms))
    }

    fn memory(&self) -> Size {
        kibibytes(self.memory_limit_kib)
    }

    fn output(&self) -> Size {
        kibibytes(self.output_limit_kib)
    }
}

/// A subtask's name for readers, from its folder: `secret/1-small` is "Subtask 1: small".
pub fn subtask_label(folder: &str) -> String {
    let name = folder.strip_prefix("secret/").unwrap_or(folder);
    let prefixes = ["subtask", "group"].iter();
    let rest = prefixes.fold(name, |name, prefix| {
        name.strip_prefix(prefix).unwrap_or(name)
    });
    let rest = rest.trim_start_matches(['-', '_']);
    let words = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &rest[..rest.len() - words.len()];
    let spaced = |text: &str| text.replace(['-', '_'], " ").trim().to_owned();
    match (folder, number, spaced(words)) {
        ("sample", ..) => t!("Samples").into(),
        ("secret", ..) => t!("Secret tests").into(),
        (_, "", _) => spaced(name),
        (_, _, words) if words.is_empty() => t!("Subtask {number}").with("number", number).into(),
        (_, _, words) => t!("Subtask {number}: {name}")
            .with("number", number)
            .with("name", words)
            .into(),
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
    fn a_subtask_is_named_for_readers() {
        let labels = [
            "secret/1-small",
            "secret/group2",
            "3",
            "secret/groups_of_two",
            "sample",
        ]
        .map(subtask_label);
        assert_eq!(
            labels,
            [
                "Subtask 1: small",
                "Subtask 2",
                "Subtask 3",
                "groups of two",
                "Samples"
            ]
        );
    }

    #[test]
    fn points_lose_only_the_zeros_after_the_point() {
        assert_eq!(points(Some(0.0), Some(100.0)).unwrap(), "0 / 100");
        assert_eq!(points(Some(100.0 / 3.0), None).unwrap(), "33.333");
    }
}
