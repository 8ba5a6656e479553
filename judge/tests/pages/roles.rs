//! Every route, in every role, and without what proves a form to be the site's own.

mod classes;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::client::{
    Client, Fields, MULTIPART, TestApp, URL_ENCODED, between, multipart, package, url_encoded,
};
use crate::common::SUM_C;
use crate::common::site::{PASSWORD, Response, Site};
use crate::statements::add_problem;

/// What a visitor, the student whose things are asked for, another user and an admin get.
type Statuses = [u16; 4];

const OPEN: Statuses = [200; 4];
const USERS: Statuses = [303, 200, 200, 200];
const OWN_TASK: Statuses = [303, 200, 404, 200];
const ADMINS: Statuses = [303, 403, 403, 200];
const USERS_FORM: Statuses = [401, 303, 303, 303];
const ADMINS_FORM: Statuses = [401, 403, 403, 303];

const READING: &[(&str, Statuses)] = &[
    ("/", OPEN),
    ("/problems", OPEN),
    ("/problems/{slug}", OPEN),
    ("/problems/{slug}/files/{*path}", OPEN),
    ("/problems/{slug}/visualizer", OPEN),
    ("/problems/{slug}/submit", USERS),
    ("/problems/{slug}/check", USERS),
    ("/submissions", OPEN),
    ("/submissions/{id}", OPEN),
    ("/submissions/{id}/live", OPEN),
    ("/submissions/{id}/files/{*path}", [303, 200, 403, 200]),
    ("/tasks/{id}", OWN_TASK),
    ("/tasks/{id}/live", OWN_TASK),
    ("/tasks/{id}/files/{file}", [303, 404, 404, 404]),
    ("/contests", OPEN),
    ("/contests/{contest}", OPEN),
    ("/contests/{contest}/live", OPEN),
    ("/contests/{contest}/problems/{label}", OPEN),
    ("/contests/{contest}/problems/{label}/files/{*path}", OPEN),
    ("/contests/{contest}/problems/{label}/visualizer", OPEN),
    ("/contests/{contest}/problems/{label}/submit", USERS),
    ("/contests/{contest}/problems/{label}/check", USERS),
    ("/contests/{contest}/submissions", OPEN),
    ("/contests/{contest}/submissions/live", OPEN),
    ("/contests/{contest}/clarifications", OPEN),
    ("/contests/{contest}/clarifications/live", OPEN),
    ("/contests/{contest}/scoreboard", OPEN),
    ("/contests/{contest}/scoreboard/live", OPEN),
    ("/contests/{contest}/scoreboard.csv", OPEN),
    ("/contests/{contest}/reveal", [303, 403, 403, 409]),
    ("/users/{name}", OPEN),
    ("/ranking", OPEN),
    ("/language", [404; 4]),
    ("/signup", [200, 303, 303, 303]),
    ("/login", [200, 303, 303, 303]),
    ("/account", USERS),
    ("/admin", ADMINS),
    ("/admin/queue", ADMINS),
    ("/admin/queue/live", ADMINS),
    ("/admin/users", ADMINS),
    ("/admin/users/{name}", ADMINS),
    ("/admin/problems/{slug}", ADMINS),
    ("/admin/contests", ADMINS),
    ("/admin/contests/new", ADMINS),
    ("/admin/contests/{contest}", ADMINS),
    ("/admin/contests/{contest}/teams", ADMINS),
    ("/contests/{contest}/jury", ADMINS),
    ("/contests/{contest}/jury/live", ADMINS),
    ("/contests/{contest}/jury/questions/{question}", ADMINS),
    ("/contests/{contest}/jury/teams", ADMINS),
    ("/contests/{contest}/jury/teams/{team}", ADMINS),
    ("/contests/{contest}/jury/balloons", ADMINS),
    ("/contests/{contest}/jury/balloons/live", ADMINS),
    ("/contests/{contest}/jury/rejudge", ADMINS),
    ("/contests/{contest}/jury/rejudge/live", ADMINS),
    ("/contests/{contest}/jury/similarity", ADMINS),
    ("/contests/{contest}/jury/similarity/live", ADMINS),
    (
        "/contests/{contest}/jury/similarity/{a}/{b}",
        [ADMINS[0], 403, 403, 404],
    ),
    ("/contests/{contest}/jury/audit", ADMINS),
    ("/admin/problems/{slug}/versions/{number}", ADMINS),
    ("/assets/{release}/{name}", OPEN),
    ("/favicon.ico", OPEN),
];

