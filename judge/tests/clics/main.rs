//! The CLICS API, its event feed, and the export of a contest.

mod accounts;
#[path = "../common/mod.rs"]
mod common;
mod export;
mod feed;
mod posts;
mod roles;

use base64::prelude::{BASE64_STANDARD, Engine};
use common::contest::ContestSite;
use common::site::{Api, Response};
use serde_json::{Value, json};

const CUP: &str = "/clics/contests/cup";
const DOMJUDGE_CUP: &str = "/api/v4/contests/cup";

impl Api {
    fn fetch(&self, path: &str) -> Response {
        self.send("GET", path, &[], b"").unwrap()
    }

    #[track_caller]
    fn clics(&self, path: &str) -> Value {
        self.fetch(&format!("{CUP}{path}")).json(200)
    }

    fn post(&self, path: &str, body: Value) -> Response {
        self.send("POST", path, &[], body.to_string().as_bytes())
            .unwrap()
    }

    /// The events that the feed of `cup` has so far.
    #[track_caller]
    fn events(&self, query: &str) -> Vec<Value> {
        let response = self.fetch(&format!("{CUP}/event-feed?stream=false&{query}"));
        assert_eq!(response.status, 200, "{}", response.text);
        let lines = response.text.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The verdicts in `cup`, in the order of their submissions.
    #[track_caller]
    fn verdicts(&self) -> Value {
        column(&self.clics("/judgements"), "judgement_type_id")
    }
}

fn column(list: &Value, property: &str) -> Value {
    let objects = list.as_array().unwrap().iter();
    objects.map(|object| object[property].clone()).collect()
}

fn new_submission(files: &[(&str, &str)]) -> Value {
    let data = BASE64_STANDARD.encode(common::zipped::zip_of(files.iter().copied()));
    json!({ "problem_id": "sum", "language_id": "c", "files": [{ "data": data }] })
}

/// A running contest, and its teams 1 and 2.
fn cup(settings: Value) -> (ContestSite, Api, Api) {
    let site = ContestSite::new(None);
    site.add_contest(settings);
    let teams = (site.contestant("ann"), site.contestant("bob"));
    (site, teams.0, teams.1)
}
