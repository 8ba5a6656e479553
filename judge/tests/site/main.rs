//! The online judge, through its commands and its API.

mod accounts;
mod added_tests;
mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod contest_commands;
mod copies;
mod disclosure;
mod fairness;
mod hardening;
mod problems;
mod released;
mod roles;
mod secrets;
mod storage;
mod workers;

use common::SUM_C;
use common::site::{Api, Process, Site};
use serde_json::Value;

/// Prints 0, whatever it reads.
const ZERO_C: &str = "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n";

/// A running site with an admin and a user.
struct TestApp {
    server: Process,
    site: Site,
    admin: Api,
    user: Api,
}

impl TestApp {
    fn new(arguments: &str) -> Self {
        Self::with_site(Site::new(None), arguments)
    }

    fn with_site(site: Site, arguments: &str) -> Self {
        let server = site.serve(arguments);
        let (admin, user) = (
            server.api(&site.account("admin")),
            server.api(&site.account("user")),
        );
        Self {
            server,
            site,
            admin,
            user,
        }
    }
}

fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no text"))
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    let items = list.get("items").unwrap_or(list).as_array().unwrap();
    items.iter().map(|item| item[field].clone()).collect()
}
