//! Classes, homework and the gradebook.

use serde_json::Value::Null;
use serde_json::{Value, json};

use crate::column;
use crate::common::contest::{ContestSite, from_now};
use crate::common::site::{Api, Site};

crate::on_both!(
    homework_is_graded_by_lateness_and_by_hand,
    students_and_other_teachers_see_only_their_own,
    a_teacher_has_no_more_than_their_class,
    a_roster_is_imported_whole_or_not_at_all,
    an_extension_keeps_the_assignment_open,
);

const HOUR: i64 = 3600;
const GRADEBOOK: &str = "/classes/cs1/gradebook";

/// The teacher of `cs1`, and its students Ann and Bob.
fn class(app: &ContestSite) -> [Api; 3] {
    let [teacher, ann, bob] = ["teacher", "ann", "bob"].map(|name| app.user(name));
    app.admin
        .create("/classes", json!({ "id": "cs1", "teachers": ["teacher"] }));
    let code = teacher
        .call("PATCH", "/classes/cs1", json!({ "joinable": true }))
        .json(200)["code"]
        .take();
    for (student, name, id) in [(&ann, "王芳", "007"), (&bob, "=1+1", "010")] {
        let request = json!({ "code": code, "display_name": name, "student_id": id });
        assert_eq!(
            student.call("POST", "/me/classes", request).json(200)["code"],
            Null
        );
    }
    [teacher, ann, bob]
}

fn homework(id: &str, more: Value) -> Value {
    let late = json!([{ "until": "24h", "factor": 0.8 }, { "until": "72h", "factor": 0.5 }]);
    let mut all = json!({ "id": id, "title": id, "class": "cs1", "scoring": "homework", "problems": ["sum", "other"], "due": from_now(HOUR), "late": late });
    all.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    all
}

fn homework_is_graded_by_lateness_and_by_hand(app: &ContestSite) {
    let [teacher, ann, bob] = class(app);
    teacher.create(
        "/admin/contests",
        homework(
            "cup",
            json!({ "start": from_now(-200 * HOUR), "weight": 2 }),
        ),
    );
    teacher.create(
        "/admin/contests",
        homework(
            "next",
            json!({ "start": from_now(HOUR), "due": from_now(9 * HOUR) }),
        ),
    );
    assert_eq!(
        column(&app.visitor.get("/problems"), "id"),
        json!(["other", "sum"])
    );
    let set_due = |hours| {
        teacher
            .call(
                "PATCH",
                "/admin/contests/cup",
                json!({ "due": from_now(hours * HOUR) }),
            )
            .json(200)
    };
    let totals = || column(&teacher.get(GRADEBOOK)["students"], "total");
    let change = |name: &str, body| teacher.call("PATCH", &format!("{GRADEBOOK}/cup/{name}"), body);
    assert_eq!(
        teacher.get(GRADEBOOK)["students"][0]["grades"][0]["score"],
        Null
    );
    let earned = ann.submit_to_cup("A");
    app.worker.judge(&["AC"]);
    ann.submit_to_cup("A");
    bob.submit_to_cup("B");
    app.worker.judge(&["AC"; 2]);
    assert_eq!(totals(), json!([200.0, 200.0]));
    for (hours, total) in [(-1, 160.0), (-25, 100.0), (-73, 0.0), (-25, 100.0)] {
        set_due(hours);
        assert_eq!(totals(), json!([total, total]), "{hours}");
    }
    change("bob", json!({ "extension": "2h" })).json(204);
    assert_eq!(totals(), json!([100.0, 160.0]));
    change("bob", json!({ "extension": "2d" })).json(204);
    assert_eq!(totals(), json!([100.0, 200.0]));
    let due = |student: &Api| student.get("/me/assignments")["items"][0]["assignment"]["id"].take();
    assert_eq!([due(&ann), due(&bob)], ["cup", "next"]);
    let cell = teacher.get(GRADEBOOK)["students"][0]["grades"][0]["problems"][0].take();
    assert_eq!(
        [&cell["submission"], &cell["factor"]],
        [&json!(earned), &json!(0.5)]
    );

    change("ann", json!({ "score": 75.5 })).assert_error(400, "reason");
    change("ann", json!({ "score": 75.5, "reason": "Was ill" })).json(204);
    let grade = ann.get(GRADEBOOK)["students"][0]["grades"][0].take();
    assert_eq!(
        json!([grade["score"], grade["earned"], grade["reason"]]),
        json!([75.5, 50.0, "Was ill"])
    );
    assert_eq!(teacher.get(GRADEBOOK)["max_total"], 600.0);
    let csv = teacher.call("GET", &format!("{GRADEBOOK}.csv"), Null).text;
    let lines = Vec::from_iter(csv.lines());
    assert!(
        lines[0].starts_with('\u{FEFF}') && lines[0].ends_with("\"cup\",\"next\",\"total\""),
        "{csv}"
    );
    assert!(
        lines[1].contains("\"王芳\"") && lines[1].contains("007") && lines[1].ends_with(",151"),
        "{csv}"
    );
    assert!(lines[2].contains("\"'=1+1\""), "{csv}");
    change("ann", json!({ "score": null })).json(204);
    assert_eq!(totals(), json!([100.0, 200.0]));
    assert_eq!(
        teacher.get("/contests/cup/jury/audit")["items"][1]["reason"],
        "Was ill"
    );
}

