//! A problem's own checker, in each protocol.

mod common;

use common::{Folder, SUM_C};

fn with_checker(file: &str, protocol: &str, source: &str) -> Folder {
    let folder = Folder::with_sum(&format!(
        "[checker]\nprogram = '{file}'\nprotocol = '{protocol}'"
    ));
    folder.write(&format!("sum/{file}"), source);
    folder
}

#[test]
fn a_rust_checker_uses_the_library_in_every_protocol() {
    for protocol in ["Testlib", "Icpc", "Cms", "Hustoj"] {
        let source = format!(
            r#"use checker::{{Outcome, Protocol}};
            fn main() {{
                checker::check(Protocol::{protocol}, |_, output, answer| {{
                    let (found, wanted): (i64, i64) = (output.int("sum", ..)?, answer.int("sum", ..)?);
                    assert!(found != 0, "a bug");
                    output.ensure((found - wanted).abs() <= 1, "far off")?;
                    Ok(if found == wanted {{ Outcome::accepted() }} else {{ Outcome::partial(0.5, "near") }})
                }})
            }}"#
        );
        let folder = with_checker("check.rs", &protocol.to_lowercase(), &source);
        folder.judge("run sum sum.c").expect(0, &[]);
        folder
            .write("far.c", SUM_C.replace("a + b", "a + b + 5"))
            .judge("run sum far.c")
            .expect(1, &["WA", "far off"]);
        folder
            .write("zero", "0")
            .judge("check sum sample/1 zero")
            .expect(3, &["JE"]);
        let near = folder
            .write("near", "4")
            .judge("check sum sample/1 near --json")
            .expect(1, &[])
            .json();
        assert_eq!(
            near["score"].as_f64(),
            (protocol != "Hustoj").then_some(0.5),
            "{protocol}: {near}"
        );
    }
}

#[test]
fn what_a_protocol_does_not_define_is_a_judge_error() {
    let cases = [
        ("testlib", "exit 0", "AC"),
        ("testlib", "exit 1", "WA"),
        ("testlib", "exit 8", "PE"),
        ("testlib", "exit 3", "JE"),
        ("testlib", "exit 42", "JE"),
        ("testlib", "echo 'partially correct (0)' >&2", "WA"),
        (
            "testlib",
            "echo 'Traceback (most recent call last):' >&2; exit 1",
            "JE",
        ),
        ("icpc", "cmp -s - $2 && test -d $3 && exit 42", "AC"),
        ("testlib", "if then", "JE"),
        (
            "testlib",
            "echo 'wrong answer found std::bad_alloc' >&2; exit 1",
            "WA",
        ),
        ("icpc", "exit 43", "WA"),
        ("icpc", "exit 0", "JE"),
        (
            "icpc",
            "mkfifo $3/judgemessage.txt; ln -s $1 $3/score.txt; exit 43",
            "WA",
        ),
        ("cms", "cmp -s $2 $3 && echo 1.0", "AC"),
        ("cms", "echo 0", "WA"),
        ("cms", "echo 1; exit 1", "JE"),
        ("cms", "echo nan", "JE"),
        ("cms", "echo 2", "JE"),
        ("cms", "true", "JE"),
        ("hustoj", "exit 9", "WA"),
        ("hustoj", "kill -SEGV $$", "JE"),
        ("hustoj", "no_such_command", "JE"),
        ("hustoj", "head -c 600000000 /dev/zero", "JE"),
    ];
    for (protocol, script, verdict) in cases {
        let folder = with_checker("check", protocol, &format!("#!/bin/sh\n{script}\n"));
        let result = folder.judge("run sum sum.c --json --tests sample").json();
        assert_eq!(result["verdict"], verdict, "{protocol}: {script}: {result}");
    }
}

#[test]
fn a_checker_that_hangs_or_does_not_compile_is_a_judge_error() {
    with_checker("check", "hustoj", "#!/bin/sh\nsleep 60\n")
        .judge("run sum sum.c")
        .expect(3, &["the checker was idle"]);
    with_checker("check.c", "testlib", "nonsense")
        .judge("run sum sum.c")
        .expect(3, &["check.c does not compile"]);
}

#[test]
fn a_judge_error_outranks_an_earlier_failure() {
    let folder = with_checker(
        "check",
        "testlib",
        "#!/bin/sh\ngrep -q 42 $3 && exit 3; exit 1\n",
    );
    folder.judge("run sum sum.c").expect(1, &["WA"]);
    folder
        .judge("run sum sum.c --all")
        .expect(3, &["JE Judge error on secret/1"]);
}
