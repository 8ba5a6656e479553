//! The online judge.

pub mod client;
pub mod fault;
pub mod manage;
pub mod model;
pub mod package;
pub mod render;
mod secret;
pub mod serve;
pub mod site;
pub mod store;
mod web;
pub mod worker;

pub use fault::Fault;
