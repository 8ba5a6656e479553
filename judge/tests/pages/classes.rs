//! The pages of classes, without a browser.

use serde_json::{Value, json};

use crate::client::{Client, Fields, TestApp, between};
use crate::common::SUM_C;
use crate::common::contest::from_now;
use crate::common::site::{Api, Response};
use crate::organising::{logs_in, submit};

pub const HOMEWORK: &str = "/contests/hw";
const FORM: &str = "/classes/cs1/assignments/hw";
const GRADE: &str = "/classes/cs1/gradebook/hw/student";
const HOUR: i64 = 3600;

/// The class `cs1` with the students `student` and `peer`, and the open assignment `hw`.
pub struct ClassApp {
    pub app: TestApp,
    pub teacher: Client,
    /// The teacher of `cs2`.
    pub rival: Client,
    /// The teacher's.
    pub api: Api,
}

impl ClassApp {
    pub fn new() -> Self {
        let app = TestApp::new();
        let [token, ..] = ["teacher", "rival", "peer"].map(|name| app.site.account(name));
        for (id, teachers) in [("cs1", "teacher"), ("cs2", "rival")] {
            (app.admin
                .post("/classes", &[("id", id), ("teachers", teachers)]))
            .redirect_target();
        }
        let teacher = Client::logged_in(&app.server, "teacher");
        for name in ["student", "peer"] {
            (teacher.post("/classes/cs1/members", &[("name", name)])).redirect_target();
        }
        let api = app.server.api(&token);
        let homework = json!({
            "id": "hw", "title": "Sums", "class": "cs1", "scoring": "homework", "figures": true,
            "problems": [{ "problem": "sum", "label": "A", "colour": "red" }],
            "start": from_now(-99 * HOUR), "due": from_now(HOUR), "late": [{ "until": "24h", "factor": 0.8 }],
        });
        api.create("/admin/contests", homework);
        Self {
            rival: Client::logged_in(&app.server, "rival"),
            teacher,
            api,
            app,
        }
    }

    fn settings(&self) -> Value {
        self.api.get("/admin/contests/hw")
    }

    fn edit(&self, changes: Fields) -> Response {
        submit(&self.teacher, &self.teacher.get(FORM), "settings", changes)
    }

    /// Returns the address of the judged submission.
    fn hand_in(&self) -> String {
        let program = [("language", "c"), ("source", SUM_C)];
        let sent = (self.app.student).post(&format!("{HOMEWORK}/problems/A/submit"), &program);
        self.app.student.result(&sent);
        sent.redirect_target()
    }
}

#[test]
fn the_form_changes_only_what_was_edited_and_the_organisers_pages_lead_to_it() {
    let it = ClassApp::new();
    let mut expected = it.settings();
    it.edit(&[]).redirect_target();
    for page in ["", "/teams"] {
        assert_eq!(
            it.teacher
                .get(&format!("/admin{HOMEWORK}{page}"))
                .redirect_target(),
            FORM
        );
    }
    (it.teacher.post("/admin/contests/hw", &[("title", "Lost")]))
        .assert_contains(409, &["its class"]);
    assert_eq!(it.settings(), expected);

    it.edit(&[
        ("problems.0.points", "10"),
        ("open_tests", "yes"),
        ("weight", "0.5"),
    ])
    .redirect_target();
    expected["problems"][0]["points"] = 10.0.into();
    expected["open_tests"] = true.into();
    expected["weight"] = 0.5.into();
    assert_eq!(it.settings(), expected);

    let cleared = [("late.0.until", ""), ("late.0.factor", "")];
    it.edit(&cleared).redirect_target();
    assert_eq!(it.settings()["late"], Value::Null);
    let due = from_now(240 * HOUR)[..10].to_owned();
    it.edit(&[("due", &format!("{due}T08:00")), ("due_offset", "+08:00")])
        .redirect_target();
    assert_eq!(it.settings()["due"], format!("{due}T00:00:00.000Z"));

    for (field, text, message) in [
        ("due", "", "Give a deadline"),
        ("due", "1999-01-01T00:00", "not after the start"),
        ("due_offset", "east", "offset from UTC"),
        ("late.0.until", "24h", "a length of time and a factor"),
        ("weight", "NaN", "A weight is a number"),
        ("problems.1.problem", "nothing", "no problem"),
    ] {
        let typed = format!("name=\"{field}\" value=\"{text}\"");
        it.edit(&[(field, text)])
            .assert_contains(400, &[message, &typed]);
    }
}

