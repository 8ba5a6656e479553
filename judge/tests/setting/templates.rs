//! `judge new` in each language and of each kind.

use serde_json::json;

use crate::common::{CommandOutput, Folder, is_about_time_margin};

fn every_kind_is_sound(language: &str) {
    let folder = Folder::new();
    for kind in ["batch", "many-answer", "interactive", "scored"] {
        let made = folder.judge(&format!(
            "new {kind} --language {language} --kind {kind} --json"
        ));
        let listed = made.expect(0, &[]).json()["files"]
            .as_array()
            .unwrap()
            .len();
        let files = folder.snapshot(kind).into_values().flatten().count();
        assert_eq!(listed, files, "{kind}");

        let report = folder.judge(&format!("verify {kind} --json")).json();
        let mut findings = report["findings"].as_array().unwrap().iter();
        assert!(findings.all(is_about_time_margin), "{report}");
        let again = folder.judge(&format!("generate {kind} --json"));
        assert_eq!(again.json()["written"], json!([]));
    }

    // A group's bound is enforced.
    folder.write("three.in", "3\n4 5 6\n");
    let add = |group| folder.judge(&format!("add-test scored three.in --name secret/{group}/x"));
    add("small").expect(1, &["the validator refuses it"]);
    add("large").expect(0, &[]);

    let check = |output: &str| {
        let mut command = folder.command("check many-answer sample/01 -");
        CommandOutput::run(&mut command, output.as_bytes())
    };
    check("3").expect(0, &[]);
    for wrong in ["2", "0", "4", "3 1", "3x"] {
        check(wrong).expect(1, &[]);
    }
    folder.write("many-answer/tests/sample/01.ans", "2\n");
    check("1").expect(3, &["beats the jury"]);
    folder
        .judge("remove-test many-answer valid_output/last")
        .expect(0, &[]);
    assert!(!folder.path("many-answer/tests/valid_output").exists());

    for (printed, reason) in [
        (r"? 1 2\n? 1 2\n? 1 2\n! 1\n", "too many questions"),
        (r"! 2\n", "not a largest"),
        (r"! 1\n! 1\n", "WA"),
        (r"? 0 1\n", "WA"),
        (r"\377\n", "WA"),
        ("", "WA"),
    ] {
        let source =
            format!("#include <stdio.h>\nint main(void) {{ fputs(\"{printed}\", stdout); }}");
        let run = folder
            .write("a.c", source)
            .judge("run interactive a.c -t sample");
        run.expect(1, &[reason]);
    }
}

#[test]
fn rust_templates_are_sound() {
    every_kind_is_sound("rust");
}

#[test]
#[ignore = "needs g++"]
fn cpp_templates_are_sound() {
    every_kind_is_sound("cpp");
}

#[test]
#[ignore = "needs Python 3"]
fn python_templates_are_sound() {
    every_kind_is_sound("python3");
}

#[test]
fn a_problem_is_written_even_if_its_language_is_missing() {
    let folder = Folder::new();
    folder.write(
        "languages.toml",
        "[cpp]\nbuild = \"no-such-compiler {sources}\"\n",
    );
    let mut command = folder.command("new p --language cpp");
    command.env("JUDGE_LANGUAGES", folder.path("languages.toml"));
    let phrases = [
        "generated tests are missing",
        "no-such-compiler",
        "testlib.h",
    ];
    CommandOutput::run(&mut command, b"").expect(0, &phrases);
    assert!(folder.path("p/validator.cpp").exists());
}
