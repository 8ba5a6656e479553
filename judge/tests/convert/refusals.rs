//! Nothing is overwritten, half written, or silently changed.

use crate::common::Folder;

#[test]
fn export_overwrites_only_when_asked() {
    let folder = Folder::with_sum("");
    folder.write("out/sum.zip", "mine");
    folder
        .judge("export ./sum out/sum.zip")
        .expect(2, &["exists", "--force"]);
    assert_eq!(folder.read("out/sum.zip"), "mine");
    folder
        .judge("export ./sum missing/sum.zip")
        .expect(2, &["missing"]);
    let report = folder
        .judge("export --json --force ./sum out/sum.zip")
        .json();
    assert_eq!(report["tests"], 2);
    assert!(report["warnings"].to_string().contains("no validator"));
    assert_eq!(folder.snapshot("out").len(), 1);
}

#[test]
fn what_would_change_a_verdict_is_refused() {
    for (config, named) in [
        ("input_file = 'sum.in'", "sum.in"),
        ("[limits.java]\ntime = 9", "java"),
        ("[[group]]\nname = 'secret'\npoints = 0.5", "whole points"),
        (
            "[[group]]\nname = 'secret'\npoints = 5\nscoring = 'max'",
            "best",
        ),
    ] {
        let folder = Folder::with_sum(config);
        let before = folder.snapshot("");
        folder.judge("export ./sum sum.zip").expect(2, &[named]);
        assert_eq!(folder.snapshot(""), before);
    }
}

#[test]
fn import_writes_all_or_nothing() {
    let folder = Folder::with_sum("");
    folder
        .write("taken/notes.txt", "mine")
        .write("repository/.git/HEAD", "mine");
    folder
        .write("p/problem.yaml", "type: scoring")
        .write("p/.timelimit", "1");
    folder
        .write("p/data/secret/1.in", "1 2\n")
        .write("p/data/secret/1.ans", "3\n");
    folder
        .write("p/data/testdata.yaml", "grading: custom")
        .write("p/graders/grade.c", "int main(void) {}");
    let before = folder.snapshot("");
    folder.judge("import ./sum taken").expect(2, &["not empty"]);
    folder.judge("import ./p new/folder").expect(2, &["grader"]);
    assert_eq!(folder.snapshot(""), before);
    folder.judge("import ./sum repository").expect(0, &[]);
    assert_eq!(folder.read("repository/.git/HEAD"), "mine");
    folder.judge("run ./repository sum.c").expect(0, &["AC"]);
}

#[test]
fn mistakes_in_the_keys_for_single_tests_are_named() {
    for (config, status, named) in [
        (
            "[[test]]\nname = 'secret/2'\nargs = 'x'",
            0,
            "no test or folder",
        ),
        ("[[test]]\ngroup = 'small'", 2, "no group `small`"),
        ("[[test]]\nfiles = '..'", 2, "leads out"),
        ("[checker]\nabsolute_tolerance = 1", 2, "only to builtin"),
        ("include_style = 'other'", 2, "icpc"),
    ] {
        Folder::with_sum(config)
            .judge("show ./sum")
            .expect(status, &[named]);
    }
}
