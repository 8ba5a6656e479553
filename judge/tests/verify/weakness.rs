//! `verify` names the weakness of a problem in C++ with testlib that has no error.
//!
//! The problem asks for a shortest path from 0 to n in steps of at most 1000.

use crate::common::Folder;

const CONFIG: &str = "validator = 'validator.cpp'
[checker]
program = 'check.cpp'
protocol = 'testlib'
[[group]]
name = 'secret/1'
points = 30
[[group]]
name = 'secret/2'
points = 70
";
const VALIDATOR: &str = r#"#include "testlib.h"
int main(int argc, char **argv) {
    registerValidation(argc, argv);
    inf.readInt(1, validator.group() == "1" ? 100 : 100000, "n");
    inf.readEoln();
    inf.readEof();
}"#;
const OPTIMALITY: &str = r#"if (steps > ans.readInt(1, 100000, "best")) quitf(_wa, "too long");"#;
const CHECKER: &str = r#"#include "testlib.h"
int main(int argc, char **argv) {
    registerTestlibCmd(argc, argv);
    int left = inf.readInt(1, 100000, "n"), steps = ouf.readInt(1, 100000, "steps");
    for (int i = 0; i < steps; i++) left -= ouf.readInt(1, 1000, "step");
    if (left != 0 || !ouf.seekEof()) quitf(_wa, "does not end at n");
    OPTIMALITY
    quitf(_ok, "fine");
}"#;

/// A solution that takes steps of this length, and prints nothing if n is above `most`.
fn solution(step: u32, most: u32) -> String {
    format!(
        r#"#include <stdio.h>
int main(void) {{ int n; if (scanf("%d", &n) != 1 || n > {most}) return 0;
    printf("%d\n", (n + {step} - 1) / {step});
    for (; n > 0; n -= {step}) printf("%d\n", n < {step} ? n : {step}); }}"#
    )
}

fn write_test<'a>(folder: &'a Folder, name: &str, n: usize) -> &'a Folder {
    let steps = (0..n)
        .step_by(1000)
        .map(|at| format!("{}\n", (n - at).min(1000)));
    let answer = format!("{}\n{}", n.div_ceil(1000), String::from_iter(steps));
    folder
        .write(&format!("p/tests/{name}.in"), format!("{n}\n"))
        .write(&format!("p/tests/{name}.ans"), answer)
}

/// The problem without a weakness. `JUDGE_TEST_TESTLIB` may name a real `testlib.h`.
fn strong_problem() -> Folder {
    let mock = || include_str!("mock_testlib.h").to_owned();
    let real = |path| std::fs::read_to_string(path).unwrap();
    let folder = Folder::new();
    folder
        .write(
            "p/testlib.h",
            std::env::var_os("JUDGE_TEST_TESTLIB").map_or_else(mock, real),
        )
        .write("p/problem.toml", CONFIG)
        .write("p/statement.md", "Print a shortest path.\n")
        .write("p/validator.cpp", VALIDATOR)
        .write("p/check.cpp", CHECKER.replace("OPTIMALITY", OPTIMALITY))
        .write("p/submissions/accepted/full.c", solution(1000, 100_000))
        .write("p/submissions/rejected/small.c", solution(1000, 100))
        .write("p/tests/invalid_output/long.out", "2\n1 1\n");
    for (name, n) in [
        ("sample/1", 7),
        ("secret/1/least", 1),
        ("secret/1/most", 100),
        ("secret/2/some", 2000),
        ("secret/2/most", 100_000),
        ("invalid_output/long", 2),
    ] {
        write_test(&folder, name, n);
    }
    folder
}

