//! Limits on the size of requests and of lists. Those on programs are in the `protocol` crate.

use std::str::FromStr;

use problem::Size;

use crate::error::{Result, SiteError};

/// Each text of a trial run or a check.
pub const MAX_TEXT_SIZE: Size = Size::mib(4);
/// The input or the answer of a new test.
pub const MAX_TEST_SIZE: Size = Size::mib(32);
pub const MAX_PACKAGE_SIZE: Size = Size::mib(1024);
pub const MAX_ROSTER_SIZE: Size = Size::mib(2);
/// The body of any other request.
pub const MAX_FORM_SIZE: Size = Size(64 << 10);
pub const PAGE_SIZE: usize = 50;

/// Fails if `what` is larger than its limit.
pub fn require_within(what: &'static str, size: usize, limit: Size) -> Result<()> {
    if size as u64 > limit.0 {
        return Err(SiteError::TooLarge(what, limit));
    }
    Ok(())
}

/// Parses the cursor of a page of a list.
pub fn parse_cursor<T: FromStr>(next: Option<&str>) -> Result<Option<T>> {
    let parsed = next.filter(|next| !next.is_empty()).map(str::parse);
    (parsed.transpose()).map_err(|_| SiteError::invalid("`next` is not what a list gave"))
}

/// The text without surrounding space, unless nothing else is left.
pub(super) fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
