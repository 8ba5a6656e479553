//! Warnings about the parts of a statement that are not rendered as their author meant.

const MAX_FINDINGS: usize = 50;
const MAX_EXCERPT_CHARS: usize = 80;

/// One thing that is not rendered. Its message shows only an excerpt of the author's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Finding {
    #[error("line {line} of {} is not UTF-8, so some characters are lost; save the file as UTF-8", excerpt(.file))]
    Encoding {
        file: String,
        /// The first line with other bytes.
        line: usize,
    },
    #[error("the LaTeX command `\\{}` is unknown, and is shown as its source", excerpt(.0))]
    UnknownCommand(String),
    #[error("the LaTeX environment `{}` is unknown, so its content is shown as ordinary text", excerpt(.0))]
    UnknownEnvironment(String),
    #[error("the drawing in a `{}` is not shown; include it as a PNG or SVG image", excerpt(.0))]
    Drawing(String),
    #[error("the reference to `{}` has no `\\label`, and is shown as ??", excerpt(.0))]
    UnknownLabel(String),
    #[error("the formula `{}` is shown as its source: {}", excerpt(.tex), excerpt(.cause))]
    Formula { tex: String, cause: String },
    #[error("`{}` looks like TeX outside a formula, and is shown as it is", excerpt(.0))]
    RawTex(String),
    #[error("the statement's image `{}` is not in or below the statement's folder", excerpt(.0))]
    MissingImage(String),
    #[error("the image `{}` cannot be shown in a page; make it a PNG, JPEG or SVG file", excerpt(.0))]
    UnshowableImage(String),
    #[error("the image `{}` is on another site, so it is only linked; put it beside the statement", excerpt(.0))]
    ExternalImage(String),
    #[error("the link to `{}` leads to no public file or web address, so only its text is shown", excerpt(.0))]
    BrokenLink(String),
    #[error("the link to `{}` leads to a file that the booklet does not hold, so only its text is shown", excerpt(.0))]
    FileLink(String),
    #[error("the included file `{}` is not a readable file in or below the statement's folder", excerpt(.0))]
    MissingFile(String),
    #[error("the HTML element `<{}>` is removed with its content", excerpt(.0))]
    RemovedElement(String),
    #[error("a table's row has more cells than its heading, so `{}` is not shown", excerpt(.0))]
    ExtraCells(String),
    #[error("`{}` is never closed, so what follows it may be lost", excerpt(.0))]
    Unclosed(String),
    #[error("the statement is not rendered in full: {0}")]
    Limit(&'static str),
    #[error("more is not rendered than these {MAX_FINDINGS} things")]
    More,
}

/// The start of a user's text, on one line.
fn excerpt(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(MAX_EXCERPT_CHARS).collect();
    let line = words.join(" ");
    match line.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// The first findings of one statement, without repeats.
#[derive(Debug, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        if self.0.len() > MAX_FINDINGS || self.0.contains(&finding) {
            return;
        }
        let is_full = self.0.len() == MAX_FINDINGS;
        self.0.push(if is_full { Finding::More } else { finding });
    }
}
