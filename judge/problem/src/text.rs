//! Reads text files with their encoding and line ends normalised, and shortens text for display.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use crate::columns::{column_width, pad, padding, table_cell};
pub use crate::encoding::{decode, has_utf16_bom, strip_utf8_bom};
pub use crate::escape::{escape_controls, single_line};
pub use crate::trim::TrimmedReader;
use crate::{Error, Result, Size};

const MAX_CONFIG_SIZE: Size = Size::mib(4);

/// Converts CRLF and CR to LF, after [`decode`] has dealt with any byte order mark.
pub struct NormalizedReader<'a> {
    source: Box<dyn Read + 'a>,
    end_last_line: bool,
    after_cr: bool,
    in_line: bool,
}

impl<'a> NormalizedReader<'a> {
    /// With `end_last_line`, a last line that lacks its line end gets one.
    pub fn new(source: impl Read + 'a, end_last_line: bool) -> io::Result<Self> {
        Ok(Self {
            source: decode(Box::new(source))?,
            end_last_line,
            after_cr: false,
            in_line: false,
        })
    }

    /// Rewrites the line ends in place and returns the new length.
    fn normalize_line_ends(&mut self, bytes: &mut [u8]) -> usize {
        let (mut from, mut to) = (0, 0);
        while from < bytes.len() {
            if std::mem::take(&mut self.after_cr) && bytes[from] == b'\n' {
                from += 1;
                continue;
            }
            let cr = memchr::memchr(b'\r', &bytes[from..]);
            let end = cr.map_or(bytes.len(), |offset| from + offset + 1);
            if from != to {
                bytes.copy_within(from..end, to);
            }
            to += end - from;
            from = end;
            if cr.is_some() {
                bytes[to - 1] = b'\n';
                self.after_cr = true;
            }
        }
        to
    }
}

impl Read for NormalizedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let length = self.source.read(buffer)?;
            if length == 0 {
                buffer[0] = b'\n';
                return Ok((std::mem::take(&mut self.in_line) && self.end_last_line).into());
            }
            let length = self.normalize_line_ends(&mut buffer[..length]);
            if length > 0 {
                self.in_line = buffer[length - 1] != b'\n';
                return Ok(length);
            }
        }
        Ok(0)
    }
}

/// Passes the bytes through a [`NormalizedReader`], and terminates their last line.
pub fn normalize_text(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut normalized = Vec::with_capacity(bytes.len() + 1);
    NormalizedReader::new(bytes, true)?.read_to_end(&mut normalized)?;
    Ok(normalized)
}

/// Reads a whole file, and fails if it is larger than `limit`.
pub fn read_bounded(path: &Path, limit: Size) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit.0 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::io(path, &error))? as u64 > limit.0 {
        bail!(path, "larger than the limit of {limit}");
    }
    Ok(bytes)
}

/// Reads a configuration file or a statement as normalised UTF-8.
pub fn read_config(path: &Path) -> Result<String> {
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        bail!(path, "not a regular file");
    }
    let bytes =
        normalize_text(&read_bounded(path, MAX_CONFIG_SIZE)?).map_err(|e| Error::io(path, &e))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = Some(1 + memchr::memchr_iter(b'\n', valid).count());
        Error::at_line(path, line, "not valid UTF-8")
            .help("save the file with the encoding UTF-8".to_owned())
    })
}

/// Whether `word` is in a list of words that spaces separate.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Formats a count with its noun: `1 test`, `2 tests`.
pub fn pluralize(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Which end of a long text to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExcerptFrom {
    Start,
    End,
}

/// At most `count` lines of the text, each cut to a readable length, with controls escaped.
pub fn excerpt(text: &str, keep: ExcerptFrom, count: usize) -> String {
    const MAX_WIDTH: usize = 300;
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let omitted = lines.len().saturating_sub(count);
    let cut = |line: &&str| match line.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => (*line).to_owned(),
    };
    let mark = (omitted > 0).then(|| "[...]".to_owned());
    let kept: Vec<String> = match keep {
        ExcerptFrom::Start => lines.iter().take(count).map(cut).chain(mark).collect(),
        ExcerptFrom::End => mark
            .into_iter()
            .chain(lines[omitted..].iter().map(cut))
            .collect(),
    };
    escape_controls(&kept.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn saved_forms_read_as_the_clean_one() {
        let forms: [&[u8]; 5] = [
            b"1\r\n2\r\n",
            b"\xEF\xBB\xBF1\n2",
            b"1\r2\r",
            b"\xFF\xFE1\0\r\0\n\x002\0",
            b"1\n2\n",
        ];
        for form in forms {
            assert_eq!(normalize_text(form).unwrap(), b"1\n2\n");
        }
        assert_eq!(normalize_text(b"").unwrap(), b"");
        assert!(normalize_text(b"\xFF\xFE1").is_err());
    }

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(
            escape_controls("a\x1b[2J\u{9b}\r\nb\r"),
            "a\\x1b[2J\\x9b\nb\\x0d"
        );
        assert_eq!(excerpt("1\n2\n3\n", ExcerptFrom::End, 2), "[...]\n2\n3");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_chunking_agrees_with_replacing(text in "[a\r\n]{0,30}", chunk in 1usize..6) {
            let mut reader = NormalizedReader::new(text.as_bytes(), false).unwrap();
            let (mut read, mut buffer) = (Vec::new(), vec![0; chunk]);
            while let length @ 1.. = reader.read(&mut buffer).unwrap() {
                read.extend_from_slice(&buffer[..length]);
            }
            prop_assert_eq!(read, text.replace("\r\n", "\n").replace('\r', "\n").into_bytes());
        }
    }
}
