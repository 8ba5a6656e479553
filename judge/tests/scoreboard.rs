//! `judge scoreboard` reads the event feeds and packages of every version of CLICS.

mod common;

use common::Folder;
use common::zipped::zip_of;
use serde_json::{Value, json};

fn contest() -> Value {
    json!({"id": "c", "name": "Cup", "start_time": "2030-01-01T10:00:00+01", "duration": "5:00:00",
           "scoreboard_freeze_duration": "1:00:00", "penalty_time": 20})
}

fn submission(id: &str, team: &str, time: &str) -> Value {
    json!({"id": id, "team_id": team, "problem_id": "p", "contest_time": time})
}

fn judgement(id: &str, submission: &str, verdict: &str) -> Value {
    json!({"id": id, "submission_id": submission, "judgement_type_id": verdict})
}

/// Team `a` solves A at 30 minutes after a WA, and `b` during the freeze after a CE.
fn collections() -> Vec<(&'static str, Vec<Value>)> {
    let problems = vec![
        json!({"id": "q", "label": "B", "ordinal": 2}),
        json!({"id": "p", "label": "A", "ordinal": 1}),
    ];
    let teams = vec![
        json!({"id": "a", "name": "x", "display_name": "清华大学"}),
        json!({"id": "b", "name": "B\u{1b}[2J\n", "display_name": null}),
    ];
    let attempts = [
        ("1", "a", "0:10:00", "WA"),
        ("2", "a", "0:30:59.999", "AC"),
        ("3", "b", "4:00:00.000", "CE"),
        ("4", "b", "04:10:00", "AC"),
    ];
    let submissions = attempts.map(|(id, team, time, _)| submission(id, team, time));
    let judgements = attempts.map(|(id, _, _, verdict)| judgement(id, id, verdict));
    vec![
        ("problems", problems),
        ("teams", teams),
        ("submissions", submissions.into()),
        ("judgements", judgements.into()),
    ]
}

const FINAL: &str = "1 a 1 50, 2 b 1 250";

fn event(kind: &str, data: Value) -> String {
    format!(
        "{}\n",
        json!({"type": kind, "id": data["id"], "data": data})
    )
}

fn feed_by(event: impl Fn(&str, Value) -> String) -> String {
    let mut feed = event("contest", contest());
    for (kind, objects) in collections() {
        feed.extend(objects.into_iter().map(|data| event(kind, data)));
    }
    feed
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

fn board(feed: impl AsRef<[u8]>, flags: &str) -> Value {
    let folder = Folder::new();
    let output = folder
        .write("feed", feed)
        .judge(&format!("scoreboard feed --json {flags}"));
    output.expect(0, &[]).json()
}

/// Each row's rank, team, solved problems, and score or penalty.
fn totals(board: &Value) -> String {
    let rows = board["rows"].as_array().unwrap().iter().map(|row| {
        let total = if row["score"].is_null() {
            "penalty"
        } else {
            "score"
        };
        let id = row["id"].as_str().unwrap();
        format!("{} {id} {} {}", row["rank"], row["solved"], row[total])
    });
    rows.collect::<Vec<_>>().join(", ")
}

/// The totals after these events follow the usual ones.
fn after(events: &[String]) -> String {
    totals(&board(feed_by(event) + &events.concat(), ""))
}

#[test]
fn the_board_is_final_frozen_or_of_an_earlier_time() {
    let feed = feed_by(event);
    let last = board(&feed, "");
    assert_eq!(totals(&last), FINAL);
    assert_eq!(
        (&last["frozen"], last.get("next")),
        (&json!(false), Some(&Value::Null))
    );
    let cell = json!({"label": "A", "attempts": 2, "pending": 0, "solved": true, "minute": 30,
                      "score": null, "first": true});
    assert_eq!(last["rows"][0]["problems"][0], cell);
    let frozen = board(&feed, "--frozen");
    assert_eq!(totals(&frozen), "1 a 1 50, 2 b 0 0");
    assert_eq!(frozen["frozen"], true);
    assert_eq!(frozen["rows"][1]["problems"][0]["pending"], 2);
    let early = board(&feed, "--frozen --at 30m");
    assert_eq!(totals(&early), "1 b 0 0, 1 a 0 0");
    assert_eq!(early["frozen"], false);
}

#[test]
fn the_table_is_aligned_and_escapes_controls() {
    let folder = Folder::new();
    let output = folder
        .write("feed", feed_by(event))
        .judge("scoreboard feed --frozen");
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines[0], "Cup, frozen");
    assert!(
        lines[2].ends_with("2/30*  .") && lines[3].ends_with("+2?  ."),
        "{lines:#?}"
    );
    assert!(!output.stdout.contains('\u{1b}'));
    let length = |line: &str| line.chars().count();
    assert_eq!(
        [length(lines[2]) + 4, length(lines[3])],
        [length(lines[1]); 2]
    );
}