const NEW_USER: Fields = &[("name", "new"), ("password", PASSWORD)];
const WRONG_FOR_NEW_USER: Fields = &[("name", "new"), ("password", "another password")];
const WRONG: Fields = &[("name", "other"), ("password", "wrong")];
const PROGRAM: Fields = &[("language", "c"), ("source", SUM_C)];
const TEST: Fields = &[("input", "2 2\n"), ("output", "4\n")];
const PASSWORDS: Fields = &[("current", "wrong"), ("new", PASSWORD)];

/// Those that end sessions come last.
const WRITING: &[(&str, Fields, Statuses)] = &[
    ("/problems/{slug}/submit", PROGRAM, USERS_FORM),
    ("/problems/{slug}/check", TEST, USERS_FORM),
    ("/submissions/{id}/rejudge", &[], ADMINS_FORM),
    ("/submissions/{id}/inspect", &[], [401, 403, 403, 409]),
    ("/submissions/{id}/search", &[], [401, 409, 409, 409]),
    ("/contests/{contest}/leave", &[], USERS_FORM),
    (
        "/contests/{contest}/problems/{label}/submit",
        PROGRAM,
        [401, 403, 403, 303],
    ),
    (
        "/contests/{contest}/problems/{label}/check",
        TEST,
        USERS_FORM,
    ),
    (
        "/contests/{contest}/clarifications",
        &[("text", "Why?")],
        [401, 403, 403, 403],
    ),
    ("/contests/{contest}/join", &[], USERS_FORM),
    ("/contests/{contest}/start", &[], USERS_FORM),
    ("/account/tokens", &[], [401, 200, 200, 200]),
    ("/account/tokens/{id}/revoke", &[], [401, 303, 404, 404]),
    ("/account/password", PASSWORDS, [401, 403, 403, 403]),
    ("/admin/packages", &[], ADMINS_FORM),
    ("/admin/folder", &[], [401, 403, 403, 200]),
    ("/admin/settings", &[("sign_up", "open")], ADMINS_FORM),
    ("/admin/users", NEW_USER, ADMINS_FORM),
    (
        "/admin/problems/{slug}/hidden",
        &[("hidden", "no")],
        ADMINS_FORM,
    ),
    (
        "/admin/problems/{slug}/version",
        &[("version", "1")],
        ADMINS_FORM,
    ),
    ("/admin/problems/{slug}/tests", TEST, ADMINS_FORM),
    ("/admin/problems/{slug}/harden", &[], ADMINS_FORM),
    ("/admin/tasks/{id}/tests", &[], [401, 403, 403, 409]),
    ("/admin/problems/{slug}/rejudge", &[], ADMINS_FORM),
    ("/admin/problems/{slug}/settings", &[], ADMINS_FORM),
    ("/admin/problems/{slug}/delete", &[], [401, 403, 403, 400]),
    (
        "/admin/problems/{slug}/versions/{number}/delete",
        &[],
        [401, 403, 403, 409],
    ),
    ("/admin/contests/new", &[], [401, 403, 403, 400]),
    ("/admin/contests/{contest}", &[], ADMINS_FORM),
    (
        "/admin/contests/{contest}/steps",
        &[("step", "extend"), ("by", "1m")],
        ADMINS_FORM,
    ),
    ("/admin/contests/{contest}/jury", &[], ADMINS_FORM),
    (
        "/admin/contests/{contest}/delete",
        &[],
        [401, 403, 403, 400],
    ),
    (
        "/admin/contests/{contest}/teams",
        &[("members", "asker")],
        ADMINS_FORM,
    ),
    (
        "/admin/contests/{contest}/teams/{team}/remove",
        &[],
        [401, 403, 403, 404],
    ),
    (
        "/admin/contests/{contest}/roster",
        &[],
        [401, 403, 403, 400],
    ),
    (
        "/contests/{contest}/jury",
        &[("text", "Hello")],
        ADMINS_FORM,
    ),
    (
        "/contests/{contest}/jury/questions/{question}",
        &[("text", "Yes")],
        ADMINS_FORM,
    ),
    ("/contests/{contest}/jury/teams/{team}", &[], ADMINS_FORM),
    (
        "/contests/{contest}/jury/submissions/{submission}",
        &[],
        [401, 403, 403, 404],
    ),
    (
        "/contests/{contest}/jury/balloons",
        &[("team", "1"), ("problem", "A")],
        ADMINS_FORM,
    ),
    (
        "/contests/{contest}/jury/similarity",
        &[],
        [401, 403, 403, 409],
    ),
    (
        "/contests/{contest}/jury/rejudge",
        &[("verdict", "TLE")],
        [401, 403, 403, 409],
    ),
    (
        "/contests/{contest}/jury/rejudge/{number}",
        &[("do", "drop")],
        [401, 403, 403, 409],
    ),
    ("/admin/jobs/{id}/cancel", &[], ADMINS_FORM),
    ("/admin/users/{name}", &[("disabled", "no")], ADMINS_FORM),
    ("/admin/users/{name}/delete", &[], [401, 403, 403, 400]),
    ("/signup", WRONG_FOR_NEW_USER, [409; 4]),
    ("/login", WRONG, [401; 4]),
    ("/admin/users/{name}/password", &[], [401, 403, 403, 200]),
    ("/logout", &[], [303; 4]),
];

