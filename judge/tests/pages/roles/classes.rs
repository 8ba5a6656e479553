//! The routes of classes, which have more roles than the rest.

use super::send;
use crate::classes::{ClassApp, HOMEWORK};
use crate::client::{Fields, MULTIPART};
use crate::common::SUM_C;

/// What a visitor, a user in no class, a teacher of another class, a student, the class's teacher
/// and an admin get.
type Statuses = [u16; 6];

const MEMBERS: Statuses = [303, 404, 404, 200, 200, 200];
const TEACHERS: Statuses = [303, 404, 404, 403, 200, 200];

const fn teachers_form(status: u16) -> Statuses {
    [401, 404, 404, 403, status, status]
}

#[rustfmt::skip]
pub const READING: &[(&str, Statuses)] = &[
    ("/classes", [303, 200, 200, 200, 200, 200]),
    ("/classes/{class}", MEMBERS),
    ("/classes/{class}/members", TEACHERS),
    ("/classes/{class}/members/{name}", TEACHERS),
    ("/classes/{class}/assignments/new", TEACHERS),
    ("/classes/{class}/assignments/{contest}", TEACHERS),
    ("/classes/{class}/gradebook", MEMBERS),
    ("/classes/{class}/gradebook.csv", MEMBERS),
    ("/classes/{class}/gradebook/{contest}/{name}", TEACHERS),
];

#[rustfmt::skip]
pub const WRITING: &[(&str, Fields, Statuses)] = &[
    ("/classes", &[("id", "cs1")], [401, 403, 409, 403, 409, 409]),
    ("/account/classes", &[("code", "wrong")], [401, 403, 403, 403, 403, 403]),
    ("/classes/{class}", &[("title", "New")], teachers_form(303)),
    ("/classes/{class}/delete", &[("confirmation", "cs1")], teachers_form(409)),
    ("/classes/{class}/roster", &[], teachers_form(400)),
    ("/classes/{class}/members", &[("name", "student")], teachers_form(303)),
    ("/classes/{class}/members/{name}", &[], teachers_form(303)),
    ("/classes/{class}/assignments/new", &[], teachers_form(400)),
    ("/classes/{class}/assignments/{contest}", &[], teachers_form(400)),
    ("/classes/{class}/assignments/{contest}/delete", &[], teachers_form(400)),
    ("/classes/{class}/gradebook/{contest}/{name}", &[("extension", "1h")], teachers_form(303)),
    // The roster did not create this account.
    ("/classes/{class}/members/{name}/password", &[], [401, 404, 404, 403, 403, 200]),
    ("/classes/{class}/members/{name}/remove", &[], teachers_form(303)),
];

fn fill(route: &str, class: &str) -> String {
    (route.replace("{class}", class).replace("{contest}", "hw")).replace("{name}", "peer")
}

#[test]
fn each_role_gets_what_it_may_have_of_a_class() {
    let it = ClassApp::new();
    let app = &it.app;
    let roles = [
        &app.visitor,
        &app.other,
        &it.rival,
        &app.student,
        &it.teacher,
        &app.admin,
    ];
    for (route, expected) in READING {
        let statuses = roles.map(|client| client.get(&fill(route, "cs1")).status);
        assert_eq!(&statuses, expected, "{route}");
    }
    for (route, fields, expected) in WRITING {
        let path = fill(route, "cs1");
        send(&app.admin, &path, &app.other.csrf, fields, "same-origin")
            .assert_contains(403, &["out of date"]);
        if route.contains("{class}") {
            let huge = [MULTIPART, ("content-length", "2000000000")];
            assert_eq!(app.student.post_headers_only(&path, &huge), 403, "{route}");
        }
        let statuses = roles.map(|client| client.post(&path, fields).status);
        assert_eq!(&statuses, expected, "{route}");
    }
}

#[test]
fn a_teacher_of_another_class_finds_nothing_of_an_assignment() {
    let it = ClassApp::new();
    let program = [("language", "c"), ("source", SUM_C)];
    let submit = format!("{HOMEWORK}/problems/A/submit");
    let submission = it.app.student.post(&submit, &program).redirect_target();
    it.teacher
        .get(&submission)
        .assert_contains(200, &["id=\"grade\""]);
    let within = |route: &str| {
        let variables = [
            "{team}",
            "{question}",
            "{submission}",
            "{number}",
            "{a}",
            "{b}",
        ];
        let route = variables
            .iter()
            .fold(route.to_owned(), |path, it| path.replace(it, "1"));
        let route = route.replace("/submissions/{id}", &submission);
        fill(
            &route.replace("{label}", "A").replace("{*path}", "main.c"),
            "cs2",
        )
    };
    let is_its = |route: &str| route.contains("{contest}") || route.starts_with("/submissions/");
    // Nor does the address of their own class lead to it.
    let reading = (super::READING.iter().map(|row| row.0)).chain(READING.iter().map(|row| row.0));
    for route in reading.filter(|route| is_its(route)) {
        assert_eq!(it.rival.get(&within(route)).status, 404, "{route}");
    }
    let writing = super::WRITING.iter().map(|row| (row.0, row.1));
    let writing = writing.chain(WRITING.iter().map(|row| (row.0, row.1)));
    for (route, fields) in writing.filter(|row| is_its(row.0)) {
        // Only admins rejudge here, whatever the submission.
        let expected = if route == "/submissions/{id}/rejudge" {
            403
        } else {
            404
        };
        assert_eq!(
            it.rival.post(&within(route), fields).status,
            expected,
            "{route}"
        );
    }
    for path in [
        "/",
        "/classes",
        "/contests",
        "/submissions",
        "/users/student",
    ] {
        it.rival
            .get(path)
            .assert_lacks(&["/classes/cs1", HOMEWORK, &submission]);
    }
}
