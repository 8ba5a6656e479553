//! `judge remove-test`.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::common::Folder;

#[test]
fn a_test_goes_with_all_of_its_files() {
    let folder = Folder::with_sum("");
    for name in ["1.out", "1.desc", "1.cpp", "1.2.in", "1.2.ans"] {
        folder.write(&format!("sum/tests/secret/{name}"), "0\n");
    }
    let output = folder.judge("remove-test sum secret/1 sum/tests/secret/1.ans sample/1.in --json");
    let files =
        |stem: &str, all: &[&str]| Vec::from_iter(all.iter().map(|e| format!("tests/{stem}.{e}")));
    let test =
        |name, all: &[&str]| json!({ "name": name, "files": files(name, all), "generated": false });
    let removed = [
        test("sample/1", &["in", "ans"]),
        test("secret/1", &["in", "ans", "desc", "out"]),
    ];
    let warnings = ["the problem has no sample left"];
    let expected = json!({ "problem": "sum", "removed": removed, "warnings": warnings });
    assert_eq!(output.expect(0, &[]).json(), expected);
    let left = ["secret", "secret/1.2.ans", "secret/1.2.in", "secret/1.cpp"];
    let left = left.map(|name| folder.path("sum/tests").join(name));
    assert_eq!(
        Vec::from_iter(folder.snapshot("sum/tests").into_keys()),
        left
    );
}

#[test]
fn a_generated_test_does_not_come_back() {
    let folder = Folder::with_template();
    let config = folder.read("p/problem.toml");
    let other = folder.read("p/tests/secret/random-02.in");
    folder
        .judge("remove-test p secret/random-01 invalid/too-few")
        .expect(0, &["now skips it"]);
    assert_eq!(folder.read("p/problem.toml"), config + "skip = [1]\n");
    assert!(!folder.read("p/generated.lock").contains("random-01"));
    folder
        .judge("generate p --force")
        .expect(0, &["0 written, 1 up to date"]);
    assert_eq!(folder.read("p/tests/secret/random-02.in"), other);
    folder.judge("import p copy").expect(0, &[]);
    folder.judge("generate copy").expect(0, &["0 written"]);

    // An entry may describe a test that is not there.
    folder
        .remove("p/tests/secret/random-02.in")
        .remove("p/tests/secret/random-02.ans");
    folder
        .judge("remove-test p secret/random-02")
        .expect(0, &[]);
    folder
        .judge("generate p")
        .expect(0, &["0 written, 0 up to date"]);
}

#[test]
fn a_refusal_changes_nothing() {
    let folder = Folder::with_template();
    folder
        .write("shared/1.in", "1\n1\n")
        .write("shared/1.ans", "1\n");
    symlink("../sample/01.in", folder.path("p/tests/secret/again.in")).unwrap();
    symlink("../../shared", folder.path("p/tests/shared")).unwrap();
    let before = folder.snapshot("");
    for (test, status, phrase) in [
        ("secret/extreme", 2, "did you mean `secret/extremes`?"),
        ("extremes", 2, "did you mean `secret/extremes`?"),
        ("secret", 2, "name each test in full"),
        ("../problem.toml", 2, "has no test"),
        ("sample/01", 1, "secret/again links to this file"),
        ("shared/1", 1, "outside the problem"),
    ] {
        let command = format!("remove-test p secret/random-01 {test} --follow-links");
        folder.judge(&command).expect(status, &[phrase]);
        assert_eq!(folder.snapshot(""), before);
    }
    folder
        .judge("remove-test p secret/again --follow-links")
        .expect(0, &[]);
    assert!(folder.path("p/tests/sample/01.in").exists());
}

#[test]
fn what_is_left_without_tests_is_named() {
    let config = "[[group]]\nname = 'secret'\npoints = 10\n[[test]]\nname = 'secret/1'\ntime = 3\n";
    let folder = Folder::with_sum(config);
    let warnings = [
        "the group secret has no tests left",
        "still has settings for secret/1",
    ];
    folder
        .judge("remove-test sum secret/1")
        .expect(0, &warnings);
    folder
        .judge("remove-test sum sample/1")
        .expect(0, &["no tests left"]);
    assert!(folder.snapshot("sum/tests").is_empty());
}

#[test]
fn a_contestants_source_and_program_stay() {
    let folder = Folder::new();
    folder
        .write("a.in", "1 2")
        .write("a.ans", "3")
        .write("a.c", "")
        .write("a.png", "");
    std::fs::copy("/bin/true", folder.path("a.out")).unwrap();
    folder.judge("remove-test . a").expect(0, &["deleted a.in"]);
    let left = ["a.c", "a.out", "a.png"].map(|name| folder.path(name));
    assert_eq!(Vec::from_iter(folder.snapshot("").into_keys()), left);
}

#[test]
fn a_skipped_number_above_the_count_is_a_warning() {
    let folder = Folder::with_template();
    folder.write(
        "p/problem.toml",
        folder.read("p/problem.toml") + "skip = [12]\n",
    );
    folder
        .judge("show p")
        .expect(0, &["`skip` has 12, which leaves nothing out"]);
}
