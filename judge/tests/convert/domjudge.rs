//! `judge export --format domjudge`, and the flags that accept a loss.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Folder, SUM_C};
use crate::{program_printing, results};

const EXPORT: &str = "export ./sum sum.zip --format domjudge";

fn entries(folder: &Folder, zip: &str) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(File::open(folder.path(zip)).unwrap()).unwrap();
    let count = archive.len();
    let read = |index| {
        let mut entry = archive.by_index(index).unwrap();
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        (entry.name().to_owned(), text)
    };
    (0..count).map(read).collect()
}

#[test]
fn files_are_where_the_importer_looks() {
    let folder = Folder::with_sum("title = 'A \"sum\"'\n[limits]\ntime = '1500ms'");
    let shouting = "#include <stdio.h>\nint main(void) { puts(\"YES\"); }";
    folder
        .write("sum/statement.md", "Add $a$ and $b$.")
        .write("sum/tests/secret/big/1.in", "5 5\n")
        .write("sum/tests/secret/big/1.ans", "10\n")
        .write("sum/submissions/accepted/two/main.c", SUM_C)
        .write("sum/submissions/accepted/two/unused.h", "\n")
        .write("sum/submissions/rejected/yes.c", shouting);
    folder.judge(EXPORT).expect(0, &[]);
    let files = entries(&folder, "sum.zip");
    let names = Vec::from_iter(files.keys().filter(|name| !name.ends_with(".ans")));
    let expected = [
        "data/sample/1.in",
        "data/secret/1.in",
        "data/secret/big-1.in",
        "domjudge-problem.ini",
        "problem.html",
        "problem.yaml",
        "submissions/accepted/two/",
        "submissions/accepted/two/main.c",
        "submissions/accepted/two/unused.h",
        "submissions/wrong_answer/yes.c",
    ];
    assert_eq!(names, expected);
    assert_eq!(files["domjudge-problem.ini"], "timelimit = 1.5\n");
    assert_eq!(
        files["problem.yaml"],
        "type: \"pass-fail\"\nname: \"A \\\"sum\\\"\"\nvalidator_flags: \"case_sensitive\"\n\
         limits:\n  memory: 256\n  output: 64\n"
    );
    assert!(files["problem.html"].contains("<mi>a</mi>"));
    let shown = folder.judge("show --json ./sum.zip").json();
    assert_eq!(shown["time_limit_ms"], 1500);
    let statement = shown["statement"].as_str().unwrap();
    assert!(statement.contains("Add") && !statement.contains("limit"));
    assert!(!statement.contains("Sample"), "{statement}");
    assert_eq!(results(&folder, "./sum.zip", "sum.c"), ["AC"]);
}