#[test]
fn the_format_of_2020_has_operations() {
    let operation = |op: &str, kind: &str, data: Value| {
        let kind = if kind == "contest" { "contests" } else { kind };
        format!(
            "{}\n",
            json!({"type": kind, "id": "1", "op": op, "data": data})
        )
    };
    let mut feed = feed_by(|kind, data| operation("create", kind, data));
    assert_eq!(totals(&board(&feed, "")), FINAL);
    feed += &operation("update", "judgements", judgement("3", "3", "RTE"));
    feed += &operation("delete", "submissions", json!({"id": 2}));
    assert_eq!(totals(&board(&feed, "")), "1 b 1 270, 2 a 0 0");
}

#[test]
fn events_delete_objects_and_replace_collections() {
    let deletion = "{\"type\":\"submissions\",\"id\":\"1\",\"data\":null}\n";
    assert_eq!(after(&[deletion.into()]), "1 a 1 30, 2 b 1 250");
    let judgements = event("judgements", json!([judgement("9", "3", "AC")]));
    assert_eq!(after(&[judgements]), "1 b 1 240, 2 a 0 0");
    assert_eq!(after(&[event("weather", json!([1]))]), FINAL);
}

#[test]
fn the_last_complete_and_current_judgement_counts() {
    let again = judgement("5", "1", "AC");
    assert_eq!(
        after(&[event("judgements", again.clone())]),
        "1 a 1 10, 2 b 1 250"
    );
    for (key, value) in [
        ("current", json!(false)),
        ("valid", json!(false)),
        ("judgement_type_id", Value::Null),
    ] {
        assert_eq!(
            after(&[event("judgements", with(again.clone(), key, value))]),
            FINAL
        );
    }
    let simplified = json!({"id": "3", "submission_id": "3", "simplified_judgement_type_id": "RE"});
    assert_eq!(
        after(&[event("judgements", simplified)]),
        "1 a 1 50, 2 b 1 270"
    );
}

#[test]
fn the_contest_says_what_a_rejection_costs() {
    let kind = |id, penalty| {
        event(
            "judgement-types",
            json!({"id": id, "penalty": penalty, "solved": false}),
        )
    };
    assert_eq!(
        after(&[kind("WA", false), kind("CE", true)]),
        "1 a 1 30, 2 b 1 270"
    );
    let solves = event("judgement-types", json!({"id": "WA", "solved": true}));
    assert_eq!(after(&[solves]), "1 a 1 10, 2 b 1 250");
    let penalty = with(contest(), "penalty_time", json!("0:05:00.000"));
    assert_eq!(after(&[event("contest", penalty)]), "1 a 1 35, 2 b 1 250");
}

#[test]
fn only_submissions_during_the_contest_count() {
    let moved = |id, team, time| event("submissions", submission(id, team, time));
    let outside = [moved("1", "a", "-0:00:01"), moved("4", "b", "5:00:00")];
    assert_eq!(after(&outside), "1 a 1 30, 2 b 0 0");
    let absolute =
        json!({"id": "4", "team_id": "b", "problem_id": "p", "time": "2030-01-01T13:20:00Z"});
    assert_eq!(
        after(&[event("submissions", absolute)]),
        "1 a 1 50, 2 b 1 260"
    );
}