/// A class whose student has one of each thing, and what to put for each variable of a route.
fn app() -> (TestApp, impl Fn(&str) -> String) {
    let site = Site::new(None);
    site.folder.write("problems/sum/visualizer.html", "<p>");
    site.account("spare");
    add_problem(&site, "task", &[("visualizer.html", "<p>")]);
    let app = TestApp::with_site(site, "--workers 0");
    let admin = app.server.api(&app.site.token("admin"));
    let cup = json!({ "id": "cup", "title": "Cup", "problems": ["task"], "duration": "1h" });
    admin.call("POST", "/admin/contests", cup).json(201);
    let started = admin.call("POST", "/admin/contests/cup/start", Value::Null);
    started.json(200);
    let asker = app.server.api(&app.site.account("asker"));
    asker.call("POST", "/contests/cup/join", Value::Null);
    asker.create("/contests/cup/clarifications", json!({ "text": "Why?" }));
    let student = &app.student;
    let submission = student.press("submit", "sum", SUM_C, "").redirect_target();
    let task = student.press("samples", "sum", SUM_C, "").redirect_target();
    let account = student.post("/account/tokens", &[]).text;
    let token = between(&account, "/account/tokens/", "/revoke").to_owned();
    let release = between(&account, "/assets/", "/").to_owned();
    let fill = move |route: &str| {
        route
            .replace("/submissions/{id}", &submission)
            .replace("/tasks/{id}", &task)
            .replace("{id}", &token)
            .replace("{slug}/files/{*path}", "sum/files/tests/sample/1.in")
            .replace("{label}/files/{*path}", "A/files/tests/sample/1.in")
            .replace("{label}", "A")
            .replace("{*path}", "main.c")
            .replace("{slug}", "sum")
            .replace("{contest}", "cup")
            .replace("{team}/remove", "99/remove")
            .replace("{team}", "1")
            .replace("{question}", "1")
            .replace("{submission}", "1")
            .replace("{number}", "1")
            .replace("{a}/{b}", "1/2")
            .replace("{file}", "input")
            .replace("{release}/{name}", &format!("{release}/site.css"))
            .replace("{name}", "spare")
    };
    (app, fill)
}

fn send(client: &Client, path: &str, csrf: &str, fields: Fields, from: &str) -> Response {
    let (kind, body) = match path {
        "/admin/packages" => {
            let file = [("package", "two.zip", &package()[..])];
            (MULTIPART, multipart(csrf, fields, &file))
        }
        _ => (URL_ENCODED, url_encoded(csrf, fields)),
    };
    client.send("POST", path, &[kind, ("sec-fetch-site", from)], &body)
}