#[test]
fn an_interactor_gets_its_arguments_from_the_run_script() {
    let folder = Folder::with_sum(
        "[interactor]\nprogram = 'talk'\nprotocol = 'icpc'\n[[test]]\nchecker_args = \"$HOME;*\"",
    );
    let talk = "#!/bin/sh\n[ \"$4\" = '$HOME;*' ] || exit 3\ncat \"$1\"\nread -r sum\n\
                [ \"$sum\" = \"$(cat \"$2\")\" ] && exit 42\nexit 43\n";
    folder
        .write("sum/talk/run", talk)
        .write("wrong.c", program_printing("0"));
    folder.judge(EXPORT).expect(0, &[]);
    let files = entries(&folder, "sum.zip");
    assert!(files["problem.yaml"].contains("validation: \"custom interactive\"\n"));
    assert_eq!(results(&folder, "./sum.zip", "sum.c wrong.c"), ["AC", "WA"]);

    // As on a judgehost: one flat folder, whose files the build cannot `chmod`.
    let mut script = String::from("chmod() { for file; do case $file in ");
    for (path, text) in &files {
        if let Some(name) = path.strip_prefix("output_validators/validator/") {
            assert!(!name.contains('/'), "{name}");
            folder.write(&format!("host/{name}"), text);
            script += &format!("{name}) [ \"${{PWD##*/}}\" != host ] || exit 9;; ");
        }
    }
    script += "esac; done; command chmod \"$@\"; }\n. ./build\nmv run runjury\n";
    script += "echo 3 | ./runjury ../sum/tests/sample/1.in ../sum/tests/sample/1.ans .";
    fs::set_permissions(folder.path("host/run"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut shell = folder.program("sh");
    let shell = shell.current_dir(folder.path("host"));
    let output = shell.args(["-c", &script, "./build"]).output().unwrap();
    assert_eq!(output.status.code(), Some(42), "{output:?}");
}

#[test]
fn what_domjudge_would_ignore_is_refused() {
    for (config, named) in [
        ("[[group]]\nname = 'secret'\npoints = 5", "--drop-scores"),
        ("[limits.java]\ntime = 9", "--drop-language-limits"),
        ("[[test]]\nargs = 'x'", "arguments or files"),
        (
            "[checker]\nprogram = 'c.c'\nprotocol = 'icpc'\n[[test]]\nname = 'secret'\nchecker_args = 'x'",
            "differ between tests",
        ),
        (
            "passes = 2\n[checker]\nprogram = 'c.c'\nprotocol = 'icpc'",
            "multi-pass",
        ),
    ] {
        let folder = Folder::with_sum(config);
        folder.write("sum/c.c", "int main(void) { return 42; }");
        let before = folder.snapshot("");
        folder.judge(EXPORT).expect(2, &[named]);
        assert_eq!(folder.snapshot(""), before);
    }
}

#[test]
fn without_scores_only_a_full_result_is_accepted() {
    let config =
        "[[group]]\nname = 'secret'\npoints = 5\n[checker]\nprogram = 'c.c'\nprotocol = 'cms'";
    let folder = Folder::with_sum(config);
    folder.write("more.c", program_printing("a + b + 1")).write(
        "sum/c.c",
        r#"#include <stdio.h>
int main(int count, char **files) {
    int found = 0, expected = 0;
    fscanf(fopen(files[3], "r"), "%d", &found);
    fscanf(fopen(files[2], "r"), "%d", &expected);
    puts(found == expected ? "1" : "0.5");
}"#,
    );
    let half_then_crash = program_printing("a == 1 ? 4 : *(volatile int *)0");
    folder
        .write("sum/submissions/run_time_error/half.c", half_then_crash)
        .judge(&format!("{EXPORT} --drop-scores"))
        .expect(0, &["scores are left out"]);
    assert!(entries(&folder, "sum.zip").contains_key("submissions/wrong_answer/half.c"));
    assert_eq!(results(&folder, "./sum.zip", "sum.c more.c"), ["AC", "WA"]);
}

#[test]
fn a_checker_that_gives_points_cannot_lose_them() {
    let folder = Folder::new();
    folder
        .write("p/problem.yaml", "type: scoring\nvalidation: custom score")
        .write("p/.timelimit", "1")
        .write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "1\n")
        .write("p/output_validators/v.c", "// Writes score.txt\n");
    folder
        .judge("export ./p p.zip --format domjudge --drop-scores")
        .expect(2, &["gives points"]);
}

#[test]
fn a_pdf_in_the_chosen_language_is_the_statement() {
    let folder = Folder::with_sum("");
    folder
        .write("sum/statement.md", "Add.")
        .write("sum/statement.sv.pdf", "%PDF-");
    folder
        .judge(&format!("{EXPORT} --language sv"))
        .expect(0, &["only `sv`"]);
    let files = entries(&folder, "sum.zip");
    assert_eq!(files["problem.pdf"], "%PDF-");
    assert!(!files.contains_key("problem.html"));
}

#[test]
fn bone_is_exported_on_request() {
    let folder = Folder::new();
    folder
        .judge("export bone bone.zip")
        .expect(2, &["java", "--drop-language-limits"]);
    for format in ["2025-09", "legacy", "domjudge"] {
        let export = format!("export bone {format}.zip --format {format} --drop-language-limits");
        folder.judge(&export).expect(0, &["java loses its limits"]);
        let shown = folder.judge(&format!("show --json ./{format}.zip")).json();
        assert_eq!(shown["time_limit_ms"], 1000);
        assert_eq!(shown["memory_limit_kib"], 32 << 10);
    }
    let has_java = |zip| {
        entries(&folder, zip)
            .keys()
            .any(|name| name.ends_with("Textbook.java"))
    };
    assert!(has_java("legacy.zip") && !has_java("domjudge.zip"));
}