fn students_and_other_teachers_see_only_their_own(app: &ContestSite) {
    let [teacher, ann, bob] = class(app);
    let stranger = app.user("stranger");
    app.admin
        .create("/classes", json!({ "id": "cs2", "teachers": ["stranger"] }));
    stranger
        .call("POST", "/admin/contests", homework("cup", json!({})))
        .assert_error(404, "class");
    ann.call("POST", "/admin/contests", homework("cup", json!({})))
        .assert_error(403, "teachers");
    teacher.create("/admin/contests", homework("cup", json!({})));
    let submission = format!("/submissions/{}", ann.submit_to_cup("A"));
    app.worker.judge(&["AC"]);
    let source = format!("{submission}/source");
    for path in [
        "/contests/cup",
        "/contests/cup/scoreboard",
        "/admin/contests/cup",
        GRADEBOOK,
        &submission,
        &source,
    ] {
        assert_eq!(stranger.call("GET", path, Null).status, 404, "{path}");
        assert_ne!(app.visitor.call("GET", path, Null).status, 200, "{path}");
    }
    for list in ["/contests", "/submissions", "/ranking"] {
        assert_eq!(bob.get(list)["items"], json!([]), "{list}");
    }
    let clics = |user: &Api| {
        user.send("GET", "/clics/contests/cup/scoreboard", &[], b"")
            .unwrap()
            .status
    };
    assert_eq!(
        [clics(&bob), clics(&stranger), clics(&teacher)],
        [404, 404, 200]
    );
    assert_eq!(bob.cup_board(""), ["null =1+1 -0 -0"]);
    assert_eq!(
        column(&bob.get(GRADEBOOK)["students"], "name"),
        json!(["bob"])
    );

    teacher
        .call("PATCH", "/classes/cs1", json!({ "show_grades": true }))
        .json(200);
    assert_eq!(bob.cup_board(""), ["1 王芳 +1 -0", "2 =1+1 -0 -0"]);
    let other = bob.get(GRADEBOOK)["students"][0].take();
    let private = json!([
        other["student_id"],
        other["grades"][0]["problems"][0]["submission"]
    ]);
    assert_eq!(
        [&other["total"], &private],
        [&json!(100.0), &json!([null, null])]
    );
    assert_eq!(bob.call("GET", &source, Null).status, 404);

    // A student keeps their sources, whatever their teacher does.
    teacher
        .call("DELETE", "/classes/cs1/members/ann", Null)
        .json(204);
    teacher
        .call("DELETE", "/admin/contests/cup?with_submissions=true", Null)
        .assert_error(403, "keep");
    teacher
        .call("DELETE", "/classes/cs1", Null)
        .assert_error(409, "assignments");
    assert_eq!(ann.get(&source)["source"], "int main;");
    assert_eq!(ann.cup_board("").len(), 1);
    let program = json!({ "problem": "A", "language": "c", "source": "int main;" });
    ann.call("POST", "/contests/cup/submissions", program)
        .assert_error(403, "no longer");
}

