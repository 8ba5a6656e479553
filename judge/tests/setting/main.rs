//! Starting a problem and keeping it in order: templates, a shared `testlib.h`, removing tests, and
//! adding settings to a plain folder.

#[path = "../common/mod.rs"]
mod common;

mod plain_folders;
mod removing;
mod templates;
mod testlib;
