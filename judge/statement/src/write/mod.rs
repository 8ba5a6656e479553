//! Writes the tree in each markup.

pub mod html;
pub mod latex;
mod line_breaks;
pub mod markdown;
