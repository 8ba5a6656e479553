//! Packages, versions and rejudging.

use crate::client::{Class, between, package};
use crate::common::SUM_C;
use crate::common::site::Site;

#[test]
fn an_upload_is_verified_and_hidden_until_it_is_shown() {
    let class = Class::new();
    let admin = &class.admin;
    let upload = |bytes| {
        admin.upload(
            "/admin/packages",
            &[("name", "pair")],
            &[("package", "a.zip", bytes)],
        )
    };
    upload(b"not a zip").shows(400, &["a.zip", "value=\"pair\""]);
    let package = package();
    let report = admin.result(&upload(&package));
    report.shows(200, &["Verified", "wrong_answer/minus.c", "Findings"]);
    class.visitor.get("/problems/pair").shows(404, &[]);
    admin
        .post("/admin/problems/pair/hidden", &[("hidden", "no")])
        .onward();
    class
        .visitor
        .get("/problems/pair")
        .shows(200, &["Two numbers"]);
}

#[test]
fn a_problem_without_a_version_can_be_managed() {
    let class = Class::of(Site::new(None), "--workers 0");
    let admin = &class.admin;
    let task = admin
        .upload(
            "/admin/packages",
            &[],
            &[("package", "pair.zip", &package())],
        )
        .onward();
    admin.get(&task).shows(200, &["Queued"]);
    admin
        .get("/")
        .shows(200, &["Not ready", "Hidden", "/admin/problems/pair"]);
    admin
        .get("/admin/problems/pair")
        .shows(200, &["no version yet", &task]);
    admin.get("/problems/pair").shows(409, &["no version yet"]);
}

#[test]
fn a_rejudge_keeps_the_earlier_result_with_its_own_samples() {
    let class = Class::new();
    let (admin, student) = (&class.admin, &class.student);
    let sent = student.press("submit", "sum", SUM_C, "");
    student.result(&sent).shows(200, &["Accepted"]);

    (class.site.folder).write("problems/sum/tests/sample/1.in", "700 800\n");
    admin
        .post("/admin/folder", &[])
        .shows(200, &["New or changed: sum"]);
    let queued = admin.post("/admin/problems/sum/rejudge", &[]);
    admin.result(&queued).shows(200, &["judged again: 1"]);
    let page = student.result(&sent);
    page.shows(200, &["Wrong answer", "version 2", "700 800"]);
    let earlier = page
        .text
        .rsplit("?result=")
        .next()
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let page = student.get(&format!("{}?result={earlier}", sent.onward()));
    page.shows(200, &["an earlier result", "version 1", "1 2\n"])
        .lacks(&["700 800"]);

    admin
        .post("/admin/problems/sum/version", &[("version", "1")])
        .onward();
    student
        .get("/problems/sum")
        .shows(200, &["1 2\n"])
        .lacks(&["700 800"]);
}

#[test]
fn a_test_is_added_by_text_or_by_file() {
    let class = Class::new();
    let (admin, path) = (&class.admin, "/admin/problems/sum/tests");
    let refused = admin.upload(path, &[("input", "31 32"), ("name", "../up")], &[]);
    refused.shows(400, &["31 32</textarea>"]);
    let typed = admin.upload(path, &[("input", "31 32"), ("sample", "yes")], &[]);
    admin
        .result(&typed)
        .shows(200, &["Test added", "version 2"]);
    class
        .visitor
        .get("/problems/sum")
        .shows(200, &["31 32\n", "63\n"]);
    let chosen = admin.upload(
        path,
        &[("name", "big")],
        &[("input_file", "x.in", b"8 9\n")],
    );
    admin.result(&chosen).shows(200, &["secret/big"]);
    let versions = admin.get("/admin/problems/sum").text;
    assert_eq!(
        between(&versions, "<tbody>", "</tbody>")
            .matches("Make current")
            .count(),
        2
    );
}