#[test]
fn a_grade_is_set_on_the_submission_and_a_stale_form_undoes_nothing() {
    let it = ClassApp::new();
    let (teacher, student) = (&it.teacher, &it.app.student);
    let submission = it.hand_in();
    let cell = format!("<td><a href=\"{submission}\"><b>100</b>");
    teacher
        .get("/classes/cs1/gradebook")
        .assert_contains(200, &[&cell, "/gradebook/hw/peer"]);
    student
        .get("/classes/cs1/gradebook")
        .assert_contains(200, &[&cell])
        .assert_lacks(&["peer"]);
    student
        .get(&submission)
        .assert_lacks(&["id=\"grade\"", "id=\"inspect\""]);

    let (page, stale) = (teacher.get(&submission), teacher.get(GRADE));
    submit(teacher, &page, "grade", &[("score", "70")])
        .assert_contains(400, &["a reason", "value=\"70\""]);
    submit(
        teacher,
        &page,
        "grade",
        &[("score", "70"), ("reason", "No <b>")],
    )
    .redirect_target();
    submit(
        teacher,
        &stale,
        "grade",
        &[("extension", "1d"), ("reason", "Ill")],
    )
    .redirect_target();
    (student.get(HOMEWORK))
        .assert_contains(
            200,
            &["<strong>70</strong>", "No &#60;b&#62;", "Extended by 24h"],
        )
        .assert_lacks(&["/scoreboard", "/join", "/leave", "data-countdown"]);
    submit(
        teacher,
        &teacher.get(GRADE),
        "grade",
        &[("score", ""), ("extension", "")],
    )
    .redirect_target();
    student
        .get(HOMEWORK)
        .assert_lacks(&["<strong>70", "Extended"]);
}

#[test]
fn a_student_opens_tests_after_the_end_and_keeps_their_work_after_leaving() {
    let it = ClassApp::new();
    let student = &it.app.student;
    let submission = it.hand_in();
    let inspect = |test: &str| student.post(&format!("{submission}/inspect"), &[("test", test)]);
    it.edit(&[("open_tests", "yes")]).redirect_target();
    assert_eq!(inspect("secret/1").status, 403);
    it.edit(&[("due", &from_now(-30 * HOUR)[..16])])
        .redirect_target();
    let page = student.get(&submission);
    let test = between(&page.text, "<option value=\"secret/", "\"");
    student
        .result(&inspect(&format!("secret/{test}")))
        .assert_contains(200, &["Input"]);

    (it.teacher.post("/classes/cs1/members/student/remove", &[])).redirect_target();
    let list = format!("{HOMEWORK}/submissions");
    student.get("/users/student").assert_contains(200, &[&list]);
    student.get(&list).assert_contains(200, &[&submission]);
    student
        .get(&submission)
        .assert_contains(200, &["class=\"source\""]);
    student
        .get(HOMEWORK)
        .assert_contains(200, &["no longer in the class"]);
    it.teacher
        .get(&submission)
        .assert_contains(200, &[])
        .assert_lacks(&["id=\"grade\""]);
}

#[test]
fn students_come_by_code_or_roster_and_a_reload_shows_the_same_passwords() {
    let it = ClassApp::new();
    let teacher = &it.teacher;
    teacher
        .post("/classes/cs1", &[("joinable", "yes")])
        .redirect_target();
    let page = teacher.get("/classes/cs1");
    let code = between(&page.text, "id=\"code\" tabindex=\"0\"><samp>", "<");
    it.app.student.get("/classes/cs1").assert_lacks(&[code]);
    let joining = [
        ("code", code),
        ("display_name", "王芳"),
        ("student_id", "007"),
    ];
    it.app
        .other
        .post("/account/classes", &joining)
        .redirect_target();
    it.app.other.get("/").assert_contains(200, &[HOMEWORK]);
    teacher
        .get("/classes/cs1/members")
        .assert_contains(200, &["王芳", "007"]);

    let upload = |csv: &str| {
        let file = [("roster", "class.csv", csv.as_bytes())];
        teacher.upload("/classes/cs1/roster", &[("nonce", "1")], &file)
    };
    upload("name,student_id\nann,007\n")
        .assert_contains(400, &["class.csv", "other is in the class"]);
    let password = |slips: Response| {
        assert_eq!(slips.header("cache-control"), "no-store");
        between(&slips.text, "data-password>", "<").to_owned()
    };
    let [first, again] = [(); 2].map(|()| password(upload("name\nann\n")));
    assert!(first == again && logs_in(&it.app, "ann", &first));
    let reset = || teacher.post("/classes/cs1/members/ann/password", &[("nonce", "2")]);
    let [new, again] = [(); 2].map(|()| password(reset()));
    assert!(new == again && logs_in(&it.app, "ann", &new) && !logs_in(&it.app, "ann", &first));
}
