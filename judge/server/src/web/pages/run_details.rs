//! One run in detail: its texts side by side, and its replay.

use engine::{Excerpt, ExcerptSize, Verdict};
use protocol::Sample;

use super::grade::{Grade, Graded};
use super::locale::Message;
use crate::policy::{RunTextView, TestView};

const PANE_SIZE: ExcerptSize = ExcerptSize {
    bytes: 16 << 10,
    lines: 2000,
};

/// A text, or a part of it, under a title.
pub struct TextPane {
    pub title: Message,
    pub excerpt: Excerpt,
    /// The URL of the whole text.
    pub download: Option<String>,
}

impl TextPane {
    pub fn new(title: Message, text: &str) -> Self {
        Self::of(title, Excerpt::head(text.as_bytes(), PANE_SIZE))
    }

    fn of(title: Message, excerpt: Excerpt) -> Self {
        Self {
            title,
            excerpt,
            download: None,
        }
    }

    /// A pane for a job's text, whose whole is at `url`.
    pub fn stored(title: Message, text: &RunTextView, url: String) -> Self {
        Self {
            download: text.is_stored().then_some(url),
            ..Self::of(title, text.excerpt.clone())
        }
    }

    /// Says which part is shown, if not all is.
    pub fn extent(&self) -> String {
        match &self.excerpt {
            excerpt if excerpt.is_cut_before => format!(
                " {}",
                t!("(from line {number})").with("number", excerpt.first_line)
            ),
            excerpt if excerpt.is_cut_after => format!(" {}", t!("(its start)")),
            _ => String::new(),
        }
    }
}

/// The title of an answer's pane.
pub fn answer_title(has_special_checker: bool) -> Message {
    if has_special_checker {
        t!("One right answer")
    } else {
        t!("Expected")
    }
}

/// The panes for a run's dialogue and its standard error, as far as it has those.
pub fn side_panes(test: &TestView, stderr: &str) -> Vec<TextPane> {
    let dialogue = test.dialogue.as_deref().unwrap_or_default();
    let texts = [
        (t!("Dialogue (> from the program, < to it)"), dialogue),
        (t!("Standard error"), stderr),
    ];
    (texts.into_iter())
        .filter(|(_, text)| !text.is_empty())
        .map(|(title, text)| TextPane::new(title, text))
        .collect()
}

/// One run or check, in detail.
pub struct RunDetails {
    pub title: String,
    /// The result, unless the headline has it.
    pub grade: Option<Grade>,
    pub reason: String,
    pub panes: Vec<TextPane>,
    /// Whether the details are expanded at first.
    pub is_open: bool,
}

impl RunDetails {
    /// The only run of a panel.
    pub fn single(title: Message, panes: impl IntoIterator<Item = TextPane>) -> Self {
        Self {
            title: title.into(),
            grade: None,
            reason: String::new(),
            panes: panes.into_iter().collect(),
            is_open: true,
        }
    }

    pub fn of_sample(
        title: String,
        sample: &Sample,
        test: &TestView,
        has_special_checker: bool,
    ) -> Self {
        let is_compared = !has_special_checker && test.verdict == Verdict::WrongAnswer;
        let comparator = Default::default();
        let comparator = Some(&comparator).filter(|_| is_compared && test.output.is_some());
        let texts = [&test.output, &sample.answer]
            .map(|text| text.as_deref().unwrap_or_default().as_bytes());
        let [output, answer] = Excerpt::pair(comparator, texts, PANE_SIZE);
        let mut panes = vec![TextPane::new(t!("Input"), &sample.input)];
        panes.extend(
            test.output
                .as_ref()
                .map(|_| TextPane::of(t!("Output"), output)),
        );
        let answer_pane = |_| TextPane::of(answer_title(has_special_checker), answer);
        panes.extend(sample.answer.as_ref().map(answer_pane));
        panes.extend(side_panes(test, ""));
        Self {
            title,
            grade: Some(test.grade()),
            reason: test.message.clone(),
            panes,
            is_open: false,
        }
    }
}

/// An input and an output, as a message for the problem's visualizer.
pub struct Replay {
    pub label: String,
    pub is_failed: bool,
    pub message: String,
}

impl Replay {
    /// `texts` are the input and the output. An output that was not checked has no verdict.
    pub fn new(label: Message, texts: [&str; 2], verdict: Option<Verdict>, reason: &str) -> Self {
        let message = serde_json::json!({
            "type": "show",
            "input": texts[0],
            "output": texts[1],
            "verdict": verdict.map_or("", |verdict| verdict.code()),
            "message": reason,
        });
        Self {
            label: verdict.map_or(label.to_string(), |verdict| format!("{label}: {verdict}")),
            is_failed: verdict != Some(Verdict::Accepted),
            message: message.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_between_characters() {
        let pane = TextPane::new(t!("Output"), &"迷".repeat(PANE_SIZE.bytes));
        assert!(pane.excerpt.is_cut_after && pane.excerpt.before.len() == PANE_SIZE.bytes / 3 * 3);
    }
}