#[test]
fn the_tables_have_a_row_for_every_route() {
    let routes = server::page_routes().into_iter();
    let routes = BTreeSet::from_iter(routes.map(|(method, path)| format!("{method} {path}")));
    let reading = (READING.iter().map(|row| row.0)).chain(classes::READING.iter().map(|row| row.0));
    let writing = (WRITING.iter().map(|row| row.0)).chain(classes::WRITING.iter().map(|row| row.0));
    let reading = reading.map(|route| format!("GET {route}"));
    let writing = writing.map(|route| format!("POST {route}"));
    assert_eq!(routes, reading.chain(writing).collect());
}

#[test]
fn each_role_gets_what_it_may_have() {
    let (app, fill) = app();
    let roles = [&app.visitor, &app.student, &app.other, &app.admin];
    for (route, expected) in READING {
        let answers = roles.map(|client| client.get(&fill(route)));
        assert_eq!(&answers.each_ref().map(|it| it.status), expected, "{route}");
        if expected[0] == 303 {
            assert!(
                answers[0].redirect_target().starts_with("/login?next=%2F"),
                "{route}"
            );
        }
    }
    for (route, fields, expected) in WRITING {
        // The student goes last, so that the others find their token still there.
        let mut statuses = [0; 4];
        for role in [0, 2, 3, 1] {
            let client = roles[role];
            statuses[role] = send(client, &fill(route), &client.csrf, fields, "same-origin").status;
        }
        assert_eq!(&statuses, expected, "{route}");
    }
}

#[test]
fn no_form_is_taken_without_its_token_or_from_another_site() {
    let (app, fill) = app();
    for (route, fields, statuses) in WRITING {
        let is_for_visitors = matches!(*route, "/login" | "/signup");
        let client = if is_for_visitors {
            &app.visitor
        } else {
            &app.admin
        };
        let path = fill(route);
        for token in ["", "0", &app.other.csrf, &Client::visitor(&app.server).csrf] {
            send(client, &path, token, fields, "same-origin")
                .assert_contains(403, &["out of date"]);
        }
        for from in ["cross-site", "same-site"] {
            send(client, &path, &client.csrf, fields, from).assert_contains(403, &["another site"]);
        }
        if READING.iter().all(|row| row.0 != *route) {
            client.get(&path).assert_contains(405, &["<html"]);
        }
        // The role is checked before the body is looked at, and the body's size before it is read.
        let huge = [MULTIPART, ("content-length", "2000000000")];
        assert_eq!(client.post_headers_only(&path, &huge), 413, "{route}");
        if statuses[0] == 401 && !is_for_visitors {
            assert_eq!(app.visitor.post_headers_only(&path, &huge), 401, "{route}");
        }
        if route.starts_with("/admin") {
            assert_eq!(app.other.post_headers_only(&path, &huge), 403, "{route}");
        }
    }
    let mut stranger = app.visitor.clone();
    stranger.cookies.clear();
    stranger
        .post("/signup", NEW_USER)
        .assert_contains(403, &["cookies"]);
}

#[test]
fn odd_addresses_get_a_page_that_says_so() {
    let (app, fill) = app();
    for (route, _) in READING.iter().filter(|row| row.0.contains("{")) {
        for odd in ["nothing", "%00", "%ff", "99999999999999999999", "-1"] {
            let parts = route.split('/');
            let parts = parts.map(|part| if part.starts_with('{') { odd } else { part });
            let status = app.admin.get(&Vec::from_iter(parts).join("/")).status;
            assert!(matches!(status, 400 | 404), "{status} for {odd} in {route}");
        }
    }
    let names = "next search user problem verdict language statement result task submission queued";
    for (route, _) in READING {
        for name in names.split(' ') {
            let response = app.admin.get(&format!("{}?{name}=%00%ff-1", fill(route)));
            assert!(
                response.status < 500,
                "{route} with {name}: {}",
                response.text
            );
        }
    }
    let missing = app.student.get("/nothing");
    missing.assert_contains(404, &["no such page", "Log out"]);
    let of_the_api = app.student.get("/api/v1/nothing");
    assert!(of_the_api.json(404)["error"].is_object());
}
