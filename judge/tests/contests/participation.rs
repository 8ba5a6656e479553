//! Joining, teams, windows, virtual participation, and the order of the queue.

use serde_json::Value::Null;
use serde_json::{Value, json};

use crate::column;
use crate::common::contest::{ContestSite, ScriptedWorker};

crate::on_both!(
    registration_is_as_the_contest_says,
    a_team_shares_its_submissions_and_its_turns,
    a_window_starts_when_it_is_asked_to,
    a_virtual_team_sees_the_board_as_it_stood,
);

fn registration_is_as_the_contest_says(app: &ContestSite) {
    app.add_contest(json!({ "registration": "code", "team_size": 2 }));
    let [ann, bob, eve] = ["ann", "bob", "eve"].map(|name| app.user(name));
    let join = |user: &crate::common::site::Api, body: Value| {
        user.call("POST", "/contests/cup/join", body)
    };
    let program = json!({ "problem": "A", "language": "c", "source": "int main;" });
    ann.call("POST", "/contests/cup/submissions", program)
        .assert_error(403, "join");
    join(&ann, Null).assert_error(403, "code");
    let code = app.admin.get("/admin/contests/cup")["code"].take();
    assert!(
        !ann.get("/contests/cup")
            .to_string()
            .contains(code.as_str().unwrap())
    );
    let invite =
        join(&ann, json!({ "code": code, "team": "=A" })).json(200)["team"]["invite"].take();
    join(&bob, json!({ "invite": invite })).json(200);
    join(&eve, json!({ "invite": invite })).assert_error(409, "full");
    join(&eve, json!({ "code": code, "guest": true })).json(200);
    join(&eve, Null).json(200);
    assert_eq!(eve.cup_board(""), ["1 =A -0 -0", "null eve -0 -0"]);
    eve.call("DELETE", "/contests/cup/join", Null).json(204);
    app.configure(json!({ "registration": "closed" }));
    join(&eve, json!({ "code": code })).assert_error(403, "organiser");
    let add = |members| {
        app.admin.call(
            "POST",
            "/admin/contests/cup/teams",
            json!({ "members": members }),
        )
    };
    add(["eve", "bob"]).assert_error(409, "bob is in the team =A");
    add(["eve", "EVE"]).json(201);
    assert_eq!(eve.cup_board("").len(), 2);
}

fn a_team_shares_its_submissions_and_its_turns(app: &ContestSite) {
    app.add_contest(json!({ "problems": ["sum"] }));
    let [ann, bob] = ["ann", "bob"].map(|name| app.user(name));
    app.admin.create(
        "/admin/contests/cup/teams",
        json!({ "name": "Pair", "members": ["ann", "bob"] }),
    );
    let eve = app.contestant("eve");
    let practice = eve.submit("other", "c", "int main;");
    let mut ids = Vec::new();
    for _ in 0..10 {
        ids.extend([&ann, &bob].map(|user| user.submit_to_cup("A")));
    }
    let rival = eve.submit_to_cup("A");
    app.worker.judge(&["WA"; 2]);
    assert_eq!(eve.get(&format!("/submissions/{rival}"))["status"], "done");
    app.worker.judge(&["WA"; 19]);
    assert_eq!(
        eve.get(&format!("/submissions/{practice}"))["status"],
        "queued"
    );
    let source = format!("/submissions/{}/source", ids[0]);
    assert_eq!(bob.get(&source)["source"], "int main;");
    assert_eq!(eve.call("GET", &source, Null).status, 404);
    assert_eq!(eve.cup_board(""), ["1 eve -1", "1 Pair -20"]);
}

fn a_window_starts_when_it_is_asked_to(app: &ContestSite) {
    app.add_contest(json!({ "window": "1s" }));
    let [ann, bob] = ["ann", "bob"].map(|name| app.contestant(name));
    let extra = json!({ "extra_time": "2h" });
    app.admin
        .call("PATCH", "/contests/cup/jury/teams/1", extra)
        .json(204);
    for user in [&ann, &app.visitor] {
        assert_eq!(user.get("/contests/cup")["problems"], json!([]));
        assert_eq!(user.call("GET", "/problems/sum", Null).status, 404);
    }
    let start = |user: &crate::common::site::Api| user.call("POST", "/contests/cup/start", Null);
    assert_eq!(
        column(&start(&ann).json(200)["problems"], "label"),
        json!(["A", "B"])
    );
    start(&bob).json(200);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    start(&bob).assert_error(409, "over");
    bob.call("DELETE", "/contests/cup/join", Null)
        .assert_error(409, "organiser");
    bob.submit_to_cup("A");
    app.worker.judge(&["AC"]);
    app.end();
    // Extra time outlasts the contest, which shows nobody else its problems meanwhile.
    ann.submit_to_cup("A");
    app.worker.judge(&["AC"]);
    assert_eq!(ann.cup_board(""), ["1 ann +1 -0", "2 bob -0 -0"]);
    assert!(ann.get("/contests/cup/scoreboard")["rows"][0]["penalty"].as_u64() < Some(10));
    assert_eq!(app.visitor.get("/contests/cup")["problems"], json!([]));
    app.admin
        .call("POST", "/admin/contests/cup/finalize", Null)
        .assert_error(409, "every team");
}

fn a_virtual_team_sees_the_board_as_it_stood(app: &ContestSite) {
    app.add_contest(json!({}));
    app.contestant("ann").submit_to_cup("A");
    app.worker.judge(&["AC"]);
    app.end();
    let bob = app.user("bob");
    bob.call("POST", "/contests/cup/start", Null)
        .assert_error(409, "published");
    app.step("finalize");
    app.step("publish");
    assert_eq!(
        bob.call("POST", "/contests/cup/start", Null).json(200)["team"]["virtual"],
        true
    );
    bob.submit_to_cup("B");
    let job = app.worker.claim().unwrap();
    assert_eq!(job["place"]["priority"], "submission");
    app.worker.deliver(&job, ScriptedWorker::outcome("AC", 0));
    // Ann's solution came in the eleventh minute.
    assert_eq!(bob.cup_board(""), ["1 bob -0 +1", "2 ann -0 -0"]);
    assert_eq!(app.visitor.cup_board(""), ["1 ann +1 -0"]);
    assert_eq!(bob.get("/problems/other")["solved"], true);
    bob.call("DELETE", "/contests/cup/join", Null).json(204);
    assert_eq!(bob.cup_board(""), ["1 ann +1 -0"]);
}
