//! A contest from its creation to its publication, and what practice sees of it meanwhile.

use serde_json::Value::Null;
use serde_json::json;

use crate::column;
use crate::common::contest::{ContestSite, from_now};

crate::on_both!(
    problems_appear_at_the_start_and_are_pinned,
    practice_gets_a_contest_when_it_is_published,
    extending_does_not_move_a_freeze,
    finalizing_waits_for_all_that_is_open,
    wrong_settings_change_nothing,
    deleting_loses_nothing_unasked,
    a_postponed_contest_starts_afresh,
    an_ended_contest_gives_way_to_a_later_one,
    a_contestant_cannot_practise_a_visible_problem,
);

fn change_other(app: &ContestSite, title: &str) {
    ContestSite::write_problem(&app.site, "other", title);
    app.admin.call("POST", "/admin/folder", Null).json(200);
}

fn problems_appear_at_the_start_and_are_pinned(app: &ContestSite) {
    app.add_contest(json!({ "start": null }));
    let ann = app.contestant("ann");
    assert_eq!(ann.get("/contests/cup")["problems"], json!([]));
    assert_eq!(ann.cup_board(""), ["1 ann"]);
    assert_eq!(ann.get("/problems")["items"], json!([]));
    for path in [
        "/problems/other",
        "/contests/cup/problems/B",
        "/problems/other/files/statement.md",
    ] {
        assert_eq!(ann.call("GET", path, Null).status, 404, "{path}");
    }
    let program = json!({ "problem": "B", "language": "c", "source": "int main;" });
    ann.call("POST", "/contests/cup/submissions", program)
        .assert_error(403, "not started");
    let show = json!({ "hidden": false });
    app.admin
        .call("PATCH", "/admin/problems/other", show)
        .assert_error(409, "cup");

    change_other(app, "Corrected in time");
    app.step("start");
    change_other(app, "Too late");
    for path in ["/contests/cup/problems/b", "/problems/other"] {
        assert_eq!(app.visitor.get(path)["version"], 2, "{path}");
    }
    let id = ann.submit_to_cup("B");
    assert_eq!(
        app.admin
            .call("POST", "/admin/problems/other/rejudge", Null)
            .json(200)["queued"],
        0
    );
    app.worker.judge(&["AC"]);
    assert_eq!(ann.get(&format!("/submissions/{id}"))["version"], 2);
    let practice = json!({ "problem": "other", "language": "c", "source": "int main;" });
    ann.call("POST", "/submissions", practice)
        .assert_error(409, "problem B of the contest cup");
}

fn practice_gets_a_contest_when_it_is_published(app: &ContestSite) {
    app.add_contest(json!({}));
    let (ann, bob) = (app.contestant("ann"), app.contestant("bob"));
    let id = [&ann, &ann, &bob].map(|user| user.submit_to_cup("A"))[1].clone();
    // Teams take turns, so Bob's comes before Ann's second.
    app.worker.judge(&["WA", "TLE", "AC"]);
    assert_eq!(bob.cup_board(""), ["1 ann +2 -0", "2 bob -1 -0"]);
    let path = format!("/submissions/{id}");
    assert_eq!(bob.call("GET", &path, Null).status, 404);
    assert_eq!(
        column(&bob.get("/contests/cup/submissions"), "verdict"),
        json!(["TLE"])
    );
    for list in [
        "/submissions",
        "/submissions?include_hidden=true",
        "/ranking",
    ] {
        assert_eq!(ann.get(list)["items"], json!([]), "{list}");
    }
    let metrics = app.visitor.send("GET", "/metrics", &[], b"").unwrap().text;
    assert!(metrics.contains("judge_submissions_total 0") && !metrics.contains("verdict=\"AC\""));

    app.end();
    let late = bob.submit_to_cup("A");
    app.worker.judge(&["AC"]);
    assert_eq!(bob.get(&format!("/submissions/{late}"))["too_late"], true);
    // A later contest keeps its problem hidden when this one lets go.
    app.add_contest(json!({ "id": "next", "problems": ["other"], "start": null }));
    app.step("finalize");
    app.step("publish");
    assert_eq!(bob.cup_board(""), ["1 ann +2 -0", "2 bob -1 -0"]);
    assert_eq!(bob.get(&path)["verdict"], "AC");
    let problems = app.visitor.get("/problems");
    let counts = ["id", "submissions", "accepted"].map(|field| column(&problems, field));
    assert_eq!(json!(counts), json!([["sum"], [4], [2]]));
    assert_eq!(column(&bob.get("/ranking"), "user"), json!(["ann", "bob"]));
    assert_eq!(bob.get("/users/ann")["problems"][0]["solved_by"], id);
    assert_eq!(
        bob.call("GET", "/contests/cup/problems/B", Null).status,
        404
    );
    app.admin
        .call("DELETE", "/admin/contests/next", Null)
        .json(204);
    assert_eq!(bob.get("/contests/cup/problems/B")["title"], "Another");

    // A rejudge in practice leaves the final board alone.
    app.admin
        .call("POST", &format!("/admin{path}/rejudge"), Null)
        .json(200);
    app.worker.judge(&["WA"]);
    assert_eq!(bob.cup_board("")[0], "1 ann +2 -0");
}

