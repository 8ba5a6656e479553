//! Mistakes in a problem or on the command line get one clear message and exit status 2.

mod common;

use common::Folder;

#[test]
fn a_fault_in_the_configuration_names_its_line_and_fix() {
    let cases = [
        ("title = 'x'\n[limits\n", 2, "not valid TOML"),
        ("\ntitel = 'x'", 2, "did you mean `title`?"),
        ("time_limit = 1", 1, "write `time` under [limits]"),
        ("title = “x”", 1, "straight quotes"),
        ("title = 3", 1, "text in quotes"),
        ("format = 2\nnew_key = 1", 1, "upgrade"),
        ("[limits]\n\nmemroy = 5", 3, "did you mean `memory`?"),
        ("[limits]\ntitle = 'x'", 2, "above the first [table]"),
        ("[limits]\ntime = 0", 2, "\"500ms\""),
        ("[limits]\ntime = -1", 2, "is not a time"),
        ("[limits]\ntime = 1000", 2, "\"1000ms\""),
        ("[limits]\ntime = nan", 2, "is not a time"),
        ("[limits]\nmemory = 'lots'", 2, "\"256MiB\""),
        ("[limits]\nmemory = 99999999999999999999", 2, "memory"),
        ("[limits.jaav]\ntime = 1", 1, "did you mean `java`?"),
        ("[checker]\nbuiltin = 'token'", 2, "did you mean `tokens`?"),
        ("[checker]\ntolerance = 1e-3", 2, "floats"),
        ("[checker]\nprogram = 'problem.toml'", 1, "protocol"),
        ("validator = '../sum.c'", 1, "leads out"),
        ("validator = 'missing.rs'", 1, "no such file"),
        ("reference = 'accepted/a.c'", 1, "submissions"),
        ("[generate]\nname = 'a'", 1, "[[generate]]"),
        ("[[generate]]\nname = '../a'", 2, "not a test name"),
        (
            "[[generate]]\nname = 'a'\nprogram = 'problem.toml'\nargs = '{sed}'",
            4,
            "{seed}",
        ),
    ];
    for (config, line, fix) in cases {
        let folder = Folder::with_sum(config);
        folder
            .judge("run sum sum.c")
            .expect(2, &[&format!("sum/problem.toml:{line}: "), fix]);
        let error = &folder.judge("run sum sum.c --json").expect(2, &[]).json()["error"];
        assert_eq!(
            (&error["file"], &error["line"]),
            (&"sum/problem.toml".into(), &line.into())
        );
    }
    Folder::with_sum("")
        .write("sum/problem.toml", b"\ntitle = '\xE9'")
        .judge("show sum")
        .expect(2, &[":2: not valid UTF-8"]);
}

#[test]
fn a_mistake_on_the_command_line_names_the_fix() {
    let folder = Folder::with_sum("");
    folder.write("notes.txt", "text");
    let cases = [
        ("run telsa", "did you mean `tesla`?"),
        ("run sum.c sum", "the problem comes first"),
        ("run sum sun.c", "did you mean `sum.c`?"),
        ("run sum notes.txt", "--language"),
        ("run sum sum.c --language c++", "did you mean `cpp`?"),
        ("run sum sum.c --tests nothing", "no test matches"),
        ("run sum sum.c --time-limit -1", "is not a time"),
        ("run sum sum.c --jobs 0", "from 1"),
        ("run sum", "no reference solution"),
        ("check sum - -", "only one"),
        ("check sum sample/1 missing", "missing: no such file"),
        ("list --problems nowhere", "nowhere"),
    ];
    for (arguments, fix) in cases {
        assert_eq!(folder.judge(arguments).expect(2, &[fix]).stdout, "");
        assert!(
            folder
                .judge(&format!("{arguments} --json"))
                .expect(2, &[])
                .json()["error"]["message"]
                .is_string()
        );
    }
}

#[test]
fn faults_in_the_tests_name_the_file() {
    let folder = Folder::with_sum("");
    folder
        .write("sum/tests/stray.ans", "")
        .judge("run sum sum.c")
        .expect(0, &["warning: sum/tests/stray.ans"]);
    folder
        .write("sum/tests/2.in", "")
        .judge("run sum sum.c")
        .expect(2, &["sum/tests/2.in", "add sum/tests/2.ans"]);
    std::os::unix::fs::symlink("../../sum.c", folder.path("sum/tests/2.ans")).unwrap();
    folder
        .judge("run sum sum.c")
        .expect(2, &["2.ans: leads out"]);
    folder
        .write("empty/problem.toml", "")
        .judge("run empty sum.c")
        .expect(2, &["has no tests", "add-test"]);
}
