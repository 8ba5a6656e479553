//! Two copies of a site that differ only in a secret give a visitor and a rival team the same bytes,
//! on every route that can be read.

use std::collections::BTreeMap;

use checker::Random;
use serde_json::Value::Null;
use serde_json::{Value, json};

use crate::client::Client;
use crate::common::contest::{ContestSite, ScriptedWorker, from_now};
use crate::common::site::{Process, Site};

const VERDICTS: [&str; 7] = ["AC", "AC", "WA", "TLE", "RE", "CE", "JE"];
const QUERIES: [&str; 8] = [
    "",
    "?verdict=AC",
    "?verdict=CE&team=2",
    "?problem=sum&include_hidden=true",
    "?user=ann",
    "?frozen=false&at=1h",
    "?frozen=true",
    "?search=secret",
];

/// Each response by its reader and its path.
type Responses = BTreeMap<String, String>;

/// The rival's credentials, which work on every copy.
struct Readers {
    token: String,
    browsers: [Client; 2],
    /// The highest ID of a submission.
    last_id: usize,
}

/// Every path that a route's pattern has on these sites.
fn expand(pattern: &str, last_id: usize) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('{') else {
        return vec![pattern.to_owned()];
    };
    let (name, after) = rest.split_once('}').unwrap();
    let ids = Vec::from_iter((1..=last_id).map(|id| id.to_string()));
    let values = match name.trim_start_matches('*') {
        "contest" => vec!["cup"],
        "slug" | "problem" => vec!["sum", "other", "secret"],
        "label" => vec!["A", "B", "X"],
        "name" => vec!["ann", "rival"],
        "path" => vec!["statement.md", "tests/sample/1.in", "main.c"],
        "id" => ids.iter().map(String::as_str).collect(),
        _ => vec!["1"],
    };
    let paths = values
        .iter()
        .map(|value| expand(&format!("{before}{value}{after}"), last_id));
    paths.flatten().collect()
}

/// Removes each form's random nonce, and the durations of requests.
fn without_noise(text: &str) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.starts_with("judge_http_request_duration"));
    let mut lines = Vec::from_iter(lines.map(
        |line| match line.split_once("name=\"nonce\" value=\"") {
            Some((before, rest)) => format!("{before}{}", rest.split_once('"').unwrap().1),
            None => line.to_owned(),
        },
    ));
    // Metrics come in the order of a hash table.
    if text.ends_with("# EOF\n") {
        lines.sort();
    }
    lines.join("\n")
}

impl Readers {
    fn new(app: &ContestSite, token: String, last_id: usize) -> Self {
        let browsers = [
            Client::visitor(&app.server),
            Client::logged_in(&app.server, "rival"),
        ];
        Self {
            token,
            browsers,
            last_id,
        }
    }

    fn read_everything(&self, server: &Process) -> Responses {
        let document = server.api("").get("/openapi.json");
        let api = document["paths"].as_object().unwrap().iter();
        let api = api
            .filter(|(_, item)| item.get("get").is_some())
            .map(|(path, _)| path.clone());
        let clics = server::clics_routes()
            .into_iter()
            .filter(|(method, _)| method == "GET");
        let pages = server::page_routes()
            .into_iter()
            .filter(|(method, _)| method == "GET");
        let clics =
            clics.flat_map(|(_, path)| ["/clics", "/api/v4"].map(|base| format!("{base}{path}")));
        let api = api.chain(clics).map(|path| (path, false));
        let mut responses = Responses::new();
        for (pattern, is_page) in api.chain(pages.map(|route| (route.1.to_owned(), true))) {
            let is_list = ["submissions", "scoreboard", "problems", "live"]
                .iter()
                .any(|end| pattern.ends_with(end));
            let queries = match is_list && !pattern.contains("{id}") {
                _ if pattern.ends_with("event-feed") => &["?stream=false"],
                true => &QUERIES[..],
                false => &QUERIES[..1],
            };
            for path in expand(&pattern, self.last_id) {
                for (query, reader) in queries.iter().flat_map(|query| [(query, 0), (query, 1)]) {
                    let path = format!("{path}{query}");
                    let response = if is_page {
                        self.browsers[reader].on(server).get(&path)
                    } else {
                        let token = ["", &self.token][reader];
                        server.api(token).send("GET", &path, &[], b"").unwrap()
                    };
                    let head = ["location", "etag"].map(|name| response.header(name));
                    let text = format!(
                        "{} {head:?}\n{}",
                        response.status,
                        without_noise(&response.text)
                    );
                    responses.insert(format!("{} {path}", ["visitor", "rival"][reader]), text);
                }
            }
        }
        responses
    }
}

