//! Converts statements in Markdown, HTML or LaTeX to safe HTML, Markdown, text or LaTeX.
//!
//! Each reader in `read` gives the same tree of known elements and formulas, and each writer in
//! `write` takes that tree. Whatever is not rendered on the way is a [`Finding`].
//!
//! The site stores a LaTeX statement as Markdown, so [`Document::read`] takes the same path: its
//! findings are those of the page that a reader will see.

mod booklet;
mod delimiters;
mod document;
mod elements;
mod escape;
mod finding;
mod folder;
mod mathml;
mod read;
mod samples;
mod sanitise;
mod target;
#[cfg(test)]
mod tests;
mod tex;
mod tree;
mod write;

pub use booklet::{Booklet, BookletOptions, booklet, language_code, statements_in};
pub use document::Document;
pub use escape::push_escaped;
pub use finding::Finding;
pub use read::markdown::markdown_images;
pub use samples::{Sample, read_samples};
pub use write::latex::escape as escape_latex;

/// What a statement is stored as, once any LaTeX is converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Markdown, which may hold HTML.
    Markdown,
    /// An HTML document or fragment.
    Html,
}

/// A statement as safe HTML for the inside of an element of class `statement`.
///
/// A leading title is dropped, and so are the limits and samples of a Polygon statement, because
/// the page shows its own. Formulas become MathML, or code if they fail. Images on other sites
/// become links. Safety rests on the last step alone, which is the sanitiser.
///
/// `file_url` gives the URL of a file that the statement refers to, or `None` if there is none.
/// Its argument is the decoded relative path as written, so it is untrusted and may hold `..`.
pub fn to_html(source: &str, syntax: Syntax, file_url: &dyn Fn(&str) -> Option<String>) -> String {
    let findings = &mut finding::Findings::default();
    let nodes = read::parse(source, syntax, findings);
    let html = write::html::page(&nodes, &mut |path, _| file_url(path), findings);
    sanitise::sanitise(&html)
}
