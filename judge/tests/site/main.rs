//! The online judge, through its commands and its API.

#[path = "../common/mod.rs"]
mod common;
