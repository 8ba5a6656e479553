//! `judge contest add`, `judge contest list` and `judge submit --contest`.

use std::io::Write;

use serde_json::{Value, json};

use crate::common::CommandOutput;
use crate::{SUM_C, Site, TestApp, ZERO_C, column};

const CUP: &str = "title = \"Cup\"\nproblems = [\"add\"]\nduration = \"5h\"\n";
const CONTEST_YAML: &str = "id: cup\nname: Cup\nstart_time: 2099-01-01T12:00:00+01\nduration: 4:00:00\n\
    scoreboard_freeze_duration: 0:30:00\npenalty_time: 10\nsubtitle: A test\n";
const PROBLEMS_YAML: &str = "- id: add\n  label: X\n  rgb: '#00f'\n  time_limit: 1.5\n";
/// An ICPC package that states no time limit.
const ICPC_FILES: [(&str, &str); 5] = [
    ("problem.yaml", "name: Add\n"),
    ("data/sample/1.in", "1 2\n"),
    ("data/sample/1.ans", "3\n"),
    ("data/secret/1.in", "20 22\n"),
    ("data/secret/1.ans", "42\n"),
];

/// Writes a problem whose sample passes a program that prints 0.
fn write_problem(site: &Site, path: &str, title: &str) {
    let config = format!("title = \"{title}\"\n");
    for (name, text) in [
        ("problem.toml", config.as_str()),
        ("tests/sample/1.in", "0 0\n"),
        ("tests/sample/1.ans", "0\n"),
        ("tests/secret/1.in", "20 22\n"),
        ("tests/secret/1.ans", "42\n"),
    ] {
        site.folder.write(&format!("{path}/{name}"), text);
    }
}

fn site_with_cup(problem: &str) -> Site {
    let site = Site::new(None);
    write_problem(&site, problem, "Add");
    site.folder.write("cup/contest.toml", CUP);
    site
}

fn add(site: &Site, arguments: &str) -> Value {
    site.judge(&format!("contest add --json {arguments}"))
        .expect(0, &[])
        .json()
}

fn start(app: &TestApp, id: &str) {
    let path = format!("/admin/contests/{id}/start");
    let response = app.admin.call("POST", &path, Value::Null);
    assert!(response.status < 300, "{response:?}");
}

fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_running_site_has_the_contest_at_once_and_its_problems_from_the_start() {
    let app = TestApp::with_site(site_with_cup("cup/problems/add"), "--workers 0");
    let TestApp { site, user, .. } = &app;
    let added = add(site, "cup");
    assert_eq!(
        added["problems"],
        json!([{ "label": "A", "problem": "add", "state": "added" }])
    );
    assert_eq!(added["warnings"], json!([]));
    assert_eq!(user.get("/contests/cup")["problems"], json!([]));
    assert_eq!(user.call("GET", "/problems/add", Value::Null).status, 404);
    start(&app, "cup");
    assert_eq!(user.get("/contests/cup/problems/A")["title"], "Add");

    write_problem(site, "cup/problems/add", "Changed");
    site.judge("contest add cup/contest.toml")
        .expect(2, &["a contest cup already", "--id"]);
    assert_eq!(app.admin.get("/problems/add")["title"], "Add");
    site.judge("contest list")
        .expect(0, &["cup  running", "Cup"]);
}

#[test]
fn a_problem_in_the_servers_folder_stays_hidden_and_takes_corrections() {
    for serves_first in [false, true] {
        let site = site_with_cup("problems/add");
        if serves_first {
            drop(site.serve("--workers 0"));
        }
        let state = if serves_first { "unchanged" } else { "added" };
        assert_eq!(add(&site, "cup")["problems"][0]["state"], state);
        assert_eq!(site.serve("--workers 0").startup["warnings"], json!([]));
        write_problem(&site, "problems/add", "Corrected");
        let app = TestApp::with_site(site, "--workers 0");
        assert_eq!(app.server.startup["warnings"], json!([]));
        assert_eq!(
            app.user.call("GET", "/problems/add", Value::Null).status,
            404
        );
        start(&app, "cup");
        let problem = app.user.get("/contests/cup/problems/A");
        assert_eq!(
            (&problem["title"], &problem["version"]),
            (&json!("Corrected"), &json!(2))
        );
    }
}

