//! Sites that earlier releases stored. Each zip in `released` holds a database, and what the API
//! answered an admin then. None of them may change; `JUDGE_FREEZE=FILE.zip` writes today's.

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::contest::from_now;
use crate::common::site::{PASSWORD, Signal, eventually};
use crate::common::zipped::zip_by;
use crate::copies::{Responses, populate, read_everything};
use crate::{SUM_C, Site, TestApp, ZERO_C, text};

/// What is read of the contest that sites have from schema 3 on, and of the class from schema 4.
const CONTEST_PATHS: [&str; 10] = [
    "/classes/cs1",
    "/classes/cs1/members",
    "/classes/cs1/gradebook",
    "/admin/contests/cup",
    "/contests/cup/scoreboard",
    "/contests/cup/submissions",
    "/contests/cup/clarifications",
    "/contests/cup/jury/teams",
    "/contests/cup/jury/balloons",
    "/contests/cup/jury/audit",
];

/// Runs a contest to its end, with most kinds of event in its log, and an assignment.
fn add_contest(app: &TestApp) {
    let TestApp {
        admin, user, site, ..
    } = app;
    let call = |method, path: &str, body| {
        let response = admin.call(method, path, body);
        assert!(response.status < 300, "{path}: {}", response.text);
    };
    let problems = json!([{ "problem": "sum", "colour": "red", "points": 50 }]);
    let settings = json!({ "id": "cup", "title": "Cup", "problems": problems, "duration": "1h", "scoring": "ioi", "hide_problems": false });
    call("POST", "/admin/contests", settings);
    site.account("judy");
    call(
        "PUT",
        "/admin/contests/cup/jury",
        json!({ "members": ["judy"] }),
    );
    call(
        "POST",
        "/admin/contests/cup/teams",
        json!({ "name": "迷", "members": ["user"] }),
    );
    call("POST", "/admin/contests/cup/start", Value::Null);
    for source in [SUM_C, ZERO_C] {
        let id = user.create(
            "/contests/cup/submissions",
            json!({ "problem": "A", "language": "c", "source": source }),
        );
        user.wait_until_done(&format!("/submissions/{id}"));
    }
    user.create("/contests/cup/clarifications", json!({ "text": "Why?" }));
    let jury = |method, path: &str, body| call(method, &format!("/contests/cup/jury/{path}"), body);
    jury(
        "POST",
        "clarifications",
        json!({ "text": "So.", "reply_to": "1" }),
    );
    jury(
        "PATCH",
        "teams/1",
        json!({ "adjustment": { "points": -0.5 }, "reason": "Late" }),
    );
    jury("PATCH", "submissions/6", json!({ "ignored": true }));
    jury("PATCH", "balloons/1/A", json!({ "delivered": true }));
    jury("POST", "rejudge", Value::Null);
    eventually("the preview is done", || {
        (admin.get("/contests/cup/jury/rejudge")["done"] == 2).then_some(())
    });
    jury("POST", "rejudge/1", Value::Null);
    call("POST", "/admin/contests/cup/freeze", Value::Null);
    let start: server::model::Timestamp =
        text(&admin.get("/contests/cup")["start"]).parse().unwrap();
    let duration = from_now(0)
        .parse::<server::model::Timestamp>()
        .unwrap()
        .since(start);
    call(
        "PATCH",
        "/admin/contests/cup",
        json!({ "duration": duration }),
    );
    call("POST", "/admin/contests/cup/finalize", Value::Null);

    call(
        "POST",
        "/classes",
        json!({ "id": "cs1", "teachers": ["judy"] }),
    );
    call(
        "PUT",
        "/classes/cs1/members/user",
        json!({ "display_name": "迷", "student_id": "007" }),
    );
    let late = json!([{ "until": "1h", "factor": 0.5 }]);
    let homework = json!({ "id": "hw", "title": "Homework", "problems": ["sum"], "class": "cs1",
        "scoring": "homework", "due": from_now(-60), "late": late, "weight": 0.5 });
    call("POST", "/admin/contests", homework);
    let id = user.create(
        "/contests/hw/submissions",
        json!({ "problem": "A", "language": "c", "source": SUM_C }),
    );
    user.wait_until_done(&format!("/submissions/{id}"));
    call(
        "PATCH",
        "/classes/cs1/gradebook/hw/user",
        json!({ "score": 60, "reason": "Ill", "extension": "1s" }),
    );
    // The assignment is over by the time that the answers are stored, so they do not change later.
    let late = json!([{ "until": "1ms", "factor": 0.5 }]);
    call(
        "PATCH",
        "/admin/contests/hw",
        json!({ "late": late, "due": from_now(-1) }),
    );
}

/// Stores a site in which one submission still waits.
fn freeze(zip: &Path) {
    let mut app = populate(Site::new(None));
    add_contest(&app);
    assert!(app.server.end(Signal::TERM).success());
    let server = app.site.serve("--workers 0");
    let admin = server.api(&app.admin.token);
    (admin.call("POST", "/admin/submissions/1/rejudge", Value::Null)).json(200);
    let mut answers = read_everything(&admin);
    // Whether a worker is there is not stored.
    answers.remove("/submissions/1");
    answers.extend(CONTEST_PATHS.map(|path| (path.to_owned(), admin.get(path).to_string())));
    app.site.judge("backup judge.db").expect(0, &[]);
    let database = std::fs::read(app.site.folder.path("judge.db")).unwrap();
    let files = [
        ("judge.db", database),
        ("answers.json", json!(answers).to_string().into()),
        ("token", admin.token.into()),
    ];
    std::fs::write(zip, zip_by(zip::CompressionMethod::Deflated, files)).unwrap();
}

/// Whether `now` has all that `then` had. Later releases may add fields.
fn is_superset(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(key, then)| now.get(key).is_some_and(|now| is_superset(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len()
                && now
                    .iter()
                    .zip(then)
                    .all(|(now, then)| is_superset(now, then))
        }
        _ => now == then,
    }
}

fn assert_upgrades(zip: &Path) {
    let site = Site::new(None);
    std::fs::remove_dir_all(site.folder.path("problems/sum")).unwrap();
    let mut archive = zip::ZipArchive::new(File::open(zip).unwrap()).unwrap();
    archive.extract(site.folder.path("judge-data")).unwrap();
    let answers: Responses =
        serde_json::from_str(&site.folder.read("judge-data/answers.json")).unwrap();
    let token = site.folder.read("judge-data/token");

    let server = site.serve("--workers 0");
    let admin = server.api(&token);
    let parsed = |answer: &str| serde_json::from_str(answer).unwrap_or_else(|_| json!(answer));
    for (path, then) in &answers {
        let now = &admin.call("GET", path, Value::Null).text;
        assert!(
            is_superset(&parsed(now), &parsed(then)),
            "{path}: {now}\n{then}"
        );
    }
    drop(server);

    let server = site.serve("");
    let login = json!({ "name": "user", "password": PASSWORD });
    let token = server.api("").call("POST", "/tokens", login).json(201);
    let user = server.api(text(&token["token"]));
    assert_eq!(user.wait_until_done("/submissions/1")["verdict"], "AC");
    assert_eq!(user.submit_and_wait("sum", "c", SUM_C)["version"], 2);
}

#[test]
fn a_site_of_each_release_opens_whole_and_goes_on() {
    if let Some(zip) = std::env::var_os("JUDGE_FREEZE") {
        freeze(zip.as_ref());
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/site/released");
    let migrations = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/migrations");
    for number in 1..=std::fs::read_dir(migrations).unwrap().count() {
        assert_upgrades(&folder.join(format!("{number}.zip")));
    }
}