/// Asserts the exit status, and that the findings are exactly those that start with these phrases.
#[track_caller]
fn assert_only(folder: &Folder, status: i32, starts: &[&str]) {
    let report = folder.judge("verify p --json").expect(status, &[]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let found = Vec::from_iter(findings.map(|finding| finding["message"].as_str().unwrap()));
    let fits = found
        .iter()
        .zip(starts)
        .all(|(message, start)| message.starts_with(start));
    assert!(fits && found.len() == starts.len(), "{found:#?}");
}

#[test]
#[ignore = "needs g++"]
fn small_tests_and_no_wrong_solution() {
    let folder = strong_problem();
    assert_only(&folder, 0, &[]);
    folder
        .remove("p/tests/secret/2/most.in")
        .remove("p/tests/secret/2/most.ans")
        .remove("p/submissions/rejected/small.c");
    let no_wrong = "there is no wrong solution";
    assert_only(
        &folder,
        0,
        &[
            "no test reaches the upper bound of `n`, 100000, in the group secret/2",
            no_wrong,
        ],
    );

    let header = include_str!("mock_testlib.h");
    folder.write("p/testlib.h", format!("#define BEFORE_2024\n{header}"));
    assert_only(
        &folder,
        0,
        &[
            "no test reaches the upper bound of `n`, in the group secret/2",
            no_wrong,
        ],
    );
}

#[test]
#[ignore = "needs g++"]
fn a_large_test_in_the_small_subtask() {
    let folder = strong_problem();
    folder.write("large.in", "5000\n");
    folder
        .judge("add-test p large.in --name secret/1/large")
        .expect(1, &["--group 1"]);
    write_test(&folder, "secret/1/large", 5000)
        .write("p/submissions/rejected/small.c", solution(1000, 5000));
    assert_only(
        &folder,
        0,
        &["secret/1/large is not a valid input for the group secret/1"],
    );

    folder.edit("p/validator.cpp", "\"1\"", "\"small\"");
    assert_only(
        &folder,
        0,
        &["the tests may be validated without their group"],
    );
    folder.edit(
        "p/validator.cpp",
        "validator.group() == \"small\" ? 100 : ",
        "",
    );
    assert_only(
        &folder,
        0,
        &["the tests of the groups secret/1, secret/2 are validated without their group"],
    );
}

#[test]
#[ignore = "needs g++"]
fn a_checker_that_accepts_longer_paths() {
    let folder = strong_problem();
    folder.edit("p/check.cpp", OPTIMALITY, "");
    assert_only(&folder, 1, &["the checker must reject invalid_output/long"]);

    // A malformed output shows nothing about optimality.
    folder.write("p/tests/invalid_output/long.out", "no\n");
    let untested = "the checker ignores the jury's answer, and nothing shows that the checker refuses an output that is well-formed but wrong, such as one that is not optimal";
    assert_only(&folder, 0, &[untested]);

    folder.write(
        "p/submissions/wrong_answer/short_steps.c",
        solution(500, 100_000),
    );
    let lenient = "the checker may be too lenient: it accepts the output of wrong_answer/short_steps.c, which differs from the answer on secret/2/most";
    assert_only(
        &folder,
        1,
        &["wrong_answer/short_steps.c must get WA", lenient, untested],
    );
}

#[test]
#[ignore = "needs g++"]
fn a_solution_for_the_small_subtask_that_scores_nothing() {
    let folder = strong_problem();
    folder.write("p/submissions/rejected/small.c", solution(1000, 99));
    let unscored = "no partial solution scores in the group secret/1";
    assert_only(
        &folder,
        0,
        &[
            "rejected/small.c scores 0, so it solves no subtask: it gets PE on secret/1/most",
            unscored,
        ],
    );

    let declaration = "[[submission]]\npath = 'rejected/small.c'\nscore = 30";
    folder.write("p/problem.toml", format!("{CONFIG}{declaration}"));
    assert_only(
        &folder,
        1,
        &[
            "rejected/small.c must get a score of 30, but gets 0",
            unscored,
        ],
    );
}

#[test]
#[ignore = "needs g++"]
fn a_checker_that_asks_gets_its_group() {
    let folder = strong_problem();
    let lenient_in_second = format!("if (!(checker.group() == \"2\")) {OPTIMALITY}");
    folder
        .edit("p/check.cpp", OPTIMALITY, &lenient_in_second)
        .write("short_steps.c", solution(500, 100_000));
    assert_only(&folder, 0, &[]);
    folder.judge("run p short_steps.c").expect(0, &[]);
}

#[test]
#[ignore = "needs g++"]
fn a_validator_that_refuses_the_flags_still_passes() {
    let folder = strong_problem();
    let header = include_str!("mock_testlib.h").replace(
        "inf.file = stdin;",
        "inf.file = stdin; if (argc > 3) abort();",
    );
    folder.write("p/testlib.h", header);
    folder.judge("verify p").expect(0, &["0 errors"]);
}