fn a_teacher_has_no_more_than_their_class(app: &ContestSite) {
    let [teacher, ..] = class(app);
    let add = |more| teacher.call("POST", "/admin/contests", homework("cup", more));
    add(json!({ "class": null })).assert_error(403, "admin");
    add(json!({ "hide_problems": true })).assert_error(403, "out of practice");
    add(json!({ "scoring": "icpc" })).assert_error(400, "homework");
    add(json!({ "start": from_now(2 * HOUR) })).assert_error(400, "not after the start");
    app.admin
        .call("PATCH", "/admin/problems/other", json!({ "hidden": true }))
        .json(204);
    add(json!({})).assert_error(400, "no problem");
    add(json!({ "problems": ["sum"] })).json(201);
    let change = |body| teacher.call("PATCH", "/admin/contests/cup", body);
    change(json!({ "problems": ["sum", "other"] })).assert_error(400, "no problem");
    assert!(change(json!({ "class": null })).status >= 400);
    teacher
        .call("POST", "/admin/contests/cup/publish", Null)
        .assert_error(409, "within its class");
    let team = json!({ "members": ["admin"] });
    teacher
        .call("POST", "/admin/contests/cup/teams", team)
        .assert_error(409, "class");

    let roster = teacher.send(
        "POST",
        "/api/v1/classes/cs1/roster",
        &[],
        b"name\nadmin\nnew\njudy\n",
    );
    assert_eq!(roster.unwrap().json(200)["enrolled"], json!(["admin"]));
    app.add_contest(json!({ "id": "final", "problems": ["other"] }));
    app.admin
        .call(
            "PUT",
            "/admin/contests/final/jury",
            json!({ "members": ["judy"] }),
        )
        .json(204);
    let reset = |name| {
        teacher.call(
            "POST",
            &format!("/classes/cs1/members/{name}/password"),
            Null,
        )
    };
    for name in ["admin", "ann", "judy"] {
        reset(name).assert_error(403, "only an admin");
    }
    let login = json!({ "name": "new", "password": reset("new").json(200)["password"] });
    app.visitor.call("POST", "/tokens", login).json(201);
}

fn a_roster_is_imported_whole_or_not_at_all(app: &ContestSite) {
    let import = |text: &str| {
        app.site.folder.write("roster.csv", text);
        app.site.judge("class import cs1 roster.csv --json")
    };
    import("name,student_id\nli,1\nLI,2\n").expect(2, &["row 3"]);
    assert_eq!(app.admin.get("/classes")["items"], json!([]));
    let roster = "\u{FEFF}Class list\n\nName;Display_Name;Student_ID\r\n li ;李雷;0042\r\n;;\r\nhan;韩梅梅;0007\r\n";
    let first = import(roster).expect(0, &[]).json();
    assert_eq!(
        column(&first["added"], "display_name"),
        json!(["李雷", "韩梅梅"])
    );
    let again = import(roster).expect(0, &[]).json();
    assert_eq!(
        json!([again["class"], again["added"], again["unchanged"]]),
        json!(["cs1", [], 2])
    );
    let login = json!({ "name": "li", "password": first["added"][0]["password"] });
    app.visitor.call("POST", "/tokens", login).json(201);
    import("name,student_id\nwu,0042\n").expect(2, &["row 2", "li is in the class"]);
    assert_eq!(app.admin.call("GET", "/users/wu", Null).status, 404);
    app.site.judge("class teacher cs1 admin").expect(0, &[]);
    let homework = "title = \"Homework\"\nproblems = [\"sum\"]\nclass = \"cs1\"\nscoring = \"homework\"\ndue = 2035-01-01T08:00:00+08:00\n";
    app.site.folder.write("contest.toml", homework);
    app.site
        .judge("contest add contest.toml --id hw")
        .expect(0, &["open from 20", "due at 2035-01-01 00:00:00 UTC"]);
    let members = app.admin.get("/classes/cs1/members");
    assert_eq!(
        column(&members, "student_id"),
        json!(["0007", "0042", null])
    );
    assert_eq!(column(&members, "teacher"), json!([false, false, true]));
}

