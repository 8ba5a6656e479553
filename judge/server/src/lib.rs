//! The online judge.

pub mod fault;
pub mod model;
pub mod render;
mod secret;
pub mod store;
