//! Pads text by its width on a terminal. `{:<8}` counts characters, and a Chinese one is two wide.

use unicode_width::UnicodeWidthStr;

use crate::escape::single_line;

/// Text as a table shows it: escaped, on one line, and without tabs, whose width is not fixed.
pub fn table_cell(text: &str) -> String {
    single_line(text).replace('\t', " ")
}

/// The width of a column that fits all of these cells.
pub fn column_width<'a>(cells: impl IntoIterator<Item = &'a str>) -> usize {
    let widths = cells.into_iter().map(|text| table_cell(text).width());
    widths.max().unwrap_or(0)
}

/// The spaces that fill a column of this width beside a cell.
pub fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(column_width([text])))
}

/// A [`table_cell`] at the left of a column of this width.
pub fn pad(text: &str, width: usize) -> String {
    table_cell(text) + &padding(text, width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_measured_as_they_are_shown() {
        let cells = ["王芳", "e\u{301}", "a\tb", "\x1b[1m"];
        assert_eq!(column_width(cells), 7);
        assert_eq!(
            cells.map(|cell| pad(cell, 5)),
            ["王芳 ", "e\u{301}    ", "a b  ", "\\x1b[1m"]
        );
    }
}
