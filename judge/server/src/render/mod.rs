//! Untrusted text to HTML that is safe in a page: statements and source code.
//!
//! A statement becomes HTML with its formulas as MathML, is rebuilt by `tidy` as a small tree of
//! known elements, and goes through the sanitiser last. Safety rests on that last step alone.
//! The classes in the result are styled by `assets/render.css`.

mod dialect;
mod dollars;
mod elements;
mod formula;
mod highlight;
mod markup;
mod statement;
mod syntax;
mod target;
mod tidy;

pub use highlight::highlight;
pub use statement::{html_statement_html, statement_html};

/// Appends `text` so that it reads back the same, between tags or in a double-quoted attribute.
fn push_escaped(out: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            // A browser turns a bare one into a newline.
            '\r' => out.push_str("&#13;"),
            // HTML has no way to write it.
            '\0' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
}

/// Endless seeded texts, each `length` of the `pieces`, which are separated by `|`.
#[cfg(test)]
fn jumbles(pieces: &str, length: usize) -> impl Iterator<Item = String> {
    let (pieces, mut state) = (Vec::from_iter(pieces.split('|')), 1_u64);
    let mut piece = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        pieces[(state >> 33) as usize % pieces.len()]
    };
    std::iter::repeat_with(move || (0..length).map(|_| piece()).collect())
}
