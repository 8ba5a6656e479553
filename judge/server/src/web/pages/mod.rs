//! The pages. They hold no rules of their own: each asks the site, and fills in a template.
//!
//! Every page works without scripts. The scripts ask the same routes for parts of pages.

mod account;
mod admin;
mod assets;
mod check;
mod editor;
mod entrance;
mod form;
mod lists;
mod manage;
mod problem;
mod reply;
mod result;
mod routes;
mod submission;
mod task;
mod text;
mod visit;

pub use routes::router;