fn extending_does_not_move_a_freeze(app: &ContestSite) {
    app.add_contest(json!({}));
    let (ann, bob) = (app.contestant("ann"), app.contestant("bob"));
    ann.submit_to_cup("A");
    std::thread::sleep(std::time::Duration::from_millis(5));
    assert_eq!(app.step("freeze")["frozen"], true);
    std::thread::sleep(std::time::Duration::from_millis(5));
    for label in ["A", "A", "A", "B"] {
        bob.submit_to_cup(label);
    }
    app.worker.judge(&["WA", "CE", "AC", "WA", "AC"]);
    let frozen = ["1 ann -1 -0", "1 bob -0?3 -0?1"];
    let live = ["1 bob +1 +1", "2 ann -1 -0"];
    assert_eq!(ann.cup_board(""), frozen);
    assert_eq!(app.admin.cup_board(""), live);
    assert_eq!(app.admin.cup_board("frozen=true"), frozen);
    assert_eq!(ann.cup_board("at=59m"), frozen);
    assert_eq!(ann.cup_board("at=9m"), ["1 ann -0 -0", "1 bob -0 -0"]);
    assert_eq!(
        column(&bob.get("/contests/cup")["problems"], "solved"),
        json!([true, true])
    );

    app.admin
        .call("POST", "/admin/contests/cup/extend", json!({ "by": "2h" }))
        .json(200);
    assert_eq!(ann.cup_board(""), frozen);
    app.configure(json!({ "duration": "9h" }));
    assert_eq!(ann.cup_board(""), frozen);
    app.end();
    assert_eq!(ann.cup_board(""), frozen);
    assert_eq!(app.step("thaw")["frozen"], false);
    assert_eq!(ann.cup_board(""), live);
    let csv = app
        .visitor
        .call("GET", "/contests/cup/scoreboard.csv", Null)
        .text;
    assert_eq!(csv.lines().nth(1), Some("1,\"bob\",2,20,10,1,0,10,1,0"));
}

fn finalizing_waits_for_all_that_is_open(app: &ContestSite) {
    app.add_contest(json!({}));
    let ann = app.contestant("ann");
    let finalize = || app.admin.call("POST", "/admin/contests/cup/finalize", Null);
    finalize().assert_error(409, "not ended");
    let id = ann.submit_to_cup("A");
    let question = ann.create("/contests/cup/clarifications", json!({ "text": "Why?" }));
    app.end();
    finalize().assert_error(409, "1 unjudged submission, 1 unanswered question");
    app.worker.judge(&["JE"]);
    assert_eq!(ann.cup_board(""), ["1 ann -0?1 -0"]);
    app.admin.create(
        "/contests/cup/jury/clarifications",
        json!({ "text": "Yes", "reply_to": question }),
    );
    finalize().assert_error(409, "1 judge error");
    let ignore = |ignored| {
        app.admin.call(
            "PATCH",
            &format!("/contests/cup/jury/submissions/{id}"),
            json!({ "ignored": ignored }),
        )
    };
    ignore(true).json(204);
    app.admin
        .call("POST", "/admin/contests/cup/publish", Null)
        .assert_error(409, "finalize");
    assert_eq!(finalize().json(200)["phase"], "finalized");
    ignore(false).assert_error(409, "reopen");
    app.step("reopen");
    ignore(false).json(204);
}

