//! The online judge's pages: over plain HTTP, and in a browser.

#[path = "../common/mod.rs"]
mod common;

mod accounts;
mod admin;
mod browser;
mod chromium;
mod classes;
mod client;
mod contests;
mod drafts;
mod freeze;
mod gradebook;
mod hardening;
mod jury;
mod organising;
mod repeats;
mod roles;
mod safety;
mod similarity;
mod solving;
mod statements;
mod translations;
mod whole_class;
mod whole_contest;
mod wording;
