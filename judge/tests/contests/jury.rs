//! What a jury member who is no admin does.

use serde_json::Value::Null;
use serde_json::json;

use crate::column;
use crate::common::contest::ContestSite;
use crate::common::site::Api;

crate::on_both!(
    a_rejudge_counts_only_once_it_is_applied,
    clarifications_reach_whom_they_are_for,
    rulings_change_the_board_and_are_logged,
);

fn with_jury(app: &ContestSite) -> [Api; 3] {
    app.add_contest(json!({ "problems": ["other"] }));
    let judy = app.user("judy");
    app.admin
        .call(
            "PUT",
            "/admin/contests/cup/jury",
            json!({ "members": ["judy"] }),
        )
        .json(204);
    [judy, app.contestant("ann"), app.contestant("bob")]
}

fn a_rejudge_counts_only_once_it_is_applied(app: &ContestSite) {
    const REJUDGE: &str = "/contests/cup/jury/rejudge";
    let [judy, ann, bob] = with_jury(app);
    let path = format!("/submissions/{}", ann.submit_to_cup("A"));
    bob.submit_to_cup("A");
    app.worker.judge(&["AC", "WA"]);
    let before = ["1 ann +1", "2 bob -1"];
    let seen = [&path, &format!("{path}/results")].map(|path| ann.get(path));
    let assert_unchanged = || {
        assert_eq!(ann.cup_board(""), before);
        assert_eq!(
            [&path, &format!("{path}/results")].map(|path| ann.get(path)),
            seen
        );
    };
    app.admin
        .call("POST", &format!("/admin{path}/rejudge"), Null)
        .assert_error(409, "preview");
    app.site
        .folder
        .write("problems/other/tests/secret/1.in", "2 1\n");
    app.admin.call("POST", "/admin/folder", Null).json(200);

    let preview = judy
        .call("POST", REJUDGE, json!({ "verdict": "AC" }))
        .json(201);
    assert_eq!(
        [&preview["submissions"], &preview["new_versions"]],
        [&json!(1), &json!([])]
    );
    judy.call("POST", REJUDGE, Null)
        .assert_error(409, "open rejudge");
    judy.call("POST", &format!("{REJUDGE}/1"), Null)
        .assert_error(409, "not finished");
    assert_unchanged();
    app.worker.judge(&["TLE"]);
    judy.call("DELETE", &format!("{REJUDGE}/1"), Null).json(204);
    assert_unchanged();

    assert_eq!(
        judy.call("POST", REJUDGE, json!({ "problems": ["A"] }))
            .json(201)["new_versions"],
        json!(["A"])
    );
    app.worker.judge(&["WA", "AC"]);
    assert_unchanged();
    let preview = judy.get(REJUDGE);
    assert_eq!(column(&preview["verdicts"], "verdict"), json!(["WA", "AC"]));
    let ranks = ["before", "after"].map(|side| column(&column(&preview["ranks"], side), "rank"));
    assert_eq!(json!(ranks), json!([[2, 1], [1, 2]]));
    // This one misses the preview, and is judged by the old version.
    let missed = format!("/submissions/{}", ann.submit_to_cup("A"));
    app.worker.judge(&["AC"]);
    judy.call("POST", &format!("{REJUDGE}/1"), Null)
        .assert_error(409, "already");
    judy.call("POST", &format!("{REJUDGE}/2"), Null).json(204);
    assert_eq!(ann.cup_board(""), ["1 bob +1", "2 ann +2"]);
    assert_eq!(judy.get("/contests/cup/jury")["unfinished"]["unjudged"], 1);
    app.worker.judge(&["JE"]);
    assert_eq!(
        judy.get("/contests/cup/jury")["unfinished"]["judge_errors"],
        1
    );
    judy.call("POST", REJUDGE, json!({ "verdict": "JE" }))
        .json(201);
    app.worker.judge(&["WA"]);
    judy.call("POST", &format!("{REJUDGE}/3"), Null).json(204);
    assert_eq!(ann.cup_board(""), ["1 bob +1", "2 ann -2"]);
    for path in [&path, &missed] {
        let view = ann.get(path);
        assert_eq!(
            [&view["verdict"], &view["version"]],
            [&json!("WA"), &json!(2)]
        );
    }
    assert_eq!(
        column(&ann.get(&format!("{path}/results")), "verdict"),
        json!(["WA", "AC"])
    );

    // A JE takes no verdict away.
    judy.call("POST", REJUDGE, json!({ "team": "2" })).json(201);
    app.worker.judge(&["JE"]);
    assert_eq!(judy.get(REJUDGE)["failed"], json!(["2"]));
    judy.call("POST", &format!("{REJUDGE}/4"), Null).json(204);
    assert_eq!(ann.cup_board("")[0], "1 bob +1");
    assert_eq!(bob.get("/submissions/2")["verdict"], "AC");
}

