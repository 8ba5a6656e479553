//! The HTML pages. They decide nothing: each handler calls the site and renders a template.
//!
//! Every page works without scripts. The scripts fetch fragments of pages from the same routes.

#[macro_use]
mod locale;

mod account;
mod admin;
mod admin_problem;
mod admin_queue;
mod admin_users;
mod assets;
mod auth;
mod background_job;
mod check;
mod class;
mod contest;
mod context;
mod editor;
mod extract;
mod fields;
mod form;
mod format;
mod grade;
mod hardening;
mod idempotency;
mod jury;
mod language;
mod lists;
mod organiser;
mod problem;
mod response;
mod result_panel;
mod roster;
mod routes;
mod run_details;
mod submission;

pub(super) use form::Form;
pub use routes::{page_routes, router};
