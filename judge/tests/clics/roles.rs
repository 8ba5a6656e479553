//! What each role gets from each route.

use serde_json::json;

use crate::*;

/// The statuses for a visitor, a user, the team that submitted and asked, its rival, the jury and
/// an organiser, during the freeze.
fn expected(method: &str, path: &str) -> [u16; 6] {
    let path = path
        .trim_start_matches("/contests")
        .trim_start_matches("/{contest}");
    match (method, path) {
        ("POST", "/submissions" | "/clarifications") => [401, 403, 201, 201, 201, 201],
        (_, "/account") => [404, 200, 200, 200, 200, 200],
        (_, "/package") => [401, 403, 403, 403, 403, 200],
        (_, "/submissions/{id}/files" | "/submissions/{id}/source-code") => {
            [401, 404, 200, 404, 200, 200]
        }
        (_, "/judgements/{id}" | "/clarifications/{id}") => [404, 404, 200, 404, 200, 200],
        (_, "/groups/{id}" | "/organizations/{id}" | "/runs/{id}") => [404; 6],
        (_, "" | "/access" | "/state" | "/scoreboard" | "/event-feed")
        | (_, "/judgement-types" | "/languages" | "/problems" | "/teams" | "/submissions")
        | (_, "/groups" | "/organizations" | "/judgements" | "/runs" | "/clarifications")
        | (_, "/judgement-types/{id}" | "/languages/{id}" | "/problems/{id}")
        | (_, "/teams/{id}" | "/submissions/{id}") => [200; 6],
        _ => panic!("say what each role gets from {method} {path}"),
    }
}

#[test]
fn each_route_answers_each_role_as_listed() {
    let (site, ann, bob) = cup(json!({ "freeze": "1h" }));
    let (user, jury) = (site.user("user"), site.user("jury"));
    site.admin
        .call(
            "PUT",
            "/admin/contests/cup/jury",
            json!({ "members": ["jury"] }),
        )
        .json(204);
    assert_eq!(ann.submit_to_cup("A"), "1");
    site.worker.judge(&["AC"]);
    ann.post(&format!("{CUP}/clarifications"), json!({ "text": "Why?" }))
        .json(201);
    let callers = [&site.visitor, &user, &ann, &bob, &jury, &site.admin];
    for (method, route) in server::clics_routes() {
        let id = [
            ("judgement-types", "RTE"),
            ("languages", "c"),
            ("problems", "sum"),
        ];
        let id = id
            .iter()
            .find(|(name, _)| route.contains(name))
            .map_or("1", |it| it.1);
        let path = route.replace("{contest}", "cup").replace("{id}", id);
        let mut body = new_submission(&[("a.c", "int main;")]);
        body["text"] = json!("Hello");
        body["problem_id"] = json!("A");
        for (base, created) in [("/clics", 201), ("/api/v4", 200), ("/api", 200)] {
            let statuses = callers.map(|caller| {
                let path = format!("{base}{path}?stream=false");
                let response = caller
                    .send(&method, &path, &[], body.to_string().as_bytes())
                    .unwrap();
                if response.status >= 400 {
                    assert_eq!(response.json(response.status)["code"], response.status);
                }
                response.status
            });
            let expected = expected(&method, &route).map(|it| if it == 201 { created } else { it });
            assert_eq!(statuses, expected, "{method} {base}{path}");
        }
    }
}

#[test]
fn a_site_that_requires_a_login_shows_visitors_no_route() {
    let site = common::site::Site::new(None);
    let server = site.serve("--workers 0 --require-login");
    for (method, route) in server::clics_routes() {
        let path = format!("/clics{}", route.replace(['{', '}'], ""));
        let response = server.api("").send(&method, &path, &[], b"").unwrap();
        assert_eq!(response.status, 401, "{path}");
        assert!(response.header("www-authenticate").starts_with("Basic"));
    }
}

#[test]
fn the_dialects_differ_in_their_forms() {
    let (site, ann, bob) = cup(json!({}));
    ann.submit_to_cup("A");
    bob.submit_to_cup("B");
    bob.submit_to_cup("B");
    site.worker.judge(&["RE", "MLE", "AC"]);
    let domjudge = |path: &str| site.admin.fetch(&format!("{DOMJUDGE_CUP}{path}")).json(200);
    assert_eq!(
        site.visitor.fetch("/clics/").json(200)["version"],
        "2026-01"
    );
    assert_eq!(
        site.visitor.fetch("/api/v4").json(200)["version"],
        "2023-06"
    );
    assert_eq!(
        ann.fetch("/clics/contests").json(200),
        json!([ann.clics("")])
    );
    assert_eq!(ann.clics("")["penalty_time"], "0:20:00.000");
    assert_eq!(
        [&domjudge("")["penalty_time"], &domjudge("")["shortname"]],
        [&json!(20), &json!("cup")]
    );
    assert_eq!(ann.verdicts(), json!(["RTE", "MLE", "AC"]));
    assert_eq!(
        column(&domjudge("/judgements"), "judgement_type_id"),
        json!(["RTE", "RTE", "AC"])
    );
    assert_eq!(domjudge("/judgements/1")["valid"], true);
    assert_eq!(
        ann.clics("/scoreboard")["rows"][0]["score"]["total_time"],
        "0:30:00.000"
    );
    assert_eq!(
        domjudge("/scoreboard")["rows"][0]["score"],
        json!({ "num_solved": 1, "total_time": 30, "time": 10 })
    );
    assert_eq!(
        column(&ann.clics("/submissions?team_id=2&problem_id=other"), "id"),
        json!(["2", "3"])
    );
    assert_eq!(ann.clics("/submissions?team_id="), json!([]));
    assert_eq!(ann.fetch(&format!("{CUP}/no/such")).json(404)["code"], 404);
    assert_eq!(
        ann.post(&format!("{CUP}/teams"), json!({})).json(405)["code"],
        405
    );
}
