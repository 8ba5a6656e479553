//! Every route of the API, as each kind of caller. The pages have a table of their own.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::contest::{ContestSite, from_now};
use crate::common::site::PASSWORD;
use crate::{SUM_C, TestApp, text};

/// A visitor, the user who made the things in the path, another user, an admin, and a worker.
type Statuses = [u16; 5];

const fn public(status: u16) -> Statuses {
    [status, status, status, status, 403]
}

const fn users(status: u16) -> Statuses {
    [401, status, status, status, 403]
}

const fn admins(status: u16) -> Statuses {
    [401, 403, 403, status, 403]
}

/// The first user is a student of the class, and the other teaches another class.
const fn members(status: u16) -> Statuses {
    [401, status, 404, status, 403]
}

const fn teachers(status: u16) -> Statuses {
    [401, 403, 404, status, 403]
}

const fn workers(status: u16) -> Statuses {
    [401, 403, 403, 403, status]
}

#[rustfmt::skip]
fn table() -> Vec<(&'static str, Value, Statuses)> {
    let none = || Value::Null;
    let program = || json!({ "problem": "sum", "language": "c", "source": SUM_C });
    let worker_info = || json!({
        "instance": "a", "release": env!("CARGO_PKG_VERSION"), "languages": [], "isolation": "full", "slots": 1,
    });
    let lease = || json!({ "lease": { "job": "1", "key": "guess" }, "outcome": { "kind": "failed", "message": "" } });
    vec![
        ("GET /healthz", none(), [200; 5]),
        ("GET /metrics", none(), [200; 5]),
        ("GET openapi.json", none(), [200; 5]),
        ("GET settings", none(), public(200)),
        ("GET languages", none(), public(200)),
        ("GET ranking", none(), public(200)),
        ("GET users/{name}", none(), public(200)),
        ("POST users", json!({ "name": "new-{role}", "password": PASSWORD }), public(201)),
        ("POST tokens", json!({ "name": "user", "password": PASSWORD }), public(201)),
        ("GET me", none(), users(200)),
        ("PUT me/password", json!({ "current": PASSWORD, "new": PASSWORD }), users(204)),
        ("GET me/tokens", none(), users(200)),
        ("POST me/tokens", json!({}), users(201)),
        ("DELETE me/tokens/{id}", none(), [401, 204, 404, 404, 403]),
        ("GET problems", none(), public(200)),
        ("GET problems/{problem}", none(), public(200)),
        ("GET problems/{problem}/files/{path}", none(), public(200)),
        ("GET problems/{problem}/visualizer", none(), public(200)),
        ("POST problems/{problem}/tries", program(), users(201)),
        ("POST problems/{problem}/checks", json!({ "input": "1 2", "output": "3" }), users(201)),
        ("GET tasks/{id}", none(), [401, 200, 404, 200, 403]),
        ("GET tasks/{id}/files/{file}", none(), users(404)),
        ("POST submissions/{id}/searches", none(), users(409)),
        ("GET submissions", none(), public(200)),
        ("POST submissions", program(), users(201)),
        ("GET submissions/{id}", none(), public(200)),
        ("GET submissions/{id}/results", none(), public(200)),
        ("GET submissions/{id}/source", none(), [401, 200, 403, 200, 403]),
        ("POST submissions/{id}/inspections", json!({ "test": "secret/1" }), [401, 403, 403, 409, 403]),
        ("GET classes", none(), users(200)),
        ("POST classes", json!({ "id": "class-{role}" }), [401, 403, 201, 201, 403]),
        ("POST me/classes", json!({ "code": "guess" }), users(403)),
        ("GET me/assignments", none(), users(200)),
        ("GET classes/{class}", none(), members(200)),
        ("GET classes/{class}/gradebook", none(), members(200)),
        ("GET classes/{class}/gradebook.csv", none(), members(200)),
        ("PATCH classes/{class}", json!({}), teachers(200)),
        ("POST classes/{class}/roster", none(), teachers(400)),
        ("GET classes/{class}/members", none(), teachers(200)),
        ("PUT classes/{class}/members/{name}", none(), teachers(204)),
        ("POST classes/{class}/members/{name}/password", none(), teachers(200)),
        ("PATCH classes/{class}/gradebook/{contest}/{name}", json!({}), teachers(404)),
        ("DELETE classes/{class}/members/{name}", none(), teachers(204)),
        ("DELETE classes/{class}", none(), [401, 404, 404, 204, 403]),
        ("POST admin/packages", none(), admins(400)),
        ("POST admin/folder", none(), admins(200)),
        ("GET admin/problems/{problem}", none(), admins(200)),
        ("PATCH admin/problems/{problem}", json!({ "version": 1 }), admins(204)),
        ("POST admin/problems/{problem}/tests", json!({ "input": "5 6" }), admins(201)),
        ("POST admin/problems/{problem}/hardenings", json!({}), admins(201)),
        ("POST admin/tasks/{id}/tests", none(), admins(409)),
        ("POST admin/problems/{problem}/rejudge", none(), admins(200)),
        ("POST admin/submissions/{id}/rejudge", none(), admins(200)),
        ("POST admin/submissions/{id}/inspections", json!({ "test": "secret/1" }), admins(409)),
        ("DELETE admin/problems/{problem}", none(), admins(409)),
        ("GET admin/problems/{problem}/versions/{number}", none(), admins(200)),
        ("DELETE admin/problems/{problem}/versions/{number}", none(), admins(409)),
        ("DELETE admin/jobs/{id}", none(), admins(404)),
        ("GET admin/queue", none(), admins(200)),
        ("GET admin/users", none(), admins(200)),
        ("POST admin/users", json!({ "name": "added", "password": PASSWORD }), admins(201)),
        ("POST admin/users/{name}/password", none(), admins(200)),
        ("PATCH admin/users/{name}", json!({ "disabled": true }), admins(204)),
        ("DELETE admin/users/{name}", none(), admins(204)),
        ("PUT admin/settings", json!({ "sign_up": true }), admins(204)),
        ("GET contests", none(), public(200)),
        ("GET contests/{contest}", none(), public(200)),
        ("POST contests/{contest}/start", none(), [401, 200, 403, 403, 403]),
        ("GET contests/{contest}/problems/{label}", none(), public(200)),
        ("GET contests/{contest}/submissions", none(), public(200)),
        ("POST contests/{contest}/submissions", json!({ "problem": "A", "language": "c", "source": SUM_C }), [401, 201, 403, 201, 403]),
        ("GET contests/{contest}/scoreboard", none(), public(200)),
        ("GET contests/{contest}/scoreboard.csv", none(), public(200)),
        ("GET contests/{contest}/clarifications", none(), public(200)),
        ("POST contests/{contest}/clarifications", json!({ "text": "?" }), [401, 201, 403, 403, 403]),
        ("POST contests/{contest}/join", none(), users(200)),
        ("DELETE contests/{contest}/join", none(), [401, 409, 204, 204, 403]),
        ("GET contests/{contest}/jury", none(), admins(200)),
        ("GET contests/{contest}/jury/teams", none(), admins(200)),
        ("PATCH contests/{contest}/jury/teams/{team}", json!({}), admins(204)),
        ("POST contests/{contest}/jury/clarifications", json!({ "text": "!" }), admins(201)),
        ("PATCH contests/{contest}/jury/submissions/{id}", json!({ "ignored": true }), admins(404)),
        ("GET contests/{contest}/jury/balloons", none(), admins(200)),
        ("GET contests/{contest}/jury/similarity", none(), admins(404)),
        ("POST contests/{contest}/jury/similarity", json!({}), admins(409)),
        ("PATCH contests/{contest}/jury/balloons/{team}/{label}", json!({ "delivered": true }), admins(204)),
        ("GET contests/{contest}/jury/rejudge", none(), admins(404)),
        ("POST contests/{contest}/jury/rejudge", none(), admins(409)),
        ("POST contests/{contest}/jury/rejudge/{number}", none(), admins(409)),
        ("DELETE contests/{contest}/jury/rejudge/{number}", none(), admins(409)),
        ("GET contests/{contest}/jury/audit", none(), admins(200)),
        ("POST admin/contests", json!({ "id": "b", "title": "B", "problems": ["other"], "duration": "1h" }), admins(201)),
        ("GET admin/contests/{contest}", none(), admins(200)),
        ("PATCH admin/contests/{contest}", json!({}), admins(200)),
        ("POST admin/contests/{contest}/start", none(), admins(200)),
        ("POST admin/contests/{contest}/extend", json!({ "by": "1m" }), admins(200)),
        ("POST admin/contests/{contest}/freeze", none(), admins(200)),
        ("POST admin/contests/{contest}/thaw", none(), admins(200)),
        ("POST admin/contests/{contest}/finalize", none(), admins(409)),
        ("POST admin/contests/{contest}/reopen", none(), admins(200)),
        ("POST admin/contests/{contest}/publish", none(), admins(409)),
        ("POST admin/contests/{contest}/teams", json!({ "members": ["other"] }), admins(201)),
        ("DELETE admin/contests/{contest}/teams/{team}", none(), admins(409)),
        ("POST admin/contests/{contest}/roster", none(), admins(400)),
        ("PUT admin/contests/{contest}/jury", json!({ "members": [] }), admins(204)),
        ("DELETE admin/contests/{contest}", none(), admins(409)),
        ("POST worker/hello", worker_info(), workers(204)),
        ("POST worker/claim", worker_info(), workers(204)),
        ("POST worker/backlog", worker_info(), workers(200)),
        ("POST worker/wait", json!({}), workers(400)),
        ("POST worker/renew", lease(), workers(409)),
        ("POST worker/deliver", lease(), workers(409)),
        ("POST worker/release", lease(), workers(409)),
        ("POST worker/leave", worker_info(), workers(204)),
        ("GET worker/files/{digest}", none(), workers(200)),
        ("PUT worker/files/{digest}", none(), workers(204)),
    ]
}

