//! Declared scores, example outputs and `--time-limit`.

use crate::common::{Folder, SUM_C};

const GROUPS: &str =
    "[[group]]\nname = 'sample'\npoints = 30\n[[group]]\nname = 'secret'\npoints = 70\n";

fn with_solutions(config: &str) -> Folder {
    let folder = Folder::with_sum(config);
    folder.write("sum/submissions/accepted/sum.c", SUM_C).write(
        "sum/submissions/wrong_answer/three.c",
        SUM_C.replace("a + b", "3LL"),
    );
    folder
}

#[test]
fn a_submission_declares_its_score_and_its_groups() {
    let folder = with_solutions("");
    for (keys, status, phrase) in [
        (
            "score = 30\ngroups = { sample = 'AC', secret = 'wa' }",
            0,
            "2 submissions with",
        ),
        (
            "score = [20, 40]\ngroups = { sample = 30, secret = 0 }",
            0,
            "2 submissions with",
        ),
        (
            "score = 70",
            1,
            "must get a score of 70, but gets 30, with WA on secret/1",
        ),
        (
            "groups.secret = 'AC'",
            1,
            "must get AC in secret, but gets WA on secret/1",
        ),
        (
            "groups.secret = 'TLE'",
            1,
            "must get TLE in secret, but gets WA on secret/1",
        ),
        (
            "groups.sample = 'WA'",
            1,
            "must get WA in sample, but gets AC",
        ),
        (
            "groups.sample = [0, 29]",
            1,
            "must get a score of 0 to 29 in sample, but gets 30",
        ),
        ("groups.secrt = 'AC'", 2, "did you mean `secret`?"),
        ("groups.secret = 'fine'", 2, "one of AC, WA"),
        ("score = [40, 20]", 2, "problem.toml:9"),
        (
            "[[submission]]\npath = 'wrong_answer/thre.c'",
            0,
            "did you mean `wrong_answer/three.c`?",
        ),
    ] {
        let config = format!("{GROUPS}[[submission]]\npath = 'wrong_answer/three.c'\n{keys}");
        folder
            .write("sum/problem.toml", config)
            .judge("verify sum")
            .expect(status, &[phrase]);
    }
    folder.write(
        "sum/problem.toml",
        "[[submission]]\npath = 'accepted/sum.c'\nscore = 1",
    );
    folder
        .judge("verify sum")
        .expect(2, &["needs a scored problem"]);
}

#[test]
fn a_declared_group_is_judged_even_after_a_timeout() {
    let config = "[[group]]\nname = 'secret'\n[[submission]]\npath = 'time_limit_exceeded/a.c'\ngroups.secret = 'AC'";
    let folder = with_solutions(config);
    let source = SUM_C.replace(
        "a + b",
        "({ for (volatile int i = 0; a == 1 && clock() < 5 * CLOCKS_PER_SEC; i++); 0LL; })",
    );
    folder.write(
        "sum/submissions/time_limit_exceeded/a.c",
        format!("#include <time.h>\n{source}"),
    );
    let shown = [
        "must get AC in secret, but gets WA on secret/1",
        "the limit of 200 ms",
        "slowest test",
        " ms  ",
    ];
    folder
        .judge("verify sum --time-limit 200ms")
        .expect(1, &shown);
}

#[test]
fn example_outputs_test_the_checker_and_survive_conversion() {
    let folder = with_solutions("[checker]\nbuiltin = 'floats'\ntolerance = 0.01");
    for (name, output) in [
        ("valid_output/near", "\u{feff}3.001\r\n"),
        ("invalid_output/far", "3.5\n"),
    ] {
        for (extension, text) in [("in", "1 2\n"), ("ans", "3\n"), ("out", output)] {
            folder.write(&format!("sum/tests/{name}.{extension}"), text);
        }
    }
    let judged = folder.judge("run sum sum.c --json").expect(0, &[]).json();
    assert_eq!(judged["tests"].as_array().unwrap().len(), 2);
    folder.write("sum/statement.md", "Add two numbers.\n");
    folder.judge("export sum sum.zip").expect(0, &[]);
    folder.judge("import sum.zip copy").expect(0, &[]);
    // The export's stand-in validator accepts anything, which is an error in our own format.
    for (problem, status) in [("sum", 0), ("sum.zip", 0), ("copy", 1)] {
        folder
            .judge(&format!("verify {problem}"))
            .expect(status, &["right about 2 example outputs"]);
    }
    folder
        .judge("export sum old.zip --format legacy")
        .expect(0, &["example outputs are left out"]);

    folder.edit("sum/problem.toml", "0.01", "0.9");
    folder
        .judge("verify sum")
        .expect(1, &["must reject invalid_output/far"]);
    folder.edit("sum/problem.toml", "0.9", "1e-9");
    folder
        .judge("verify sum")
        .expect(1, &["must accept valid_output/near"]);
    folder
        .remove("sum/tests/valid_output/near.ans")
        .remove("sum/tests/invalid_output/far.out");
    folder.judge("verify sum").expect(
        0,
        &[
            "near.out: this example is ignored",
            "far.in: not part of an example",
        ],
    );
}