fn clarifications_reach_whom_they_are_for(app: &ContestSite) {
    const LIST: &str = "/contests/cup/clarifications";
    let [judy, ann, bob] = with_jury(app);
    let send = |body| judy.create("/contests/cup/jury/clarifications", body);
    let [private, general] = ["Mine?", "Is n > 0?"]
        .map(|text| ann.create(LIST, json!({ "text": text, "problem": "a" })));
    send(json!({ "text": "No comment", "reply_to": private }));
    let stamp = bob.get(LIST)["stamp"].take();
    assert_eq!(stamp, "0");
    let waiting = std::thread::spawn(move || bob.get(&format!("{LIST}?after=0")));
    send(json!({ "text": "Yes", "reply_to": general, "to_all": true }));
    let seen = waiting.join().unwrap();
    let fields = ["text", "question", "problem", "team_name"].map(|field| column(&seen, field));
    assert_eq!(
        json!(fields),
        json!([["Yes"], ["Is n > 0?"], ["A"], [null]])
    );
    send(json!({ "text": "Be quiet", "to": "2" }));
    assert_eq!(
        column(&ann.get(LIST), "text"),
        json!(["Yes", "No comment", "Is n > 0?", "Mine?"])
    );
    assert_eq!(column(&app.visitor.get(LIST), "text"), json!(["Yes"]));
    ann.call("POST", LIST, json!({ "text": " " }))
        .assert_error(400, "characters");
}

fn rulings_change_the_board_and_are_logged(app: &ContestSite) {
    let [judy, ann, bob] = with_jury(app);
    let id = ann.submit_to_cup("A");
    bob.submit_to_cup("A");
    judy.submit_to_cup("A");
    app.worker.judge(&["AC"; 3]);
    assert_eq!(
        judy.get(&format!("/submissions/{id}"))["tests"][2]["name"],
        "secret/last"
    );
    assert_eq!(
        column(&judy.get("/contests/cup/submissions"), "team_name"),
        json!([null, "bob", "ann"])
    );
    let change = |path: &str, body| judy.call("PATCH", &format!("/contests/cup/jury/{path}"), body);
    change("balloons/1/A", json!({ "delivered": true })).json(204);
    let balloons = judy.get("/contests/cup/jury/balloons");
    let fields = ["team_name", "first", "delivered"].map(|field| column(&balloons, field));
    assert_eq!(
        json!(fields),
        json!([["bob", "ann"], [false, true], [false, true]])
    );

    change(
        "teams/1",
        json!({ "adjustment": { "minutes": 30 }, "reason": "Late" }),
    )
    .json(204);
    assert_eq!(ann.cup_board(""), ["1 bob +1", "2 ann +1"]);
    change(
        &format!("submissions/{id}"),
        json!({ "ignored": true, "reason": "Copied" }),
    )
    .json(204);
    assert_eq!(ann.cup_board("")[1], "2 ann -0");
    change("teams/2", json!({ "name": "Other" })).assert_error(403, "organisers");
    change("teams/2", json!({ "disqualified": true })).json(204);
    assert_eq!(ann.cup_board(""), ["1 ann -0"]);
    let program = json!({ "problem": "A", "language": "c", "source": "int main;" });
    bob.call("POST", "/contests/cup/submissions", program)
        .assert_error(403, "disqualified");
    judy.call("POST", "/admin/contests/cup/thaw", Null)
        .assert_error(403, "organisers");

    let log = judy.get("/contests/cup/jury/audit");
    let actions = json!([
        "disqualify",
        "ignore",
        "change_team",
        "deliver_balloon",
        "name_jury",
        "change_settings"
    ]);
    assert_eq!(column(&log, "action"), actions);
    assert_eq!(
        column(&log, "reason"),
        json!(["", "Copied", "Late", "", "", ""])
    );
    assert_eq!(log["items"][0]["user"], "judy");
}
