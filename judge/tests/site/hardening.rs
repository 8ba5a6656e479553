//! `harden` on the site.

use serde_json::{Value, json};

use crate::common::site::eventually;
use crate::common::weak::{DOUBLE_C, WRONG_ON_7_C, site_with_weak_problem};
use crate::common::zipped::zip_of;
use crate::{SUM_C, TestApp, column, text};

const HARDEN: &str = "/admin/problems/double/hardenings";

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn a_wrong_but_accepted_submission_is_named_and_fails_once_the_tests_are_added() {
    let app = TestApp::with_site(site_with_weak_problem(16), "");
    let (admin, user) = (&app.admin, &app.user);
    let too_large = format!("{DOUBLE_C}{}", "\n".repeat(70_000));
    let [wrong, ..] = [WRONG_ON_7_C, DOUBLE_C, &too_large].map(|source| {
        let submission = user.submit_and_wait("double", "c", source);
        assert_eq!(submission["verdict"], "AC");
        text(&submission["id"]).to_owned()
    });
    for seconds in [0, 1801] {
        (admin.call("POST", HARDEN, json!({ "seconds": seconds }))).assert_error(400, "1800");
    }
    // The search ends when it has tried all of the few valid inputs.
    let id = admin.create(HARDEN, json!({ "seconds": 1800, "seed": 1 }));
    let task = format!("/tasks/{id}");
    let report = admin.wait_until_done(&task)["outcome"].take();
    assert_eq!(report["kind"], "hardened", "{report}");
    assert!(report["caught_before"].as_u64() < report["caught_after"].as_u64());
    assert_eq!(report["disagreements"][0]["path"], "accepted/other.c");
    assert_eq!(report["disagreements"][0]["input"]["text"], "5\n");
    assert_eq!(report["uncaught_submissions"], json!([]));
    let impact = &report["submissions"];
    assert_eq!(column(&impact["failing"], "id"), json!([wrong]), "{report}");
    assert_eq!(impact["failing"][0]["verdict"], "WA");
    assert_eq!(
        (&impact["passing"], &impact["cut"]),
        (&json!(1), &json!(true))
    );
    let number = impact["failing"][0]["test"].as_u64().unwrap() as usize;
    let file = text(&report["found"][number - 1]["input"]["file"]);
    let file = format!("{task}/files/{file}");
    assert_eq!(admin.call("GET", &file, Value::Null).text, "7\n");
    for path in [&task, &file] {
        assert_eq!(user.call("GET", path, Value::Null).status, 404);
    }
    let history = admin.get("/admin/problems/double");
    assert_eq!(list(&history["versions"]).len(), 1);
    assert_eq!(history["tasks"][0]["id"], id);

    let add = format!("/admin{task}/tests");
    let revised = admin.run_task(&add, Value::Null);
    assert_eq!(revised["version"], 2, "{revised}");
    assert_eq!(list(&revised["found"]).len(), list(&report["found"]).len());
    assert!(
        list(&revised["found"])
            .iter()
            .all(|it| it["dropped"].is_null())
    );
    let again = admin.run_task(&add, Value::Null);
    assert!(text(&again["message"]).contains("duplicate"), "{again}");
    (admin.call("POST", "/admin/problems/double/rejudge", Value::Null)).json(200);
    let rejudged = user.wait_until_done(&format!("/submissions/{wrong}"));
    assert_eq!(rejudged["verdict"], "WA");

    let package = zip_of(crate::common::weak::files(16).into_iter().take(6));
    let uploaded = admin.upload_and_wait("double.zip", &package)[0]["outcome"].take();
    assert_eq!(uploaded["carried"], revised["found"], "{uploaded}");
}

#[test]
fn a_search_makes_way_for_a_submission_and_still_ends() {
    let app = TestApp::with_site(site_with_weak_problem(1_000_000_000), "--workers 1");
    let id = app
        .admin
        .create(HARDEN, json!({ "seconds": 20, "seed": 1 }));
    let task = format!("/tasks/{id}");
    let status = || app.admin.get(&task)["status"].take();
    eventually("the search runs", || (status() == "judging").then_some(()));
    // The first submission interrupts the only round, and the second waits for a short one at most.
    assert_eq!(app.user.submit_and_wait("sum", "c", SUM_C)["verdict"], "AC");
    assert_ne!(status(), "done");
    eventually("it runs again", || (status() == "judging").then_some(()));
    assert_eq!(app.user.submit_and_wait("sum", "c", SUM_C)["verdict"], "AC");
    assert_ne!(status(), "done");
    let report = app.admin.wait_until_done(&task)["outcome"].take();
    assert_eq!(report["rounds"], 2, "{report}");
    assert!(report["mutants"].as_u64() > Some(0), "{report}");
}