fn wrong_settings_change_nothing(app: &ContestSite) {
    for (key, value, phrase) in [
        ("id", json!("迷宫"), "ASCII"),
        ("problems", json!(["sum", "none"]), "no problem"),
        ("problems", json!(["sum", "SUM"]), "twice"),
        (
            "problems",
            json!([{ "problem": "sum", "label": "B" }, "other"]),
            "label B",
        ),
        ("duration", json!("5"), "unit"),
        ("freeze", json!("2h"), "longer"),
        ("start", json!("2030-01-01T00:00:00"), "offset"),
        ("languages", json!(["pyton3"]), "python3"),
        ("scoring", json!("acm"), "icpc"),
        ("format", json!(2), "format 1"),
    ] {
        let mut settings =
            json!({ "id": "cup", "title": "Cup", "problems": ["sum"], "duration": "1h" });
        settings[key] = value;
        app.admin
            .call("POST", "/admin/contests", settings)
            .assert_error(400, phrase);
    }
    assert_eq!(app.visitor.get("/contests")["items"], json!([]));
    assert_eq!(
        column(&app.visitor.get("/problems"), "id"),
        json!(["other", "sum"])
    );

    app.add_contest(json!({ "languages": ["c"] }));
    let ann = app.contestant("ann");
    ann.submit_to_cup("B");
    let python = json!({ "problem": "A", "language": "python3", "source": "1" });
    ann.call("POST", "/contests/cup/submissions", python)
        .assert_error(400, "does not allow");
    let before = app.admin.get("/admin/contests/cup");
    for (change, status, phrase) in [
        (json!({ "problems": ["sum"] }), 409, "has submissions"),
        (json!({ "start": from_now(60) }), 409, "before that start"),
        (json!({ "window": "10m" }), 409, "window"),
        (json!({ "penalty": "much" }), 400, "`penalty`"),
        (json!({ "id": "new" }), 400, "cannot be changed"),
    ] {
        app.admin
            .call("PATCH", "/admin/contests/cup", change)
            .assert_error(status, phrase);
    }
    assert_eq!(app.admin.get("/admin/contests/cup"), before);
    app.configure(json!({ "languages": null, "problems": ["other"] }));
    assert_eq!(column(&app.visitor.get("/problems"), "id"), json!(["sum"]));
    let binary = json!({ "problem": "A", "language": "executable", "files": { "a": "/wD+" } });
    ann.call("POST", "/contests/cup/submissions", binary)
        .assert_error(400, "does not allow");
}

fn deleting_loses_nothing_unasked(app: &ContestSite) {
    app.add_contest(json!({}));
    let ann = app.contestant("ann");
    app.contestant("idle");
    let id = ann.submit_to_cup("A");
    let delete = |path: &str| app.admin.call("DELETE", path, Null);
    delete("/admin/problems/other?with_submissions=true").assert_error(409, "cup");
    delete("/admin/users/ann?with_submissions=true").assert_error(409, "disable");
    change_other(app, "Second");
    delete("/admin/problems/other/versions/1").assert_error(409, "contest");
    delete("/admin/users/idle").json(204);
    app.admin
        .call("PATCH", "/admin/users/ann", json!({ "name": "anna" }))
        .json(204);
    assert_eq!(ann.cup_board(""), ["1 anna -0?1 -0"]);

    delete("/admin/contests/cup").assert_error(409, "1 submission");
    delete("/admin/contests/cup?with_submissions=true").json(204);
    assert_eq!(
        ann.call("GET", &format!("/submissions/{id}"), Null).status,
        404
    );
    assert_eq!(app.worker.claim(), None);
    assert_eq!(column(&ann.get("/problems"), "id"), json!(["other", "sum"]));
    app.add_contest(json!({}));
    assert_eq!(ann.cup_board(""), [""; 0]);
}

fn a_postponed_contest_starts_afresh(app: &ContestSite) {
    app.add_contest(json!({ "start": from_now(-7200), "freeze": "10m" }));
    app.admin.submit_to_cup("A");
    let view = app.configure(json!({ "start": from_now(600), "problems": ["other"] }));
    assert_eq!([&view["phase"], &view["freeze"]], ["upcoming", "10m"]);
    change_other(app, "Corrected");
    app.step("start");
    assert_eq!(app.visitor.get("/contests/cup/problems/A")["version"], 2);
}

fn an_ended_contest_gives_way_to_a_later_one(app: &ContestSite) {
    app.add_contest(json!({}));
    let ann = app.contestant("ann");
    app.end();
    app.add_contest(json!({ "id": "next", "problems": ["other"], "start": null }));
    for path in ["/problems/other", "/contests/cup/problems/B"] {
        assert_eq!(app.visitor.call("GET", path, Null).status, 404, "{path}");
        assert_eq!(ann.get(path)["title"], "Another");
    }
    // A submission that is too late does not hold the results up.
    ann.submit_to_cup("A");
    app.step("finalize");
}

fn a_contestant_cannot_practise_a_visible_problem(app: &ContestSite) {
    app.add_contest(json!({ "hide_problems": false }));
    let ann = app.contestant("ann");
    let program = json!({ "problem": "sum", "language": "c", "source": "int main;" });
    ann.call("POST", "/submissions", program)
        .assert_error(409, "submit it there");
    app.user("bob").submit("sum", "c", "int main;");
    app.end();
    ann.submit("sum", "c", "int main;");
}