#[test]
fn a_different_problem_of_the_same_name_replaces_nothing() {
    let site = site_with_cup("cup/add");
    add(&site, "cup");
    write_problem(&site, "problems/add", "Another");
    write_problem(&site, "other/add", "A third");
    site.folder.write("other/contest.toml", CUP);
    site.judge("contest add other").expect(
        2,
        &[
            "other/contest.toml:2",
            "a different problem called add",
            "rename",
        ],
    );
    let app = TestApp::with_site(site, "--workers 0");
    assert!(
        app.server.startup["warnings"]
            .to_string()
            .contains("add is left out")
    );
    assert_eq!(app.admin.get("/problems/add")["title"], "Add");
    assert_eq!(column(&app.admin.get("/contests"), "id"), json!(["cup"]));

    // A name that is found nowhere on disk is the site's problem.
    app.site.folder.write("Spring Cup!/contest.toml", CUP);
    let mut command = app.site.command("contest add --json --problems nowhere");
    let added = CommandOutput::run(command.arg("Spring Cup!"), b"")
        .expect(0, &[])
        .json();
    assert_eq!(
        (&added["id"], &added["problems"][0]["state"]),
        (&json!("Spring-Cup"), &json!("unchanged"))
    );
}

#[test]
fn a_wrong_file_is_named_with_its_line_and_creates_no_site() {
    let site = site_with_cup("cup/add");
    site.folder
        .write("cup/broken/problem.toml", "\ntitel = 1\n");
    let refused = |path: &str, phrases: &[&str]| {
        site.judge(&format!("contest add {path}"))
            .expect(2, phrases);
        assert!(!site.folder.path("judge-data").exists());
    };
    for (line, phrase) in [
        ("freeze = 1h", "not valid TOML"),
        ("freze = \"1h\"", "did you mean `freeze`"),
        ("scoring = \"iccp\"", "did you mean `icpc`"),
        ("freeze = \"6h\"", "longer than"),
        ("start = 2099-01-01T09:00:00", "offset"),
        ("languages = [\"pyton\"]", "no language"),
        ("id = \"a b\"", "ASCII"),
    ] {
        site.folder
            .write("cup/contest.toml", format!("{CUP}{line}\n"));
        refused("cup", &["contest.toml:4", phrase]);
    }
    for (entry, phrase) in [
        ("ad", "did you mean `add`"),
        ("broken", "broken/problem.toml:2"),
    ] {
        site.folder.write(
            "cup/contest.toml",
            CUP.replace("\"add\"", &format!("\"add\",\n\"{entry}\"")),
        );
        refused("cup", &["contest.toml:3", phrase]);
    }
    for (old, new, phrases) in [
        (
            "start_time",
            "start_tme",
            ["contest.yaml:3", "did you mean `start_time`"],
        ),
        ("+01", "", ["contest.yaml:3", "offset"]),
        ("0:30:00", "9:00:00", ["contest.yaml:5", "longer than"]),
        (
            "label",
            "lable",
            ["problems.yaml:2", "did you mean `label`"],
        ),
        ("id: add", "id: gone", ["problems.yaml:1", "no package"]),
        ("1.5", "fast", ["problems.yaml:4", "fast"]),
    ] {
        site.folder
            .write("cup/contest.yaml", CONTEST_YAML.replace(old, new));
        site.folder
            .write("cup/problems.yaml", PROBLEMS_YAML.replace(old, new));
        refused("cup/contest.yaml", &phrases);
    }
}

