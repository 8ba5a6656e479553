//! The event feed: what it withholds, and how it is followed and resumed.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::common::contest::from_now;
use crate::common::site::eventually;
use crate::*;

const COLLECTIONS: [&str; 7] = [
    "judgement-types",
    "languages",
    "problems",
    "teams",
    "submissions",
    "judgements",
    "clarifications",
];

/// All that a caller gets, byte for byte.
fn everything(caller: &Api) -> Vec<String> {
    let others = ["state", "scoreboard", "access", "event-feed?stream=false"];
    let paths = COLLECTIONS.iter().chain(&others);
    let of_both = paths.flat_map(|path| [CUP, DOMJUDGE_CUP].map(|base| format!("{base}/{path}")));
    of_both.map(|path| caller.fetch(&path).text).collect()
}

/// Asserts that the feed never refers to a missing object, and adds up to the endpoints.
#[track_caller]
fn assert_consistent(caller: &Api) {
    let mut objects = BTreeMap::new();
    for event in caller.events("") {
        let key = (
            event["type"].as_str().unwrap().to_owned(),
            event["id"].to_string(),
        );
        objects.insert(key, event["data"].clone());
        objects.retain(|_, data| !data.is_null());
        for (property, kind) in [
            ("team_id", "teams"),
            ("problem_id", "problems"),
            ("language_id", "languages"),
            ("submission_id", "submissions"),
        ] {
            for id in objects
                .values()
                .map(|data| &data[property])
                .filter(|id| !id.is_null())
            {
                assert!(
                    objects.contains_key(&(kind.into(), id.to_string())),
                    "{event}"
                );
            }
        }
    }
    for kind in COLLECTIONS {
        for object in caller.clics(&format!("/{kind}")).as_array().unwrap() {
            assert_eq!(
                objects
                    .remove(&(kind.into(), object["id"].to_string()))
                    .as_ref(),
                Some(object)
            );
        }
    }
    assert_eq!(
        Vec::from_iter(objects.into_values()),
        [caller.clics(""), caller.clics("/state")]
    );
}

fn since(event: &Value) -> String {
    format!("since_token={}", event["token"].as_str().unwrap())
}

/// Opens the feed over HTTP/1.0, whose body has no chunks, and returns its status and its lines.
fn follow(caller: &Api, query: &str) -> (String, impl Iterator<Item = Value> + use<>) {
    let mut stream = TcpStream::connect(caller.url.trim_start_matches("http://")).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    let token = &caller.token;
    write!(
        stream,
        "GET {CUP}/event-feed?{query} HTTP/1.0\r\nAuthorization: Bearer {token}\r\n\r\n"
    )
    .unwrap();
    let mut lines = BufReader::new(stream).lines().map(Result::unwrap);
    let status = lines.next().unwrap()[9..12].to_owned();
    let events = lines.filter(|line| line.starts_with('{'));
    (
        status,
        events.map(|line| serde_json::from_str(&line).unwrap()),
    )
}

#[test]
fn judging_during_the_freeze_changes_no_byte_for_others_until_the_thaw() {
    let (site, ann, bob) = cup(json!({}));
    ann.submit_to_cup("A");
    site.worker.judge(&["WA"]);
    site.step("freeze");
    for _ in 0..4 {
        ann.submit_to_cup("A");
    }
    let before = [everything(&site.visitor), everything(&bob)];
    site.worker.judge(&["CE", "AC", "JE", "TLE"]);
    assert_eq!([everything(&site.visitor), everything(&bob)], before);
    assert_eq!(bob.verdicts(), json!(["WA"]));
    assert_eq!(
        bob.clics("/scoreboard")["rows"][0]["problems"][0]["num_pending"],
        4
    );
    assert_eq!(ann.verdicts(), site.admin.verdicts());
    assert_eq!(ann.clics("/judgements/3")["max_run_time"], Value::Null);

    // The next token does not skip the events that were withheld.
    let count = site.visitor.events("").len();
    bob.submit_to_cup("B");
    let last = site.visitor.events("").pop().unwrap();
    assert!(since(&last).starts_with(&format!("since_token={}-", count + 1)));
    site.step("thaw");
    let thawed = site.visitor.events(&since(&last));
    assert_eq!(column(&json!(thawed), "id"), json!([null, "2", "3", "5"]));
    assert_eq!(bob.verdicts(), json!(["WA", "CE", "AC", "TLE"]));

    site.step("freeze");
    assert!(
        !json!(site.visitor.events(""))
            .to_string()
            .contains("\"judgement_type_id\":\"AC\"")
    );
    [&site.visitor, &ann, &bob, &site.admin]
        .into_iter()
        .for_each(assert_consistent);
}

#[test]
fn without_feedback_a_team_gets_none_of_its_own_verdicts() {
    let (site, ann, _) = cup(json!({ "feedback": "none" }));
    ann.submit_to_cup("A");
    let before = everything(&ann);
    site.worker.judge(&["AC"]);
    assert_eq!(everything(&ann), before);
    site.step("thaw");
    assert_eq!(ann.verdicts(), json!(["AC"]));
}

