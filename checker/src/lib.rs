//! What a programming problem's own programs need, on `std` alone.
//!
//! - A generator takes its parameters from [`Args`] and its chances from [`Random`].
//! - A validator is a call to [`validate`], which hands it a strict [`Reader`].

mod args;
mod bounds;
mod bytes;
mod integer;
mod outcome;
mod random;
mod reader;
mod stream;
mod validate;

pub use args::Args;
pub use integer::Integer;
pub use outcome::{Outcome, Rejection, Role, Verdict};
pub use random::Random;
pub use reader::{Layout, Reader};
pub use validate::validate;

macro_rules! with_text {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

/// This library's source, as pairs of a relative path and a text.
///
/// Written to a folder, it builds without Cargo:
/// `rustc --edition 2021 --crate-type rlib --crate-name checker lib.rs`.
pub const SOURCE: &[(&str, &str)] = with_text![
    "lib.rs",
    "args.rs",
    "bounds.rs",
    "bytes.rs",
    "integer.rs",
    "outcome.rs",
    "random.rs",
    "reader.rs",
    "stream.rs",
    "validate.rs",
];
