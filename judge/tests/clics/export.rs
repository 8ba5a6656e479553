//! `judge contest export`, whose package gives the site's own board.

use std::io::Read;

use crate::common::contest::ScriptedWorker;
use crate::*;

#[track_caller]
fn assert_same_boards(site: &ContestSite, zip: &str) {
    site.site
        .judge(&format!("contest export cup {zip}"))
        .expect(0, &[]);
    let feed = site
        .admin
        .fetch(&format!("{CUP}/event-feed?stream=false"))
        .text;
    site.site.folder.write("feed", feed);
    for (flag, query) in [("", ""), ("--frozen", "frozen=true")] {
        let expected = site.admin.get(&format!("/contests/cup/scoreboard?{query}"));
        for path in [zip, "feed"] {
            let board = site
                .site
                .judge(&format!("scoreboard {path} --json {flag}"))
                .json();
            assert_eq!(
                [&board["rows"], &board["frozen"]],
                [&expected["rows"], &expected["frozen"]]
            );
        }
    }
}

#[test]
fn the_package_has_guests_windows_adjustments_and_sources() {
    let (site, ann, bob) = cup(json!({ "window": "30m", "penalty": 7 }));
    let (cat, dan) = (site.contestant("cat"), site.contestant("dan"));
    site.contestant("eve");
    for team in [&ann, &bob, &cat, &dan] {
        team.call("POST", "/contests/cup/start", Value::Null)
            .json(200);
        for verdict in ["CE", "RE", "AC"] {
            team.submit_to_cup("A");
            site.worker.judge(&[verdict]);
        }
    }
    site.step("freeze");
    bob.submit_to_cup("B");
    site.worker.judge(&["AC"]);
    cat.submit_to_cup("B");
    for (path, change) in [
        ("teams/1", json!({ "guest": true })),
        ("teams/2", json!({ "adjustment": { "minutes": -3 } })),
        ("teams/4", json!({ "disqualified": true })),
        ("submissions/8", json!({ "ignored": true })),
    ] {
        assert!(
            site.admin
                .call("PATCH", &format!("/contests/cup/jury/{path}"), change)
                .status
                < 300
        );
    }
    assert_same_boards(&site, "cup.zip");
    let file = std::fs::File::open(site.site.folder.path("cup.zip")).unwrap();
    let mut package = zip::ZipArchive::new(file).unwrap();
    let mut bytes = Vec::new();
    package
        .by_name("submissions/1/files.zip")
        .unwrap()
        .read_to_end(&mut bytes)
        .unwrap();
    let mut files = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    assert_eq!(
        std::io::read_to_string(files.by_name("main.c").unwrap()).unwrap(),
        "int main;"
    );

    site.site
        .judge("contest export cup cup.zip")
        .expect(2, &["cup.zip", "overwrites nothing"]);
    site.site
        .judge("contest export cap cap.zip")
        .expect(2, &["no contest \"cap\""]);
    site.site
        .judge("contest export cup no/cup.zip")
        .expect(2, &["no/cup.zip"]);
}

#[test]
fn the_package_has_subtasks_and_points() {
    let site = common::site::Site::new(None);
    let groups = "title = \"Parts\"\n[[group]]\nname = \"secret/a\"\npoints = 30\n[[group]]\nname = \"secret/b\"\npoints = 60\n";
    site.folder.write("problems/parts/problem.toml", groups);
    for file in ["a/1.in", "a/1.ans", "b/1.in", "b/1.ans"] {
        site.folder
            .write(&format!("problems/parts/tests/secret/{file}"), "1\n");
    }
    let site = ContestSite::serve(site, ContestSite::SERVE);
    site.add_contest(
        json!({ "scoring": "ioi", "problems": [{ "problem": "parts", "points": 1000 }, "sum"] }),
    );
    let ann = site.contestant("ann");
    for (a, b) in [(0, 60), (30, 0)] {
        ann.submit_to_cup("A");
        let group = |name, score, max| json!({ "name": name, "verdict": "AC", "score": score, "max_score": max });
        let mut outcome = ScriptedWorker::outcome("AC", 1);
        outcome["score"] = json!(a + b);
        outcome["max_score"] = json!(90);
        outcome["groups"] = json!([group("secret/a", a, 30), group("secret/b", b, 60)]);
        site.worker.deliver(&site.worker.claim().unwrap(), outcome);
    }
    assert_eq!(
        column(&ann.clics("/judgements"), "score"),
        json!([666.666667, 333.333333])
    );
    assert_eq!(
        ann.clics("/scoreboard")["rows"][0]["score"]["score"],
        1000.0
    );
    assert!(!json!(ann.events("")).to_string().contains("subtasks"));
    for scoring in ["ioi", "best", "last"] {
        site.configure(json!({ "scoring": scoring }));
        assert_same_boards(&site, &format!("{scoring}.zip"));
    }
}