#[test]
fn problems_are_unknown_before_the_start_and_mere_labels_while_windows_run() {
    let (site, ann, _) = cup(json!({ "start": from_now(3600) }));
    let before = everything(&ann);
    site.configure(json!({ "problems": ["other"] }));
    assert_eq!(everything(&ann), before);
    assert_eq!(ann.clics("/problems"), json!([]));
    site.configure(json!({ "window": "10m", "start": from_now(-60) }));
    assert_eq!(column(&ann.clics("/problems"), "name"), json!(["A"]));
    assert!(!everything(&site.visitor).concat().contains("other"));
    assert_eq!(
        column(&site.admin.clics("/problems"), "name"),
        json!(["Another"])
    );
    site.configure(json!({ "start": from_now(3600) }));
    assert!(!json!(ann.events("")).to_string().contains("ordinal"));
    site.configure(json!({ "start": from_now(-7200) }));
    assert_eq!(column(&ann.clics("/problems"), "name"), json!(["Another"]));
}

#[test]
fn any_server_resumes_a_feed_at_any_token() {
    let (site, ann, bob) = cup(json!({}));
    for team in [&ann, &bob, &bob] {
        team.submit_to_cup("A");
        site.worker.judge(&["WA"]);
        // This server folds the log bit by bit, and the other one all at once.
        ann.events("");
    }
    let jury = |path: &str, change| {
        site.admin
            .call("PATCH", &format!("/contests/cup/jury/{path}"), change)
            .status
    };
    assert!(jury("submissions/1", json!({ "ignored": true })) < 300);
    assert!(jury("teams/2", json!({ "disqualified": true })) < 300);
    assert_eq!(ann.clics("/submissions"), json!([]));
    assert!(jury("teams/2", json!({ "disqualified": false })) < 300);
    site.configure(json!({ "problems": ["other", "sum"], "languages": ["cpp"] }));
    let events = ann.events("");
    assert_consistent(&ann);
    let ContestSite { server, site, .. } = site;
    drop(server);
    let restarted = site.serve(ContestSite::SERVE);
    let ann = restarted.api(&ann.token);
    for (position, event) in events.iter().enumerate() {
        assert_eq!(ann.events(&since(event)), events[position + 1..]);
    }
    for query in [
        since(&events[0]),
        "since_token=0".into(),
        "since_id=x".into(),
    ] {
        restarted
            .api("")
            .fetch(&format!("{CUP}/event-feed?{query}"))
            .json(400);
    }
}

#[test]
fn an_open_feed_gets_each_change_and_ends_with_the_contest_or_the_readers_rights() {
    let (site, ann, bob) = cup(json!({}));
    let (_, mut feed) = follow(&ann, &since(&ann.events("").pop().unwrap()));
    let (_, mut revoked) = follow(&bob, &since(&bob.events("").pop().unwrap()));
    site.site.judge("token bob --revoke").expect(0, &[]);
    ann.submit_to_cup("A");
    assert_eq!(feed.next().unwrap()["type"], "submissions");
    assert_eq!(revoked.next(), None);
    site.worker.judge(&["AC"]);
    assert_eq!(feed.next().unwrap()["data"]["judgement_type_id"], "AC");
    site.end();
    site.step("finalize");
    site.step("publish");
    assert!(feed.last().unwrap()["data"]["end_of_updates"].is_string());
    site.configure(json!({ "title": "Renamed" }));
    assert_eq!(ann.events("").pop().unwrap()["type"], "state");
    assert_consistent(&ann);
}

#[test]
fn one_caller_can_open_only_so_many_feeds() {
    let (_site, ann, bob) = cup(json!({}));
    let feeds: Vec<_> = (0..65).map(|_| follow(&ann, "")).collect();
    assert_eq!(
        [&feeds[63].0, &feeds[64].0, &follow(&bob, "").0],
        ["200", "429", "200"]
    );
    drop(feeds);
    eventually("the feeds are closed", || {
        (follow(&ann, "").0 == "200").then_some(())
    });
}

#[test]
fn a_rejudge_shows_only_once_it_is_applied_and_a_late_submission_never() {
    let (site, ann, _) = cup(json!({}));
    ann.submit_to_cup("A");
    site.worker.judge(&["WA"]);
    site.end();
    let before = everything(&site.admin);
    let late = ann.post(
        &format!("{CUP}/submissions"),
        new_submission(&[("a.c", "int main;")]),
    );
    assert_eq!(late.json(201)["id"], "2");
    site.worker.judge(&["AC"]);
    let rejudge = |path: &str, body| {
        site.admin
            .call("POST", &format!("/contests/cup/jury/rejudge{path}"), body)
            .status
    };
    assert!(rejudge("", json!({ "submissions": ["1"] })) < 300);
    site.worker.judge(&["AC"]);
    assert_eq!(everything(&site.admin), before);
    assert!(rejudge("/1", Value::Null) < 300);
    assert_eq!(site.visitor.verdicts(), json!(["AC"]));
    assert_consistent(&site.visitor);
}