#[track_caller]
fn assert_same([first, second]: &[Responses; 2]) {
    assert_eq!(first.len(), second.len());
    for (request, response) in first {
        assert_eq!(*response, second[request], "{request}");
    }
}

fn serve_copy(site: &Site, name: &str) -> Process {
    std::fs::create_dir_all(site.folder.path("none")).unwrap();
    site.serve(&format!(
        "{} --problems none --database sqlite:{name}",
        ContestSite::SERVE
    ))
}

/// Runs every job with a verdict, a number of tests and an amount of progress that are random.
fn judge_all(worker: &ScriptedWorker, random: &mut Random) {
    let mut jobs = Vec::from_iter(std::iter::from_fn(|| worker.claim()));
    random.shuffle(&mut jobs);
    for job in jobs {
        let outcome = ScriptedWorker::outcome(random.pick::<&str>(&VERDICTS), random.range(0..4));
        for _ in 0..random.range(0..3) {
            let progress = json!({ "doing": "running", "tests": outcome["tests"] });
            (worker.0.call(
                "POST",
                "/worker/renew",
                json!({ "lease": job["lease"], "progress": progress }),
            ))
            .json(204);
        }
        worker.deliver(&job, outcome);
    }
}

fn assert_freeze_holds(seed: u64, settings: Value) {
    let mut random = Random::new(seed);
    let app = ContestSite::new(None);
    app.add_contest(settings);
    let teams = ["rival", "ann", "bob"].map(|name| app.contestant(name));
    let submit = |count, first_team, random: &mut Random| {
        for _ in 0..count {
            teams[random.range(first_team..3)].submit_to_cup(["A", "B"][random.range(0..2_usize)]);
        }
    };
    submit(3, 0, &mut random);
    std::thread::sleep(std::time::Duration::from_millis(5));
    app.step("freeze");
    teams[0].submit_to_cup("A");
    judge_all(&app.worker, &mut random);
    submit(8, 1, &mut random);
    if seed % 2 == 1 {
        app.end();
    }
    let readers = Readers::new(&app, teams[0].token.clone(), 12);
    let mut jury_lists = Vec::new();
    let copies = ["first.db", "second.db"].map(|name| {
        app.site.judge(&format!("backup {name}")).expect(0, &[]);
        let server = serve_copy(&app.site, name);
        judge_all(
            &ScriptedWorker(server.api(&app.worker.0.token)),
            &mut random,
        );
        let responses = readers.read_everything(&server);
        jury_lists.push(
            server
                .api(&app.admin.token)
                .get("/contests/cup/submissions"),
        );
        responses
    });
    assert_ne!(
        jury_lists[0], jury_lists[1],
        "the copies have the same verdicts"
    );
    for path in [
        "/contests/cup/scoreboard",
        "/api/v1/submissions/4",
        "/clics/contests/cup/event-feed?stream=false",
    ] {
        assert!(
            copies[0][&format!("rival {path}")].starts_with("200"),
            "{path}"
        );
    }
    assert_same(&copies);
}

#[test]
fn verdicts_after_the_freeze_show_nowhere() {
    for (seed, settings) in [
        (0, json!({})),
        (1, json!({ "feedback": "tests", "hide_problems": false })),
        (2, json!({ "scoring": "ioi" })),
        (3, json!({ "scoring": "last", "feedback": "none" })),
    ] {
        assert_freeze_holds(seed, settings);
    }
}

#[test]
fn problems_before_the_start_show_nowhere() {
    let site = Site::new(None);
    ContestSite::write_problem(&site, "other", "Another");
    ContestSite::write_problem(&site, "secret", "Secret");
    let app = ContestSite::serve(site, "--workers 0 --hide-new-problems");
    let readers = Readers::new(&app, app.user("rival").token, 1);
    app.add_contest(json!({ "problems": ["sum"], "start": from_now(3600) }));
    app.server
        .api(&readers.token)
        .call("POST", "/contests/cup/join", Null)
        .json(200);
    let coloured = json!({ "problem": "secret", "label": "X", "colour": "red", "points": 7 });
    let copies = [
        ("first.db", json!(["sum"])),
        ("second.db", json!([coloured, "other", "sum"])),
    ];
    assert_same(&copies.map(|(name, problems)| {
        app.site.judge(&format!("backup {name}")).expect(0, &[]);
        let server = serve_copy(&app.site, name);
        let admin = server.api(&app.admin.token);
        let change = json!({ "problems": problems });
        admin.call("PATCH", "/admin/contests/cup", change).json(200);
        admin.submit_to_cup(
            admin.get("/contests/cup")["problems"][0]["label"]
                .as_str()
                .unwrap(),
        );
        readers.read_everything(&server)
    }));
}
