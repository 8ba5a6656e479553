//! A contest's pages, for contestants and visitors without scripts.

use serde_json::{Value, json};

use crate::client::{Client, TestApp, between, package};
use crate::common::SUM_C;
use crate::common::site::{Api, Response, Site};

/// Passes the sample of `sum`, and fails its secret test.
pub fn fails_in_secret() -> String {
    SUM_C.replace("a + b", "3LL")
}

/// A site with the contest `cup`, which has not started, and the admin's API.
fn cup(mut settings: Value) -> (TestApp, Api) {
    let site = Site::new(None);
    (site.folder)
        .write("problems/sum/statement.md", "Print $a + b$. ![](plus.png)")
        .write("problems/sum/plus.png", "a picture");
    let app = TestApp::with_site(site, "");
    let admin = app.server.api(&app.site.token("admin"));
    settings["id"] = "cup".into();
    settings["title"] = "Cup".into();
    settings["problems"] = json!(["sum"]);
    settings["duration"] = "1h".into();
    admin.call("POST", "/admin/contests", settings).json(201);
    (app, admin)
}

fn step(admin: &Api, name: &str) {
    let path = format!("/admin/contests/cup/{name}");
    admin.call("POST", &path, Value::Null).json(200);
}

fn join(client: &Client) {
    client.post("/contests/cup/join", &[]).redirect_target();
}

fn submit(client: &Client, source: &str) -> Response {
    let fields = [("language", "c"), ("source", source), ("nonce", "once")];
    client.post("/contests/cup/problems/A/submit", &fields)
}

#[test]
fn a_problem_appears_at_the_start_and_keeps_its_pinned_version() {
    let (app, admin) = cup(json!({ "languages": ["c"] }));
    let student = &app.student;
    join(student);
    for page in ["", "/scoreboard", "/submissions", "/clarifications"] {
        let page = student.get(&format!("/contests/cup{page}"));
        page.assert_contains(200, &["Upcoming"]).assert_lacks(&[
            "A + B",
            "problems/A",
            "Problem A",
        ]);
    }
    assert_eq!(student.get("/contests/cup/problems/A").status, 404);
    // This puts the statement into the cache, with the addresses of practice.
    let practice = "/problems/sum/files/statements/1/plus.png";
    app.admin
        .get("/problems/sum")
        .assert_contains(200, &[practice]);

    step(&admin, "start");
    let moved = student.get("/problems/sum/submit?task=1").redirect_target();
    assert_eq!(moved, "/contests/cup/problems/A/submit?task=1");
    admin.upload_and_wait("sum.zip", &package());
    assert_eq!(app.admin.get(practice).status, 404);
    let picture = "/contests/cup/problems/A/files/statements/1/plus.png";
    for client in [student, &app.admin] {
        let page = client.get("/contests/cup/problems/A");
        page.assert_contains(200, &[picture, "<option value=\"c\""])
            .assert_lacks(&["<option value=\"cpp\""]);
        assert_eq!(client.get(picture).text, "a picture");
    }
}

#[test]
fn a_refused_form_keeps_what_was_typed() {
    let (app, admin) = cup(json!({ "registration": "code", "code": "open", "team_size": 2 }));
    step(&admin, "start");
    let (student, other) = (&app.student, &app.other);
    submit(student, SUM_C).assert_contains(403, &["Join the contest first", "scanf"]);
    let asked = student.post("/contests/cup/clarifications", &[("text", "Why <b>?")]);
    asked.assert_contains(403, &["Why &#60;b&#62;?"]);
    let join = |code| student.post("/contests/cup/join", &[("code", code), ("team", "<Red>")]);
    join("shut").assert_contains(403, &["code is wrong", "value=\"&#60;Red&#62;\""]);
    let page = student.get(&join("open").redirect_target()).text;
    let invite = between(&page, "invitation code <code>", "<");
    let joined = other.post("/contests/cup/join", &[("invite", invite)]);
    (other.get(&joined.redirect_target())).assert_contains(200, &["&#60;Red&#62;", "student"]);
}

#[test]
fn a_window_opens_the_problems_and_a_submission_tells_only_what_the_contest_allows() {
    let (app, admin) = cup(json!({ "window": "30m" }));
    step(&admin, "start");
    let student = &app.student;
    join(student);
    assert_eq!(student.get("/contests/cup/problems/A").status, 404);
    let started = student.post("/contests/cup/start", &[]).redirect_target();
    (student.get(&started)).assert_contains(200, &["Your time left", "A + B"]);

    let path = submit(student, &fails_in_secret()).redirect_target();
    assert_eq!(submit(student, &fails_in_secret()).redirect_target(), path);
    let editor = "/contests/cup/problems/A/submit?submission=";
    (student.get_when_done(&path))
        .assert_contains(200, &["Wrong answer", "on a secret test", editor])
        .assert_lacks(&["secret/1", "class=\"tiles\"", "after 1 test"]);
    (app.admin.get(&path))
        .assert_contains(200, &["secret/1"])
        .assert_lacks(&[&format!("{path}/rejudge")]);
    let ruling = format!("/contests/cup/jury{path}");
    let ignored = admin.call("PATCH", &ruling, json!({ "ignored": true }));
    assert!(ignored.status < 300, "{}", ignored.text);
    student.get(&path).assert_contains(200, &["does not count"]);
}

#[test]
fn without_feedback_a_submission_is_only_received() {
    let (app, admin) = cup(json!({ "feedback": "none", "scoring": "last" }));
    step(&admin, "start");
    let student = &app.student;
    join(student);
    (student.result(&submit(student, SUM_C)))
        .assert_contains(200, &["<strong>Received"])
        .assert_lacks(&["Accepted", "data-poll"]);
    (student.get("/contests/cup/submissions")).assert_contains(200, &["Received"]);
    student.get("/contests/cup").assert_lacks(&["Solved"]);
    let [own, public, jury] = [student, &app.visitor, &app.admin]
        .map(|client| client.get("/contests/cup/scoreboard/live"));
    assert_eq!(own.text, public.text);
    public.assert_contains(200, &["is frozen", "0 + 1"]);
    jury.assert_contains(200, &["<b>100</b>"]);
    let csv = app.visitor.get("/contests/cup/scoreboard.csv");
    csv.assert_contains(200, &["student"])
        .assert_lacks(&["100"]);
}
