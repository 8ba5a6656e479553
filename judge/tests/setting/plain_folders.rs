//! A plain folder keeps its tests when it gets a `problem.toml`.

use serde_json::Value;

use crate::common::Folder;

fn with_tests(names: &[&str]) -> Folder {
    let folder = Folder::with_sum("");
    for (number, name) in names.iter().enumerate() {
        folder.write(&format!("p/{name}.in"), format!("{number} 0\n"));
        folder.write(&format!("p/{name}.out"), format!("{number}\n"));
    }
    folder
}

fn judged(folder: &Folder) -> Vec<Value> {
    let report = folder.judge("run p sum.c --json").expect(0, &[]).json();
    let tests = report["tests"].as_array().unwrap().iter();
    tests.map(|test| test["name"].clone()).collect()
}

#[test]
fn the_tests_stay_the_same() {
    let group = "[[group]]\nname = 'small'\npoints = 10\n";
    for (names, config) in [
        (&["1", "2"][..], ""),
        (&["small/1", "large/1"], ""),
        (&["sample/1", "secret/1"], ""),
        (&["example1", "a/b/1"], ""),
        (&["1", "sample1", "small/1"], group),
        (&["testdata/sample1", "testdata/small/1"], group),
    ] {
        let folder = with_tests(names);
        let before = judged(&folder);
        assert_eq!(before.len(), names.len());
        folder.write("p/problem.toml", config);
        assert_eq!(judged(&folder), before);
        assert_eq!(folder.judge("show p").stderr, "");
    }
}

#[test]
fn new_tests_join_the_old_ones() {
    let folder = with_tests(&["1"]);
    let generator = "#include <stdio.h>\nint main(void) { puts(\"5 6\"); }";
    folder
        .write(
            "p/problem.toml",
            "[[generate]]\nname = 'made'\nprogram = 'make.c'\n",
        )
        .write("p/make.c", generator)
        .write("p/submissions/accepted/sum.c", folder.read("sum.c"))
        .write("new.in", "7 8\n");
    folder.judge("generate p").expect(0, &["1 written"]);
    folder.judge("add-test p new.in --sample").expect(0, &[]);
    assert_eq!(judged(&folder), ["sample/01", "1", "made-01"]);

    // This is a checkout without its generated `tests/`, and with a stray pair of files.
    folder.remove("p/made-01.in").remove("p/made-01.ans");
    folder.judge("generate p").expect(0, &["not judged"]);
    assert_eq!(judged(&folder), ["made-01"]);
}

#[test]
fn what_no_longer_counts_is_named() {
    let folder = with_tests(&["1", "old/1"]);
    folder
        .write("p/problem.toml", "")
        .write("p/checker.cpp", "");
    assert_eq!(judged(&folder), ["1"]);
    let warnings = ["old/1.in: is not judged", "checker.cpp: is ignored"];
    folder.judge("run p sum.c").expect(0, &warnings);

    folder.write("p/a.c", folder.read("sum.c"));
    let contestants = folder.judge("test p/a.c");
    assert!(!contestants.expect(0, &[]).stderr.contains("warning"));
}