#[test]
fn tests_open_when_the_last_student_is_out_of_time() {
    let site = Site::new(None);
    ContestSite::write_problem(&site, "other", "Another");
    let app = ContestSite::serve(site, "");
    let [teacher, ann, _] = class(&app);
    let settings = json!({ "start": from_now(-9 * HOUR), "late": [], "open_tests": true });
    teacher.create("/admin/contests", homework("cup", settings));
    let wrong = json!({ "problem": "B", "language": "c", "source": "#include <stdio.h>\nint main(void) { puts(\"3\"); }" });
    let path = format!(
        "/submissions/{}",
        ann.create("/contests/cup/submissions", wrong)
    );
    let inspections = format!("{path}/inspections");
    let test = json!({ "test": "secret/1" });
    let assert_secret = || {
        assert_eq!(
            column(&ann.wait_until_done(&path)["tests"], "name"),
            json!(["sample/1"])
        );
        ann.call("POST", &inspections, test.clone())
            .assert_error(403, "secret");
    };
    assert_secret();
    assert_eq!(
        teacher.run_task(&inspections, test.clone())["input"]["text"],
        "1 2\n"
    );
    let extend = |by| {
        teacher
            .call(
                "PATCH",
                &format!("{GRADEBOOK}/cup/bob"),
                json!({ "extension": by }),
            )
            .json(204)
    };
    extend("3h");
    teacher
        .call(
            "PATCH",
            "/admin/contests/cup",
            json!({ "due": from_now(-HOUR) }),
        )
        .json(200);
    assert_secret();
    extend("0s");
    assert_eq!(
        column(&ann.get(&path)["tests"], "name"),
        json!(["sample/1", "secret/1"])
    );
    assert_eq!(
        ann.run_task(&inspections, test.clone())["answer"]["text"],
        "3\n"
    );
    teacher.create("/admin/contests", homework("again", json!({})));
    assert_secret();
}

fn an_extension_keeps_the_assignment_open(app: &ContestSite) {
    let [teacher, ann, bob] = class(app);
    let settings = json!({ "start": from_now(-9 * HOUR), "due": from_now(-HOUR), "late": [], "weight": 3, "open_tests": true });
    teacher.create("/admin/contests", homework("cup", settings));
    teacher
        .call(
            "PATCH",
            &format!("{GRADEBOOK}/cup/ann"),
            json!({ "extension": "2h" }),
        )
        .json(204);
    let practice = json!({ "problem": "sum", "language": "c", "source": "int main;" });
    ann.call("POST", "/submissions", practice.clone())
        .assert_error(409, "submit it there");
    let path = format!("/submissions/{}", ann.submit_to_cup("A"));
    app.worker.judge(&["AC"]);
    let change = |body| teacher.call("PATCH", "/admin/contests/cup", body);
    assert_eq!(
        change(json!({ "open_tests": false, "weight": null })).json(200)["open_tests"],
        false
    );
    assert_eq!(teacher.get(GRADEBOOK)["students"][0]["total"], 100.0);
    change(json!({ "duration": "99h" })).assert_error(400, "`due`");
    teacher
        .call(
            "PUT",
            "/admin/contests/cup/jury",
            json!({ "members": ["bob"] }),
        )
        .assert_error(409, "student");
    bob.call("DELETE", "/classes/cs1/members/ann", Null)
        .assert_error(403, "teachers");
    ann.call("DELETE", "/classes/cs1/members/ann", Null)
        .json(204);
    ann.create("/submissions", practice);

    // An assignment does not open the tests of a contest.
    let last_test = || teacher.get(&path)["tests"][2]["name"].take();
    assert_eq!(last_test(), "secret/last");
    app.add_contest(json!({ "id": "final", "start": null }));
    assert_eq!(last_test(), "secret/2");
    teacher
        .call(
            "POST",
            &format!("{path}/inspections"),
            json!({ "test": "secret/1" }),
        )
        .assert_error(403, "secret");
}
