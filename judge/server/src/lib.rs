//! The online judge.

pub mod client;
mod fault;
pub mod manage;
pub mod model;
mod package;
mod render;
mod secret;
pub mod serve;
pub mod site;
pub mod store;
mod web;
pub mod worker;

pub use fault::Fault;
