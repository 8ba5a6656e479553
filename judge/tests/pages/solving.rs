//! Submitting, trying and checking, without scripts.

use serde_json::json;

use crate::client::{Class, between};
use crate::common::SUM_C;
use crate::common::site::Site;

const SUBMIT: &str = "/problems/sum/submit";

#[test]
fn a_failed_sample_is_shown_and_a_solution_is_counted() {
    let class = Class::new();
    let student = &class.student;
    let sent = student.press("submit", "sum", &SUM_C.replace("a + b", "a - b"), "");
    let failure = [
        "Wrong answer",
        "on test 1",
        "1 2\n",
        "<mark>-1\n",
        "<mark>3\n",
    ];
    student
        .result(&sent)
        .shows(200, &failure)
        .shows(200, &["source-keyword"]);
    student.get("/").shows(200, &["\"Tried\""]);
    let id = sent.onward().replace("/submissions/", "");
    let again = student.get(&format!("{SUBMIT}?submission={id}"));
    again.shows(200, &["a - b"]);
    let file = student.get(&format!("/submissions/{id}/files/main.c"));
    file.shows(200, &["<stdio.h>\nint"]).lacks(&["\r"]);

    let broken = student.result(&student.press("submit", "sum", "int main( {", ""));
    broken.shows(200, &["Compile error", "error:"]);
    let right = student.result(&student.press("submit", "sum", SUM_C, ""));
    right.shows(200, &["Accepted", "Memory"]);
    student.get("/").shows(200, &["aria-label=\"Solved\""]);
    class
        .visitor
        .get("/ranking")
        .shows(200, &["/users/student"]);
    class
        .visitor
        .get("/users/student")
        .shows(200, &["A + B", "3 sent"]);
    let list = class
        .visitor
        .get("/submissions?verdict=WA&user=student&problem=sum&language=c");
    assert_eq!(
        between(&list.text, "<tbody>", "</tbody>")
            .matches("<tr>")
            .count(),
        1
    );
}

#[test]
fn files_go_before_the_editor_and_tell_their_language() {
    let class = Class::new();
    let files = [
        ("files", "a.c", &b"#include \"sum.h\"\n"[..]),
        ("files", "sum.h", SUM_C.as_bytes()),
        ("files", "data.bin", b"\0\x01payload"),
    ];
    let sent = (class.student).upload(SUBMIT, &[("language", "rust"), ("source", "x")], &files);
    let page = class.student.result(&sent);
    page.shows(200, &["Accepted", "<span>C</span>", "sum.h", "is binary"]);
    page.lacks(&["payload", "Edit and resubmit"]);
    let twice = class.student.upload(SUBMIT, &[], &[files[0], files[0]]);
    twice.shows(400, &["same name"]);
}

#[test]
fn trials_and_checks_do_not_count_and_can_be_taken_up_again() {
    let class = Class::new();
    let student = &class.student;
    let samples = student.result(&student.press("samples", "sum", SUM_C, ""));
    samples.shows(200, &["The samples pass"]);
    let own = student.result(&student.press("input", "sum", SUM_C, "1200 34"));
    own.shows(200, &["on your input", "1234\n"]);
    let again = format!("{SUBMIT}?task={}", between(&own.text, "submit?task=", "\""));
    student.get(&again).shows(200, &["1200 34", "scanf"]);

    for (output, verdict) in [("9", "Accepted"), ("8", "Wrong answer")] {
        let sent = student.upload(
            "/problems/sum/check",
            &[("input", "4 5"), ("output", output)],
            &[],
        );
        student
            .result(&sent)
            .shows(200, &[verdict, "says the checker"]);
    }
    student
        .get("/submissions")
        .shows(200, &["No submissions yet"]);
}

#[test]
fn a_refused_form_keeps_what_was_typed() {
    let class = Class::of(Site::new(None), "--workers 0");
    let fields = [
        ("language", "cobol"),
        ("source", "\nkept \u{202e}text"),
        ("input", "kept input"),
    ];
    let refused = class.student.upload(SUBMIT, &fields, &[]);
    refused.shows(
        400,
        &[
            "no language",
            ">\n\nkept \u{202e}text</textarea>",
            "kept input",
        ],
    );
    let long = class
        .student
        .press("submit", "sum", &"kept ".repeat(300_000), "");
    long.shows(413, &["limit of 1 MiB", "kept kept", "selected>C<"]);
}

#[test]
fn waiting_work_says_so_and_long_lists_go_on() {
    let class = Class::of(Site::new(None), "--workers 0");
    let first = class.student.press("submit", "sum", SUM_C, "").onward();
    let waiting = [
        "Queued",
        "No worker is running",
        "<noscript><meta http-equiv=\"refresh\"",
    ];
    class.student.get(&first).shows(200, &waiting);
    class
        .admin
        .get("/admin/queue")
        .shows(200, &["Next in line", &first]);

    let api = class.server.api(&class.site.token("student"));
    for _ in 0..50 {
        api.create(
            "/submissions",
            json!({"problem": "sum", "language": "c", "source": "x"}),
        );
    }
    let link = format!("href=\"{first}\"");
    let list = class.visitor.get("/submissions?user=student");
    let next = between(&list.lacks(&[&link]).text, "rel=\"next\" href=\"", "\"");
    assert!(next.contains("user=student"), "{next}");
    class
        .visitor
        .get(&next.replace("&#38;", "&"))
        .shows(200, &[&link, "To the start"]);
}
