//! CSV that a spreadsheet opens as it was meant: as UTF-8, and with text that stays text.

/// Without it, Excel reads the file in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// Excel shows a longer number as `2.02E+11`, and saves it so.
const MAX_PLAIN_DIGITS: usize = 11;
const MONTHS: &str =
    "january february march april may june july august september october november december";

#[derive(Debug, Default)]
pub struct Spreadsheet {
    rows: Vec<Vec<String>>,
    row: Vec<String>,
}

/// Whether a spreadsheet would take `text` for a number, a date, a time or a truth value, and show
/// something else in its place. Quotation marks do not prevent that.
fn would_be_converted(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.len() > MAX_PLAIN_DIGITS || (text.len() > 1 && text.starts_with('0'));
    }
    let is_part_of_value = |word: &str| {
        ["", "e", "t", "am", "pm"].contains(&word)
            || word.chars().all(|c| "年月日".contains(c))
            || (word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word)))
    };
    let mut words = text.split(|c: char| !c.is_alphabetic());
    ["true", "false"].contains(&text.as_str())
        || (text.contains(char::is_numeric) && words.all(is_part_of_value))
}

impl Spreadsheet {
    /// Text that would start a formula gets a leading apostrophe, and text that would be converted,
    /// such as `007` or `3-4`, a trailing tab. A spreadsheet does not show the tab, and a program
    /// trims it, which it cannot do with the usual `="007"`.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_formula = text
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        self.row.push(if is_formula {
            format!("'{text}")
        } else if would_be_converted(text) {
            format!("{text}\t")
        } else {
            text.to_owned()
        });
        self
    }

    /// A student ID or a user name, with its leading zeros and all its digits. One that needs no
    /// protection is written as it is, so that looking it up from another sheet works.
    pub fn identifier(&mut self, identifier: &str) -> &mut Self {
        self.text(identifier.trim())
    }

    pub fn number(&mut self, number: Option<impl Into<f64>>) -> &mut Self {
        self.row
            .push(number.map(|it| it.into().to_string()).unwrap_or_default());
        self
    }

    pub fn end_row(&mut self) {
        self.rows.push(std::mem::take(&mut self.row));
    }

    pub fn finish(self) -> Vec<u8> {
        // Where the list separator is a semicolon, an unquoted one would start a cell.
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .terminator(csv::Terminator::CRLF)
            .from_writer(Vec::from(BYTE_ORDER_MARK));
        for row in self.rows {
            writer
                .write_record(row)
                .expect("writing to memory cannot fail");
        }
        writer.into_inner().expect("writing to memory cannot fail")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(identifier: &str) -> String {
        let mut sheet = Spreadsheet::default();
        sheet.identifier(identifier);
        sheet.row.remove(0)
    }

    #[test]
    fn only_what_a_spreadsheet_would_convert_gets_a_tab() {
        for converted in "007 202300010001 1e5 3-4 1.50 (5) True mar1 3月4日 １２".split(' ') {
            assert_eq!(cell(converted), format!("{converted}\t"));
        }
        for kept in ["", "0", "20230001", "s007", "may", "王芳", "team 1"] {
            assert_eq!(cell(kept), kept);
        }
        assert_eq!(cell("-007"), "'-007");
    }

    #[test]
    fn a_roster_reads_identifiers_back() {
        let mut sheet = Spreadsheet::default();
        sheet.text("name").end_row();
        sheet.identifier("007").end_row();
        let roster = crate::Roster::read("roster.csv", &sheet.finish()).unwrap();
        assert_eq!(roster.entries[0].name, "007");
    }

    #[test]
    fn names_never_become_formulas() {
        let mut sheet = Spreadsheet::default();
        sheet
            .text("=1+1")
            .text(" @a")
            .text("王,\"芳\"")
            .number(Some(-2.5))
            .end_row();
        let text = String::from_utf8(sheet.finish()).unwrap();
        assert_eq!(
            text,
            "\u{FEFF}\"'=1+1\",\"' @a\",\"王,\"\"芳\"\"\",-2.5\r\n"
        );
    }
}
