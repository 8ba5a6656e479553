//! How large things may be.

use problem::Size;

use crate::fault::{Fault, Result};

/// A program that is sent as text.
pub const LARGEST_SOURCE: Size = Size::mib(1);
/// All files of a submission together.
pub const LARGEST_FILES: Size = Size::mib(16);
/// The files in a submission.
pub const MOST_FILES: usize = 1000;
/// Each text of a trial run or a check.
pub const LARGEST_TEXT: Size = Size::mib(4);
/// The input or the answer of a new test.
pub const LARGEST_TEST: Size = Size::mib(32);
/// An uploaded package.
pub const LARGEST_PACKAGE: Size = Size::mib(1024);
/// The body of any other request.
pub const LARGEST_FORM: Size = Size(64 << 10);
/// The entries in a part of a list.
pub const PAGE_SIZE: usize = 50;

/// Fails if the thing of this name is over its limit.
pub fn require_within(what: &'static str, size: usize, limit: Size) -> Result<()> {
    match size as u64 <= limit.0 {
        true => Ok(()),
        false => Err(Fault::TooLarge(what, limit)),
    }
}