fn whole(route: &str) -> (&str, String) {
    let (method, path) = route.split_once(' ').unwrap();
    (
        method,
        if path.starts_with('/') {
            path.into()
        } else {
            format!("/api/v1/{path}")
        },
    )
}

#[test]
fn every_route_gives_each_caller_their_due() {
    let site = crate::Site::new(None);
    site.folder.write("problems/sum/visualizer.html", "<p>");
    ContestSite::write_problem(&site, "other", "Another");
    let TestApp {
        server,
        site,
        admin,
        user,
    } = &TestApp::with_site(site, "--workers 0");
    let (other, worker) = (
        server.api(&site.account("other")),
        server.api(&site.token("w --worker")),
    );
    site.account("forgetful");
    let submission = user.submit("sum", "c", SUM_C);
    let task = user.create(
        "/problems/sum/tries",
        json!({ "language": "c", "source": SUM_C }),
    );
    let token = user.create("/me/tokens", json!({}));
    let manifest = admin.get("/admin/problems/sum")["versions"][0]["digest"].take();
    let contest = json!({ "id": "cup", "title": "Cup", "problems": ["other"], "start": from_now(-60), "duration": "1h" });
    admin.create("/admin/contests", contest);
    admin.create("/admin/contests/cup/teams", json!({ "members": ["user"] }));
    admin.create("/classes", json!({ "id": "cs1" }));
    admin.create("/classes", json!({ "id": "cs2", "teachers": ["other"] }));
    admin
        .call("PUT", "/classes/cs1/members/user", Value::Null)
        .json(204);
    let no_job = "0".to_owned();
    let fill = |path: &str| {
        let id = [
            ("/tasks/", &task),
            ("/tokens/", &token),
            ("/jobs/", &no_job),
        ]
        .into_iter()
        .find(|(part, _)| path.contains(part));
        (path.replace("{id}", id.map_or(&submission, |(_, id)| id)))
            .replace("{problem}", "sum")
            .replace("{class}", "cs1")
            .replace("{contest}", "cup")
            .replace("{label}", "A")
            .replace("{team}", "1")
            .replace("{number}", "1")
            .replace("{file}", "input")
            .replace("{name}", "forgetful")
            .replace("{path}", "tests/sample/1.in")
            .replace("{digest}", text(&manifest))
    };
    let callers = [&server.api(""), user, &other, admin, &worker];
    for (route, body, statuses) in table() {
        let (method, path) = whole(route);
        // Backwards, so that the owner's success cannot be why the others fail.
        for (role, caller) in callers.iter().enumerate().rev() {
            let body = body.to_string().replace("{role}", &role.to_string());
            let response = caller
                .send(method, &fill(&path), &[], body.as_bytes())
                .unwrap();
            assert_eq!(
                response.status, statuses[role],
                "{route} as caller {role}: {}",
                response.text
            );
            if response.status >= 400 {
                assert!(response.json(response.status)["error"]["message"].is_string());
            }
        }
        if statuses != [200; 5] {
            let forged = server
                .api("judge_api_0")
                .send(method, &fill(&path), &[], b"{}");
            forged.unwrap().assert_error(401, "unknown");
        }
    }

    // A hidden problem is gone from every route that leads to it, but for admins.
    admin
        .call("PATCH", "/admin/problems/sum", json!({ "hidden": true }))
        .json(204);
    let leads_to_it = |route: &str| {
        ["problems/{", "submissions/{", "tasks/{"]
            .iter()
            .any(|part| route.contains(part))
    };
    for (route, body, statuses) in table() {
        let (method, path) = whole(route);
        if (leads_to_it(route) || route == "POST submissions")
            && !route.contains("admin")
            && !route.contains("contests")
        {
            for (role, caller) in callers[..4].iter().enumerate() {
                // Authors still read their own submissions.
                let is_own = role == 1
                    && (route.starts_with("GET submissions/{") || route.ends_with("inspections"));
                let expected = if role == 3 || statuses[role] == 401 || is_own {
                    statuses[role]
                } else {
                    404
                };
                let response = caller
                    .send(method, &fill(&path), &[], body.to_string().as_bytes())
                    .unwrap();
                assert_eq!(
                    response.status, expected,
                    "hidden: {route} as caller {role}"
                );
            }
        }
    }
    let caller_without_submissions = server.api(&site.account("idle"));
    for list in [
        "/problems",
        "/problems?search=sum",
        "/submissions",
        "/submissions?problem=sum",
        "/submissions?user=user",
    ] {
        assert_eq!(
            caller_without_submissions.get(list)["items"],
            json!([]),
            "{list}"
        );
        assert_ne!(admin.get(list)["items"], json!([]), "{list}");
    }
    assert_eq!(user.get("/users/user")["problems"], json!([]));

    let document = user.get("/openapi.json");
    let mut described = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        described.extend(
            item.as_object()
                .unwrap()
                .keys()
                .map(|method| (method.to_uppercase(), path.clone())),
        );
    }
    let tried = table().into_iter().map(|(route, ..)| whole(route));
    assert_eq!(
        described,
        tried
            .map(|(method, path)| (method.to_owned(), path))
            .collect()
    );
    for operation in document["paths"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|item| item.as_object().unwrap().values())
    {
        for response in operation["responses"].as_object().unwrap().values() {
            assert!(!text(&response["description"]).is_empty(), "{operation}");
        }
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(
            document.pointer(pointer).is_some(),
            "{pointer} is not defined"
        );
    }
}
