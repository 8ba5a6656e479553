//! The marked parts of a source, and its lines cut at them for display.

use serde::{Deserialize, Serialize};

/// How many colours the pages have for matching parts.
const COLOURS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    /// The other program has a part with the same number, counted from 1.
    Match(u32),
    /// The other program has it too, and so do many more.
    Common,
    Starter,
}

/// A range of bytes in one of a program's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub file: usize,
    pub start: usize,
    pub end: usize,
    pub kind: MarkKind,
}

/// A piece of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment<'a> {
    pub text: &'a str,
    pub kind: Option<MarkKind>,
    /// The number of the matching part that starts here.
    pub starts: Option<u32>,
}

impl MarkKind {
    /// The CSS class.
    pub fn class(self) -> String {
        match self {
            Self::Match(number) => format!("match-{}", number % COLOURS),
            Self::Common | Self::Starter => "discounted".to_owned(),
        }
    }
}

/// The lines of one of a program's files. A mark that does not fit the text is ignored.
pub fn marked_lines<'a>(text: &'a str, file: usize, marks: &[Mark]) -> Vec<Vec<Segment<'a>>> {
    let mut lines = vec![Vec::new()];
    let mut push = |text: &'a str, kind, mut starts: Option<u32>| {
        for (index, text) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(Vec::new());
            }
            if let Some(line) = lines.last_mut().filter(|_| !text.is_empty()) {
                line.push(Segment {
                    text,
                    kind,
                    starts: starts.take(),
                });
            }
        }
    };
    let mut position = 0;
    let mut previous = None;
    for mark in marks {
        let is_first = previous.replace(mark.kind) != Some(mark.kind);
        if mark.file == file
            && let Some(before) = text.get(position..mark.start)
            && let Some(inside) = text.get(mark.start..mark.end)
        {
            let starts = match mark.kind {
                MarkKind::Match(number) if is_first => Some(number),
                _ => None,
            };
            push(before, None, None);
            push(inside, Some(mark.kind), starts);
            position = mark.end;
        }
    }
    push(text[position..].trim_end(), None, None);
    lines
}
