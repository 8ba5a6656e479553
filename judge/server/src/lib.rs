//! The online judge.

pub mod fault;
pub mod model;
mod secret;
pub mod store;