#[test]
fn a_repository_and_a_package_give_labels_colours_and_time_limits() {
    let problem = zip(ICPC_FILES.map(|(name, text)| (name, text.as_bytes())));
    let package = zip([
        ("cup/contest.yaml", CONTEST_YAML.as_bytes()),
        (
            "cup/problems.json",
            br##"[{"id":"add","label":"X","rgb":"#00f","time_limit":1.5}]"##,
        ),
        ("cup/problems/add/package.zip", &problem),
        ("cup/submissions.json", br#"[{"id":"1"}]"#),
    ]);
    for (path, served, warnings) in [
        ("repo", "--problems repo", json!([])),
        (
            "all.zip",
            "",
            json!(["all.zip/cup: not imported: submissions"]),
        ),
    ] {
        let site = Site::new(None);
        for (name, text) in ICPC_FILES {
            site.folder.write(&format!("repo/add/{name}"), text);
        }
        site.folder
            .write("repo/contest.yaml", CONTEST_YAML)
            .write("repo/problems.yaml", PROBLEMS_YAML)
            .write("all.zip", &package);
        let added = add(&site, path);
        assert_eq!(
            (&added["problems"][0]["state"], &added["warnings"]),
            (&json!("added"), &warnings)
        );
        let app = TestApp::with_site(site, served);
        let contest = app.admin.get("/contests/cup");
        assert_eq!(
            json!(["start", "end", "freeze", "penalty"].map(|key| &contest[key])),
            json!([
                "2099-01-01T11:00:00.000Z",
                "2099-01-01T15:00:00.000Z",
                "30m",
                10
            ])
        );
        assert_eq!(contest["problems"][0]["colour"], "#00f");
        let problem = app.admin.get("/contests/cup/problems/X");
        assert_eq!(
            (&problem["time_limit_ms"], &problem["version"]),
            (&json!(1500), &json!(1))
        );
        assert_eq!(
            app.admin.submit_and_wait("add", "c", SUM_C)["verdict"],
            "AC"
        );
    }
}

#[test]
fn submit_prints_only_what_the_contest_tells() {
    let app = TestApp::with_site(site_with_cup("cup/add"), "");
    let TestApp {
        site, user, admin, ..
    } = &app;
    site.folder.write("zero.c", ZERO_C);
    add(site, "cup");
    site.folder
        .write("cup/contest.toml", format!("{CUP}feedback = \"none\"\n"));
    add(site, "cup --id blind");
    let token = site.token("user");
    let submit = |arguments: &str| {
        let mut command =
            site.command(&format!("submit --server {} {arguments}", app.server.url()));
        CommandOutput::run(command.env("JUDGE_TOKEN", &token), b"")
    };
    submit("--contest cup A sum.c").expect(2, &["has not started"]);
    for id in ["cup", "blind"] {
        start(&app, id);
        submit(&format!("--contest {id} A sum.c"))
            .expect(2, &["join it at", &format!("/contests/{id}")]);
        assert!(
            user.call("POST", &format!("/contests/{id}/join"), json!({}))
                .status
                < 300
        );
    }
    submit("add sum.c").expect(2, &["--contest"]);
    submit("--contest cup ad sum.c").expect(2, &["did you mean `add`"]);
    let last_line = |output: &CommandOutput| output.stdout.lines().last().unwrap().to_lowercase();
    assert_eq!(
        last_line(submit("--contest cup a zero.c").expect(1, &["A. Add"])),
        "wa wrong answer"
    );
    assert_eq!(
        last_line(submit("--contest cup add sum.c").expect(0, &[])),
        "ac accepted"
    );
    submit("--contest blind A zero.c").expect(0, &["gives no verdicts"]);

    let earlier = json!({ "start": "2020-01-01T00:00:00Z" });
    assert!(admin.call("PATCH", "/admin/contests/cup", earlier).status < 300);
    submit("--contest cup A sum.c").expect(0, &["does not count"]);
}

#[test]
fn a_start_in_the_past_and_a_problem_that_needs_a_worker_are_pointed_out() {
    let site = Site::new(None);
    for (name, text) in ICPC_FILES
        .into_iter()
        .chain([("submissions/accepted/sum.c", SUM_C)])
    {
        site.folder.write(&format!("cup/add/{name}"), text);
    }
    site.folder.write(
        "cup/contest.toml",
        format!("{CUP}start = 2020-01-01T00:00:00Z\n"),
    );
    site.judge("contest add cup")
        .expect(0, &["is in the past", "waits for a worker"]);
    let app = TestApp::with_site(site, "");
    crate::common::site::eventually("the version", || {
        (app.user
            .call("GET", "/contests/cup/problems/A", Value::Null)
            .status
            == 200)
            .then_some(())
    });
    let later = add(&app.site, "cup --id later --start manual");
    assert_eq!(
        (&later["start"], &later["warnings"]),
        (&Value::Null, &json!([]))
    );
}
