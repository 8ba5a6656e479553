//! `judge verify` names each way in which a problem can be broken.

#[path = "../common/mod.rs"]
mod common;
mod declarations;
mod weakness;

use common::{Folder, is_about_time_margin};

/// Breaks the new problem, and expects findings of this severity with these phrases.
#[track_caller]
fn assert_findings(severity: &str, phrases: &[&str], damage: impl FnOnce(&Folder) -> &Folder) {
    let folder = Folder::with_template();
    let output = damage(&folder).judge("verify p --json");
    let report = output.expect((severity == "error").into(), &[]).json();
    assert_eq!(report["ok"], severity != "error");
    for phrase in phrases {
        let fits = |finding: &serde_json::Value| {
            finding["severity"] == severity && finding["message"].as_str().unwrap().contains(phrase)
        };
        assert!(
            report["findings"].as_array().unwrap().iter().any(fits),
            "no {phrase:?} in {:#}",
            report["findings"]
        );
    }
}

fn with_checker<'a>(folder: &'a Folder, script: &str) -> &'a Folder {
    folder.write("p/check", format!("#!/bin/sh\n{script}\n"));
    folder.edit(
        "p/problem.toml",
        "builtin = \"tokens\"",
        "program = 'check'\nprotocol = 'testlib'",
    )
}

#[test]
fn a_new_problem_is_sound_as_it_stands() {
    let folder = Folder::with_template();
    let shown = [
        "0 errors, 0 warnings",
        "AC  ....",
        "WA  .W",
        "secret/extremes: line 1",
        "2 x ",
        "suggested limit: 500 ms",
    ];
    folder.judge("verify p").expect(0, &shown);
    let row = &folder.judge("verify p --json").json()["submissions"][0];
    assert_eq!(
        (&row["path"], &row["verdict"]),
        (&"accepted/sum.rs".into(), &"AC".into())
    );
    assert_eq!((&row["ok"], &row["skipped"]), (&true.into(), &false.into()));
}

#[test]
#[ignore = "needs g++, a JDK and Python 3"]
fn the_shipped_problems_are_sound() {
    let reports = Folder::new().judge("verify --json").expect(0, &[]).lines();
    assert!(reports.len() >= 2);
    for report in reports {
        // The margins of the time limit depend on the machine, so the benchmark checks those.
        let findings = report["findings"].as_array().unwrap().iter();
        let findings: Vec<_> = findings
            .filter(|finding| !is_about_time_margin(finding))
            .collect();
        assert!(findings.is_empty(), "{}: {findings:#?}", report["problem"]);
    }
}

#[test]
fn configuration_and_statement() {
    assert_findings("warning", &["no statement"], |f| f.remove("p/statement.md"));
    assert_findings("error", &["statement is empty"], |f| {
        f.write("p/statement.md", "# Sum\n")
    });
    assert_findings("error", &["lot.png"], |f| {
        f.write("p/statement.md", "See ![the lot](lot.png).\n")
    });
    assert_findings("error", &["01.in: this test has no answer"], |f| {
        f.remove("p/tests/sample/01.ans")
    });
    assert_findings("warning", &["did you mean `wrong_answer`?"], |f| {
        f.write("p/submissions/wrong_answers/a.c", "")
    });
    Folder::with_template()
        .edit("p/problem.toml", "time", "tim")
        .judge("verify p")
        .expect(2, &["problem.toml:7"]);
}

#[test]
fn inputs() {
    assert_findings("error", &["sample/01 is not a valid input"], |f| {
        f.write("p/tests/sample/01.in", "3\n1  2 3\n")
    });
    assert_findings("error", &["accepts invalid/fine"], |f| {
        f.write("p/tests/invalid/fine.in", "1\n1\n")
    });
    assert_findings(
        "error",
        &["secret/again is a duplicate of sample/01"],
        |f| {
            f.write("p/tests/secret/again.in", "3\r\n1 2 3")
                .write("p/tests/secret/again.ans", "6")
        },
    );
    assert_findings("warning", &["upper bound of `n`, 200"], |f| {
        f.edit("p/validator.rs", "1..=100", "1..=200")
    });
    assert_findings("error", &["validator.rs does not compile"], |f| {
        f.write("p/validator.rs", "nonsense")
    });
}

