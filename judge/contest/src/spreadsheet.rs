//! CSV that a spreadsheet opens as it was meant: as UTF-8, and with text that stays text.

/// Without it, Excel reads the file in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Debug, Default)]
pub struct Spreadsheet {
    rows: Vec<Vec<String>>,
    row: Vec<String>,
}

impl Spreadsheet {
    /// Text that would start a formula gets a leading apostrophe.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_formula = text
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let quote = if is_formula { "'" } else { "" };
        self.row.push(format!("{quote}{text}"));
        self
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
