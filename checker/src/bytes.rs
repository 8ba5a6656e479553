//! Classifying bytes, and showing untrusted ones harmlessly.

use std::str;

/// How many bytes of a token a message shows.
pub(crate) const QUOTED_LENGTH: usize = 48;

/// The longest token that is read as a number. Any real one is far shorter.
pub(crate) const LONGEST_NUMBER: usize = 1 << 20;

/// White space as C's `isspace` has it, which unlike Rust's includes the vertical tab.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// White space that does not end a line.
#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    byte != b'\n' && is_space(byte)
}

/// The value of a decimal number. `nan`, `inf` and what overflows to them are not numbers.
pub(crate) fn parse_finite(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

/// The start of `bytes` in quotes, with nothing left that a terminal would act on or hide.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let shown = &bytes[..bytes.len().min(QUOTED_LENGTH)];
    let more = if shown.len() < bytes.len() { "..." } else { "" };
    format!("\"{}\"{more}", escape(shown))
}

fn escape(mut bytes: &[u8]) -> String {
    let mut text = String::new();
    while !bytes.is_empty() {
        let valid = str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
        for character in String::from_utf8_lossy(&bytes[..valid]).chars() {
            match character {
                '\'' => text.push(character),
                _ if character.is_ascii() => {
                    text.extend((character as u8).escape_ascii().map(char::from));
                }
                _ => text.extend(character.escape_debug()),
            }
        }
        if let Some(invalid) = bytes.get(valid) {
            text.extend(invalid.escape_ascii().map(char::from));
        }
        bytes = bytes.get(valid + 1..).unwrap_or_default();
    }
    text
}

/// Names a white space byte, or with `None` the end of the file.
pub(crate) fn name_separator(byte: Option<u8>) -> &'static str {
    match byte {
        None => "the end of the file",
        Some(b'\n') => "the end of the line",
        Some(b' ') => "a space",
        Some(b'\t') => "a tab",
        Some(b'\r') => "a carriage return",
        Some(b'\x0c') => "a form feed",
        Some(_) => "a vertical tab",
    }
}