#[test]
fn generated_tests() {
    assert_findings("error", &["random-02 is out of date"], |f| {
        f.edit("p/problem.toml", "{1..100}", "{1..99}")
    });
    assert_findings("error", &["random-03 is missing"], |f| {
        f.edit("p/problem.toml", "count = 2", "count = 3")
    });
    assert_findings(
        "error",
        &["random-02 is out of date: nothing describes it"],
        |f| f.edit("p/problem.toml", "count = 2", "count = 1"),
    );
    assert_findings("error", &["not reproducible"], |f| {
        f.write(
            "p/dice",
            "#!/bin/sh\necho 1; od -An -N8 -tu8 /dev/urandom\n",
        )
        .edit("p/problem.toml", "generators/random.rs", "dice")
    });
}

#[test]
fn answers_and_submissions() {
    assert_findings("error", &["gives WA to the answer of sample/01"], |f| {
        with_checker(f, "exit 1")
    });
    assert_findings(
        "error",
        &["accepted/sum.rs must get AC, but gets WA on sample/01"],
        |f| f.write("p/tests/sample/01.ans", "7\n"),
    );
    assert_findings(
        "error",
        &["wrong_answer/overflow.rs must get WA, but gets AC"],
        |f| f.edit("p/submissions/wrong_answer/overflow.rs", "i32", "i64"),
    );
    assert_findings(
        "error",
        &["rejected/a.c must get a rejection, but gets CE"],
        |f| f.write("p/submissions/rejected/a.c", "nonsense"),
    );
}

#[test]
fn a_submission_in_a_missing_language_is_skipped() {
    let folder = Folder::with_template();
    folder
        .write(
            "languages.toml",
            "[rare]\nextensions = ['rare']\nrun = 'no-such-tool {main}'",
        )
        .write("p/submissions/accepted/a.rare", "");
    let output = common::CommandOutput::run(
        folder
            .command("verify p --json")
            .env("JUDGE_LANGUAGES", "languages.toml"),
        b"",
    );
    assert_eq!(
        output.expect(0, &["no-such-tool"]).json()["submissions"][0]["skipped"],
        true
    );
}

#[test]
fn time_margins() {
    let spinner = |seconds: f64| {
        format!(
        "#include <stdio.h>\n#include <time.h>\nint main(void) {{ long long n, x, sum = 0; scanf(\"%lld\", &n);
        while (n == 3 && clock() < {seconds} * CLOCKS_PER_SEC);
        while (scanf(\"%lld\", &x) == 1) sum += x; printf(\"%lld\\n\", sum); }}"
    )
    };
    assert_findings(
        "warning",
        &["is tight: accepted/slow.c", "is loose", "1.5 x 1 s = 1.5 s"],
        |f| {
            f.write("p/submissions/accepted/slow.c", spinner(0.6))
                .write("p/submissions/time_limit_exceeded/slower.c", spinner(1.15))
        },
    );
}

#[test]
fn attacks_on_the_validator() {
    let with_validator = |script: &'static str| {
        move |f: &Folder| {
            f.write("p/check", format!("#!/bin/sh\n{script}\n")).edit(
                "p/problem.toml",
                "validator.rs",
                "check",
            );
            f.remove("p/tests/invalid/too-few.in");
        }
    };
    let accepted = [
        "accepts an empty input",
        "cut short",
        "extra tokens",
        "huge numbers",
    ];
    assert_findings("warning", &accepted, |f| {
        with_validator("! grep -aq junk")(f);
        f
    });
    assert_findings(
        "error",
        &["validator accepts an input of junk bytes"],
        |f| {
            with_validator("true")(f);
            f
        },
    );
    assert_findings("error", &["validator breaks down on an empty input"], |f| {
        with_validator("grep -aq . || kill -ABRT $$")(f);
        f
    });
}

#[test]
fn attacks_on_the_checker() {
    assert_findings(
        "error",
        &["checker accepts an empty output", "output of junk bytes"],
        |f| with_checker(f, "true"),
    );
    assert_findings("error", &["checker breaks down on an empty output"], |f| {
        with_checker(f, "test -s $2 || kill -SEGV $$; cmp -s $2 $3")
    });
    assert_findings(
        "warning",
        &["checker accepts an output with extra tokens"],
        |f| with_checker(f, "head -n 1 $2 | cmp -s - $3"),
    );
    assert_findings("warning", &["another test's answer", "huge numbers"], |f| {
        with_checker(
            f.remove("p/submissions/wrong_answer/overflow.rs"),
            "grep -aqx -- '-*[0-9][0-9]*' $2",
        )
    });
}
