//! `judge harden` finds what the tests miss.
//!
//! The problem asks for the sum of 1 to n, or of 1 to 20 if n is 13. It has so few valid inputs
//! that a search ends by trying them all, however slow the host is.

mod common;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::Folder;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

const HARDEN: &str = "harden p --for 30m --seed 1";
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    char end;
    if (scanf("%d%c", &n, &end) != 2 || end != '\n' || getchar() != EOF) return 1;
    rewind(stdin);
    if (getchar() < '1') return 1;
    printf("bound\tn\t%d\t%d\t1\t100000\n", n == 1, n == 100000);
    return !(n <= 16 || n == 100000);
}"#;
const SOLUTION: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    scanf("%d", &n);
    if (n == 13) n = 20;
    long long sum = 0;
    for (int i = 1; i <= n; i++) sum += i;
    printf("%lld\n", sum);
}"#;

fn weak_problem() -> Folder {
    let folder = Folder::new();
    folder
        .write(
            "p/problem.toml",
            "validator = 'validator.c'\nreference = 'accepted/loop.c'\n",
        )
        .write("p/validator.c", VALIDATOR)
        .write("p/submissions/accepted/loop.c", SOLUTION)
        .write("p/tests/sample/1.in", "3\n")
        .write("p/tests/sample/1.ans", "6\n");
    folder
}

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap()
}

fn inputs(report: &Value) -> Vec<&str> {
    let found = list(report, "found").iter();
    found.map(|test| test["input"].as_str().unwrap()).collect()
}

fn harden(folder: &Folder, flags: &str, status: i32) -> Value {
    let output = folder.judge(&format!("{HARDEN} --json {flags}"));
    output.expect(status, &[]).json()
}

#[test]
fn gaps_are_found_and_saved_only_on_request() {
    let folder = weak_problem();
    let wrong = SOLUTION.replace("n == 13", "n == 13 || n == 7");
    folder.write("p/submissions/wrong_answer/seven.c", wrong);
    let before = folder.snapshot("p");
    let report = harden(&folder, "--keep kept", 1);
    assert_eq!(folder.snapshot("p"), before);
    assert_eq!(report["added"], json!([]));
    assert_eq!(folder.read("kept/found/01.in"), inputs(&report)[0]);
    for input in ["1\n", "7\n", "13\n", "100000\n"] {
        assert!(inputs(&report).contains(&input), "{input}: {report}");
    }
    let closed = report["found"].to_string();
    for gap in [
        "\"int sum = 0;\"",
        "seven.c",
        "the upper bound of `n`, 100000",
    ] {
        assert!(closed.contains(gap), "{gap}: {closed}");
    }
    // Starting at 0 changes nothing, and neither does a `static` that is used once.
    let survivors = list(&report, "survivors");
    let from = "for (int i = 1; i <= n; i++) sum += i;";
    let to = from.replace('1', "0");
    assert_eq!(
        survivors[1],
        json!({"path": "accepted/loop.c", "line": 7, "from": from, "to": to})
    );
    assert_eq!(survivors[0]["to"], "static long long sum = 0;");
    assert_eq!(survivors.len(), 2, "{report}");
    assert_eq!(
        report["caught_after"],
        report["mutants"].as_u64().unwrap() - 2
    );

    let saved = harden(&folder, "--save", 0);
    assert_eq!(list(&saved, "added").len(), inputs(&saved).len());
    folder.judge("verify p").expect(0, &[]);
    let again = harden(&folder, "", 0);
    assert_eq!(again["caught_before"], report["caught_after"]);
    assert_eq!(again["found"], json!([]));
}

#[test]
fn a_disagreement_comes_first_and_is_never_saved() {
    let folder = weak_problem();
    let other = SOLUTION.replace("if (n == 13) n = 20;", "");
    folder.write("p/submissions/accepted/plain.c", other);
    let output = folder.judge(&format!("{HARDEN} --save"));
    output.expect(
        1,
        &["accepted/plain.c gets WA", "input:\n      13\n", "Added"],
    );
    assert!(output.stdout.starts_with("The accepted solutions disagree"));
    let files = folder.snapshot("p/tests");
    assert!(!files.values().flatten().any(|bytes| bytes == b"13\n"));
}

#[test]
fn outputs_that_a_lenient_checker_accepts_are_shown() {
    let folder = weak_problem();
    let checker = r#"#include <stdio.h>
        int main(int count, char **args) {
            long long output = 0, answer = 0;
            scanf("%lld", &output);
            fscanf(fopen(args[2], "r"), "%lld", &answer);
            return output >= answer ? 42 : 43;
        }"#;
    let config =
        folder.read("p/problem.toml") + "[checker]\nprogram = 'check.c'\nprotocol = 'icpc'";
    folder
        .write("p/check.c", checker)
        .write("p/problem.toml", config);
    let report = harden(&folder, "", 1);
    let smallest = &list(&report, "accepted_outputs")[0];
    let number = |key: &str| {
        smallest[key]
            .as_str()
            .unwrap()
            .trim()
            .parse::<i64>()
            .unwrap()
    };
    assert!(
        number("output") > number("answer") && number("output") < 10,
        "{smallest}"
    );
}