#[test]
fn hidden_teams_and_those_outside_the_main_group_are_left_out() {
    let team = |id, groups| event("teams", json!({"id": id, "group_ids": groups}));
    let hidden = event("groups", json!({"id": "g", "hidden": true}));
    let main = event(
        "contest",
        with(contest(), "main_scoreboard_group_id", json!("h")),
    );
    for events in [
        vec![event("teams", json!({"id": "a", "hidden": true}))],
        vec![
            hidden,
            team("a", json!(["g"])),
            team("b", json!(["g", "h"])),
        ],
        vec![main, team("b", json!(["h"]))],
    ] {
        assert_eq!(after(&events), "1 b 1 250");
    }
}

#[test]
fn a_score_contest_takes_the_best_score() {
    let scored = |id, score: f64| {
        event(
            "judgements",
            with(judgement(id, id, "AC"), "score", json!(score)),
        )
    };
    let events = [
        event(
            "contest",
            with(contest(), "scoreboard_type", json!("score")),
        ),
        event("problems", json!({"id": "p", "max_score": 50})),
        scored("1", 32.5),
        scored("2", 10.0),
    ];
    assert_eq!(after(&events), "1 b 1 50.0, 2 a 0 32.5");
}

#[test]
fn a_package_is_a_folder_or_a_zip_with_a_feed_or_without() {
    let file = |(kind, objects)| (format!("cup/{kind}.json"), json!(objects).to_string());
    let mut files: Vec<_> = collections().into_iter().map(file).collect();
    files.push((
        "cup/contest.yaml".into(),
        "duration: 5:00:00\npenalty_time: 20\n".into(),
    ));
    let folder = Folder::new();
    for (name, contents) in &files {
        folder.write(name, format!("\u{feff}{contents}"));
    }
    folder.write("files.zip", zip_of(files));
    folder.write(
        "feed.zip",
        zip_of([
            ("event-feed.ndjson", feed_by(event).as_str()),
            ("teams.json", "[]"),
        ]),
    );
    for path in ["cup", "files.zip", "feed.zip"] {
        assert_eq!(
            totals(&folder.judge(&format!("scoreboard {path} --json")).json()),
            FINAL
        );
    }
    folder.write(
        "cup/teams.json",
        "[\n{\"id\": \"a\"},\n{\"name\": \"b\"}\n]",
    );
    folder
        .judge("scoreboard cup")
        .expect(2, &["cup/teams.json:3", "missing field `id`"]);
    folder
        .write("cut.zip", "PK\u{3}\u{4}")
        .judge("scoreboard cut.zip")
        .expect(2, &["cut.zip", "zip file"]);
}

#[test]
fn a_feed_is_read_as_it_is_really_saved() {
    let feed = feed_by(event);
    let windows = format!("\u{feff}{}", feed.replace('\n', "\r\n \r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16, feed.trim_end().as_bytes()] {
        assert_eq!(totals(&board(saved, "")), FINAL);
    }
    let folder = Folder::new();
    let output = folder
        .write("feed", &feed[..feed.len() - 9])
        .judge("scoreboard feed --json");
    output.expect(0, &["feed:13", "cut short"]);
    assert_eq!(totals(&output.json()), "1 a 1 50, 2 b 0 0");
}

#[test]
fn faults_name_the_file_and_the_line() {
    let folder = Folder::new();
    for (line, status, phrase) in [
        ("{\"type\":\"teams\",\n".into(), 2, "not an event"),
        ("<contest>\n".into(), 2, "one JSON object on each line"),
        (
            event("submissions", submission("5", "a", "soon")),
            2,
            "`soon` is not a time",
        ),
        (
            event("contest", with(contest(), "penalty_time", json!("0:00:30"))),
            2,
            "whole number",
        ),
        (
            event("contest", json!({"id": "c"})),
            2,
            "missing field `duration`",
        ),
        (
            event("submissions", submission("5", "z", "0:00:01")),
            0,
            "by an unknown team",
        ),
        (
            event("judgements", judgement("5", "1", "ZZ")),
            0,
            "unknown type",
        ),
        (event("Teams", json!({"id": "c"})), 0, "such as `Teams`"),
    ] {
        let output = folder
            .write("feed", feed_by(event) + &line)
            .judge("scoreboard feed");
        output.expect(status, &["feed:14", phrase]);
    }
    folder
        .write("empty", "")
        .judge("scoreboard empty")
        .expect(2, &["empty", "no contest"]);
    folder.judge("scoreboard missing").expect(2, &["missing"]);
}
