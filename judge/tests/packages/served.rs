//! A package in any format gets the same results on a site as from `judge run`.

use serde_json::{Value, json};

use crate::common::site::{Api, Site, eventually};
use crate::common::{Folder, SUM_C, repository};
use crate::{fps, polygon, with_solutions};

fn comparable_fields(result: &Value) -> Value {
    let tests = result["tests"].as_array().unwrap().iter();
    // How far a dialogue got before the program was stopped depends on timing.
    let reason = |test: &Value| {
        Some(
            test["message"]
                .as_str()?
                .split("\ndialogue")
                .next()?
                .to_owned(),
        )
    };
    let tests: Vec<_> = tests
        .map(|test| json!([test["name"], test["verdict"], reason(test)]))
        .collect();
    json!([
        result["verdict"],
        result["score"],
        result["max_score"],
        tests
    ])
}

#[track_caller]
fn expect_same(api: &Api, problem: &str, folder: &Folder, package: &str) {
    for (file, verdict) in [("sum.c", "AC"), ("small.c", "WA")] {
        let local = folder.judge(&format!("run {package} {file} --json")).json();
        assert_eq!(local["verdict"], verdict);
        assert_eq!(
            comparable_fields(&api.submit_and_wait(problem, "c", &folder.read(file))),
            comparable_fields(&local)
        );
    }
}

/// Serves the package `name` from the site's folder, and as an upload of `file`.
fn serve_both_ways(folder: &Folder, name: &str, file: &str, statement: &str) -> Value {
    let site = Site::new(None);
    std::os::unix::fs::symlink(
        folder.path(name),
        site.folder.path(&format!("problems/{name}")),
    )
    .unwrap();
    let server = site.serve("");
    assert_eq!(server.startup["warnings"], json!([]));
    let admin = server.api(&site.account("admin"));
    let tasks = admin.upload_and_wait(
        &format!("{file}&name=up"),
        &std::fs::read(folder.path(file)).unwrap(),
    );
    assert_eq!(tasks[0]["outcome"]["kind"], "revised", "{tasks:?}");
    eventually("the folder is ready", || {
        (admin.call("GET", "/problems/p", Value::Null).status == 200).then_some(())
    });
    for problem in ["p", "up"] {
        expect_same(&admin, problem, folder, name);
        let statements = admin.get(&format!("/problems/{problem}"))["statements"].to_string();
        assert!(statements.contains(statement), "{statements}");
    }
    let added = admin.run_task(
        "/admin/problems/up/tests",
        json!({ "input": "7 8\n", "answer": "15\n", "sample": true }),
    );
    assert_eq!(added["version"], 2, "{added}");
    assert_eq!(admin.submit_and_wait("up", "c", SUM_C)["verdict"], "AC");
    admin.get("/problems/p")
}

#[test]
fn a_polygon_package_gets_its_missing_tests() {
    let folder = polygon::package();
    folder.zip("p");
    assert_eq!(
        serve_both_ways(&folder, "p", "p.zip", "Add them.")["time_limit_ms"],
        1500
    );
}

#[test]
fn damaged_builds_and_generated_tests_are_made_again() {
    let (folder, site) = (polygon::package(), Site::new(None));
    let mut serve = site.command("serve --json --listen 127.0.0.1:0");
    let server = site.start(serve.env("JUDGE_CACHE", site.folder.path("cache")));
    let admin = server.api(&site.account("admin"));
    admin.upload_and_wait(
        "p.zip",
        &std::fs::read(folder.zip("p").path("p.zip")).unwrap(),
    );
    expect_same(&admin, "p", &folder, "p");
    let mut damaged = 0;
    for (path, bytes) in site.folder.snapshot("cache/builds") {
        if bytes.is_some() && !path.ends_with(".judge-seal") {
            std::fs::write(path, "0 0\n").unwrap();
            damaged += 1;
        }
    }
    assert!(damaged > 4);
    expect_same(&admin, "p", &folder, "p");
}

#[test]
fn an_own_input_gets_no_secret_tests_arguments() {
    let site = Site::new(None);
    for (path, text) in [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nname: Sum\nlimits: { time_limit: 1 }\n",
        ),
        ("data/secret/test_group.yaml", "args: [SEED]\n"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "SEED\n"),
    ] {
        site.folder.write(&format!("problems/p/{path}"), text);
    }
    let server = site.serve("");
    let user = server.api(&site.account("user"));
    let echo = "#include <stdio.h>\nint main(int n, char **v) { puts(n > 1 ? v[1] : \"none\"); }";
    assert_eq!(user.submit_and_wait("p", "c", echo)["verdict"], "AC");
    let trial = json!({ "language": "c", "source": echo, "input": "1 2\n" });
    assert_eq!(
        user.run_task("/problems/p/tries", trial)["test"]["output"],
        "none\n"
    );
}