#[test]
fn mutants_that_hang_flood_or_do_not_compile_harm_nothing() {
    let folder = weak_problem();
    // Without its step each loop is endless, and an `enum` needs a constant.
    let solution = r#"#include <stdio.h>
int main(void) {
    volatile int n, spaces = 0;
    scanf("%d", &n);
    while (spaces < 2) { putchar(' '); spaces++; }
    while (spaces > 0) { spaces--; }
    enum { ONE = 2 - 1 };
    printf("%lld\n", n * (n + 1LL) / 2);
}"#;
    folder.write("p/submissions/accepted/loop.c", solution);
    let config = folder.read("p/problem.toml") + "[limits]\ntime = '100s'\n";
    folder.write("p/problem.toml", config);
    let report = harden(&folder, "", 1);
    assert_eq!(
        (&report["warnings"], &report["untried"]),
        (&json!([]), &json!(0))
    );
    assert!(report["caught_before"].as_u64() > Some(10), "{report}");
    let survivors = report["survivors"].to_string();
    for gone in ["{ putchar(' '); }", "> 0) { }", "ONE"] {
        assert!(!survivors.contains(gone), "{survivors}");
    }
}

#[test]
fn an_interrupted_save_changes_nothing() {
    let folder = weak_problem();
    // Saving runs this on the new tests, where it keeps the command waiting.
    let slow = "#include <stdio.h>\n#include <unistd.h>\nint main(void) { if (getchar() != '3') sleep(60); }";
    folder.write("p/submissions/wrong_answer/slow.c", slow);
    let config = folder.read("p/problem.toml") + "[limits]\ntime = '60s'\n";
    folder.write("p/problem.toml", config);
    let before = folder.snapshot("p");
    let mut command = folder.command(&format!("{HARDEN} --save"));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Found")));
    while folder.snapshot("p") == before {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(folder.snapshot("p"), before);
}

const GENERATOR: &str = r#"#include <stdio.h>
int main(int count, char **args) { puts(args[count - 1]); }"#;

#[test]
fn without_a_validator_only_the_generators_are_trusted() {
    let folder = weak_problem();
    let config = "[[generate]]\nname = 'secret/n'\nprogram = 'echo.c'\nargs = '{12..13}'\n";
    folder
        .write("p/echo.c", GENERATOR)
        .write("p/problem.toml", config);
    let report = harden(&folder, "", 1);
    assert_eq!(report["inputs"], 2);
    assert!(inputs(&report).contains(&"13\n"), "{report}");
    assert!(
        report["warnings"]
            .to_string()
            .contains("without a validator")
    );
}

#[test]
fn a_package_for_bapctools_lends_its_generators_but_is_not_changed() {
    let folder = Folder::new();
    let described =
        "data:\n  secret:\n    data:\n      - a: echo.c 13\n      - b: {generate: gone.c 1}\n";
    folder
        .write("p/problem.yaml", "name: Sum\n")
        .write("p/.timelimit", "1\n")
        .write("p/generators/generators.yaml", described)
        .write("p/generators/echo.c", GENERATOR)
        .write("p/submissions/accepted/loop.c", SOLUTION)
        .write("p/data/secret/1.in", "3\n")
        .write("p/data/secret/1.ans", "6\n");
    assert_eq!(inputs(&harden(&folder, "", 1)), ["13\n"]);
    folder
        .judge(&format!("{HARDEN} --save"))
        .expect(2, &["judge import"]);
}

#[test]
fn a_scored_problem_gets_tests_in_its_widest_group() {
    let folder = weak_problem();
    let groups = "[[group]]\nname = 'secret/all'\npoints = 70\n[[group]]\nname = 'secret/tiny'\npoints = 30\n";
    let config = folder.read("p/problem.toml") + groups;
    folder
        .write("p/problem.toml", config)
        .write("p/tests/secret/all/1.in", "10\n")
        .write("p/tests/secret/all/1.ans", "55\n")
        .write("p/tests/secret/tiny/1.in", "2\n")
        .write("p/tests/secret/tiny/1.ans", "3\n");
    let report = harden(&folder, "--save", 0);
    assert_eq!(list(&report, "added")[0]["name"], "secret/all/02");
}

/// The solution must test for 13 in its second line.
fn assert_is_mutated(file: &str, solution: &str) {
    let folder = weak_problem();
    folder
        .remove("p/submissions/accepted/loop.c")
        .edit("p/problem.toml", "loop.c", file)
        .write(
            &format!("p/submissions/accepted/{file}"),
            solution.replace('\n', "\r\n"),
        );
    let report = harden(&folder, "", 1);
    assert_eq!(
        (&report["warnings"], &report["untried"]),
        (&json!([]), &json!(0))
    );
    let mut found = list(&report, "found").iter();
    let thirteen = found.find(|test| test["input"] == "13\n").unwrap();
    assert!(
        list(thirteen, "closes").iter().any(|gap| gap["line"] == 2),
        "{report}"
    );
    assert!(report["caught_before"].as_u64() > Some(5), "{report}");
}

#[test]
fn rust_is_mutated() {
    let solution = "fn main() { let mut n: u64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
        if n == 13 { n = 20; }
        println!(\"{}\", (1..=n).fold([0; 1][0], |sum, i| sum + i)); }";
    assert_is_mutated("a.rs", solution);
}

#[test]
#[ignore = "needs g++"]
fn cpp_is_mutated() {
    let solution = "#include <iostream>
        int main() { long long n; std::cin >> n; if (n == 13) n = 20;
        std::cout << n * (n + 1) / 2 << '\\n'; }";
    assert_is_mutated("a.cpp", solution);
}

#[test]
#[ignore = "needs Python"]
fn python_is_mutated() {
    assert_is_mutated(
        "a.py",
        "n = int(input())\nif n == 13: n = 20\nprint(n * (n + 1) // 2)\n",
    );
}

#[test]
#[ignore = "needs Java"]
fn java_is_mutated() {
    let solution = "public class A { public static void main(String[] args) { long n = new java.util.Scanner(System.in).nextLong();
        if (n == 13) n = 20;
        System.out.println(n * (n + 1) / 2); } }";
    assert_is_mutated("A.java", solution);
}
