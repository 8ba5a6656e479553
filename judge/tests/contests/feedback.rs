//! What a team learns about the secret tests, with programs that really run.

use serde_json::Value::Null;
use serde_json::{Value, json};

use crate::column;
use crate::common::SUM_C;
use crate::common::contest::ContestSite;
use crate::common::site::{Api, Site};

/// A + B in two subtasks: for small numbers and for large ones.
fn scored_site() -> ContestSite {
    let site = Site::new(None);
    let write = |file: &str, text: &str| site.folder.write(&format!("problems/other/{file}"), text);
    write(
        "problem.toml",
        "[[group]]\nname = \"small\"\npoints = 30\n[[group]]\nname = \"large\"\npoints = 70\n",
    );
    write("submissions/accepted/sum.c", SUM_C);
    for (test, input, answer) in [
        ("sample/1", "0 0", "0"),
        ("small/1", "1 2", "3"),
        ("large/1", "10 20", "30"),
    ] {
        write(&format!("tests/{test}.in"), input);
        write(&format!("tests/{test}.ans"), answer);
    }
    ContestSite::serve(site, "--submissions-per-minute 0")
}

/// Submits a program that is right for the sample, and where `condition` holds.
fn submit(user: &Api, condition: &str) -> String {
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", {condition} ? a + b : 0); }}"
    );
    let body = json!({ "problem": "B", "language": "c", "source": source });
    format!(
        "/submissions/{}",
        user.create("/contests/cup/submissions", body)
    )
}

#[test]
fn subtasks_add_up_and_feedback_is_as_the_contest_says() {
    let app = scored_site();
    app.add_contest(json!({ "scoring": "ioi" }));
    let ann = app.contestant("ann");
    let [small, large] = ["a < 5", "a > 5"].map(|condition| submit(&ann, condition));
    ann.wait_until_done(&large);
    let view = ann.wait_until_done(&small);
    assert_eq!(column(&view["groups"], "score"), json!([30.0, 30.0, 0.0]));
    assert_eq!(column(&view["tests"], "name"), json!(["sample/1"]));
    let score = |user: &Api| user.get("/contests/cup/scoreboard")["rows"][0]["score"].take();
    assert_eq!(score(&ann), 100.0);
    for (scoring, expected) in [("best", 70.0), ("last", 70.0), ("ioi", 100.0)] {
        app.configure(json!({ "scoring": scoring }));
        assert_eq!(score(&ann), expected, "{scoring}");
    }

    let with = |change: Value| {
        app.configure(change);
        let results = ann.get(&format!("{small}/results"));
        let view = ann.get(&small);
        assert_eq!(results["items"][0]["tests"], view["tests"]);
        view
    };
    let view = with(json!({ "feedback": "tests" }));
    assert_eq!(
        column(&view["tests"], "name"),
        json!(["sample/1", "secret/1", "secret/2"])
    );
    assert_eq!(
        [
            &view["tests"][1]["time_ms"],
            &view["tests"][1]["memory_kib"]
        ],
        [&Null; 2]
    );
    assert!(with(json!({ "figures": true }))["tests"][1]["time_ms"].is_number());
    let view = with(json!({ "feedback": "verdict" }));
    assert_eq!(
        [&view["verdict"], &view["score"], &view["groups"]],
        [&json!("WA"), &json!(30.0), &Null]
    );
    let view = with(json!({ "feedback": "none" }));
    assert_eq!(
        [&view["status"], &view["verdict"], &view["score"]],
        [&json!("done"), &Null, &Null]
    );
    assert_eq!(score(&ann), 0.0);
    assert_eq!(ann.wait_until_done(&submit(&ann, "no C"))["verdict"], "CE");
    let list = ann.get("/contests/cup/submissions");
    assert_eq!(column(&list, "verdict"), json!(["CE", null, null]));
    assert_eq!(
        ann.get("/contests/cup/submissions?verdict=WA")["items"],
        json!([])
    );
    assert_eq!(ann.get("/contests/cup")["problems"][1]["solved"], false);
    app.step("thaw");
    assert_eq!(ann.get(&small)["score"], 30.0);
}

#[test]
fn the_reference_solution_answers_only_if_the_contest_says() {
    let app = scored_site();
    app.add_contest(json!({}));
    let ann = app.contestant("ann");
    let wrong = json!({ "language": "c", "source": "int main(void) {}", "input": "400 56" });
    let run = || {
        ann.run_task("/problems/sum/tries", wrong.clone())
            .to_string()
    };
    assert!(run().contains("\"verdict\":\"AC\""));
    let check = ann.run_task(
        "/problems/sum/checks",
        json!({ "input": "400 56", "output": "1" }),
    );
    assert!(!check.to_string().contains("456"), "{check}");
    app.configure(json!({ "own_input": true }));
    assert!(run().contains("\"verdict\":\"WA\""));

    app.admin
        .call("PUT", "/admin/settings", json!({ "failing_inputs": true }))
        .json(204);
    let path = submit(&ann, "a < 5");
    ann.wait_until_done(&path);
    ann.call("POST", &format!("{path}/searches"), Null)
        .assert_error(403, "not allowed");
}