#[test]
fn an_icpc_package_keeps_its_links_and_its_inferred_time_limit() {
    let folder = with_solutions();
    folder
        .write(
            "p/problem.yaml",
            "problem_format_version: 2025-09\nname: Sum\n",
        )
        .write(
            "p/statement/problem.en.tex",
            "\\problemname{Sum}\nAdd \\textbf{them}.\n",
        )
        .write("p/submissions/accepted/sum.c", SUM_C)
        .write("p/data/sample/1.in", "1 2\n")
        .write("p/data/sample/1.ans", "3\n")
        .write("p/data/secret/a/1.in", "20 22\n")
        .write("p/data/secret/a/1.ans", "42\n");
    std::os::unix::fs::symlink("a", folder.path("p/data/secret/b")).unwrap();
    let shown = serve_both_ways(folder.zip("p"), "p", "p.zip", "<strong>them</strong>");
    assert_eq!(
        (&shown["time_limit_ms"], &shown["tests"]),
        (&json!(1000), &json!(3))
    );
}

#[test]
fn a_plain_folder_is_served() {
    let folder = with_solutions();
    folder
        .write("p/1.in", "1 2")
        .write("p/1.out", "3")
        .write("p/2.in", "20 22")
        .write("p/2.out", "42");
    assert_eq!(
        serve_both_ways(folder.zip("p"), "p", "p.zip", "[]")["title"],
        "p"
    );
}

#[test]
fn each_problem_of_a_set_is_served() {
    let (folder, image) = (
        with_solutions(),
        "<img><src>http://example.invalid/a.png</src><base64>R0lGODlh</base64></img>",
    );
    folder.write("p.xml", format!("<fps>{}</fps>", fps::item("Sum", image)));
    serve_both_ways(&folder, "p.xml", "p.xml", "/files/statements/1/image-1.gif");
    folder.write(
        "set.xml",
        format!(
            "<fps>{}{}</fps>",
            fps::item("First", ""),
            fps::item("Second", "")
        ),
    );
    let site = Site::new(None);
    let server = site.serve("");
    let admin = server.api(&site.account("admin"));
    assert_eq!(
        admin
            .upload_and_wait("set.xml", folder.read("set.xml").as_bytes())
            .len(),
        2
    );
    assert_eq!(admin.get("/problems/set-2")["title"], "Second");
    expect_same(&admin, "set-2", &folder, "set.xml#2");
}

#[test]
fn our_own_problems_give_each_submission_its_verdict() {
    let site = Site::new(None);
    let problems = repository().join("problems");
    let server = site.serve(&format!(
        "--submissions-per-minute 0 --problems {}",
        problems.display()
    ));
    let token = site.account("admin");
    for problem in ["leak", "shelves", "tesla"] {
        let submissions = site.folder.snapshot(
            repository()
                .join("submissions")
                .join(problem)
                .to_str()
                .unwrap(),
        );
        let is_quick = |path: &&std::path::PathBuf| {
            path.extension().is_some_and(|ending| ending == "c")
                && !path.to_string_lossy().contains("time_limit")
        };
        let files: Vec<_> = submissions.keys().filter(is_quick).take(3).collect();
        assert!(!files.is_empty(), "{problem}");
        for file in files {
            let local = site.judge(&format!(
                "run {} {} --json",
                problems.join(problem).display(),
                file.display()
            ));
            let mut submit = site.command(&format!(
                "submit --json --server {} {problem}",
                server.url()
            ));
            let served =
                crate::common::CommandOutput::run(submit.arg(file).env("JUDGE_TOKEN", &token), b"");
            assert_eq!(
                (served.status, comparable_fields(&served.json())),
                (local.status, comparable_fields(&local.json()))
            );
        }
    }
}

#[test]
fn an_upload_cannot_name_submissions_outside_itself() {
    let (folder, site) = (Folder::with_sum(""), Site::new(None));
    let outside = site.folder.path("problems/sum/submissions");
    folder.write(
        "sum/problem.toml",
        format!("submissions = {outside:?}\nreference = \"accepted/sum.c\"\n"),
    );
    let server = site.serve("");
    let admin = server.api(&site.account("admin"));
    let tasks = admin.upload_and_wait(
        "other.zip",
        &std::fs::read(folder.zip("sum").path("sum.zip")).unwrap(),
    );
    assert_eq!(
        tasks[0]["outcome"]["verified"]["submissions"],
        json!([]),
        "{tasks:?}"
    );
    assert_eq!(admin.submit_and_wait("other", "c", SUM_C)["verdict"], "AC");
}
