//! The online judge.

pub mod fault;
pub mod model;
pub mod package;
pub mod render;
pub mod secret;
pub mod site;
pub mod store;
pub mod worker;

pub use fault::Fault;
