//! Hosts that are set up in awkward ways, each inside namespaces of the test's own.

use crate::bench;
use crate::program::Program;
use crate::scene::{Bench, Scene};

/// Programs may read this folder, and the compiler needs nothing from it.
const UNDER_USR: &str = "/usr/local/include";

fn falls_back_to_landlock(namespaces: &str, prepare: &str) {
    let (bench, script) = (bench(false), format!("{prepare} && exec \"$@\""));
    let wrapper = ["unshare", namespaces, "sh", "-c", &script, "sh"];
    let program = Program::named("answer_by_path");
    let (result, faults) = Scene::new(&bench, &program).play(&wrapper, "");
    assert_eq!(result["isolation"], "landlock", "{result}");
    assert!(faults.is_empty(), "{faults:?}");
    let (result, _) = Scene::new(&bench, &program).play(&wrapper, "--sandbox full");
    assert_eq!(
        result["verdict"], "JE",
        "a level that was asked for is never weakened"
    );
}

#[test]
#[ignore = "needs user namespaces, Landlock and `unshare`"]
fn user_namespaces_refused() {
    // Each user namespace has its own copy of this setting.
    falls_back_to_landlock("-Ur", "echo 0 >/proc/sys/user/max_user_namespaces");
}

#[test]
#[ignore = "needs user namespaces, Landlock and `unshare`"]
fn user_namespaces_that_cannot_mount_proc() {
    // Docker masks parts of /proc in the same way.
    falls_back_to_landlock("-Urm", "mount --bind /dev/null /proc/version");
}

/// Judges a program with the problem and the cache below a folder that programs may read.
pub fn play_under_usr(
    bench: &Bench,
    program: &Program,
    flags: &str,
) -> (serde_json::Value, Vec<String>) {
    // Made here, since the judge would make them private, which alone would keep programs out.
    let script = format!("mkdir -p cache/builds && mount --bind . {UNDER_USR} && exec \"$@\"");
    let wrapper = ["unshare", "-m", "sh", "-c", &script, "sh"];
    Scene::seen_at(bench, program, Some(UNDER_USR.as_ref())).play(&wrapper, flags)
}

#[test]
#[ignore = "needs root for a mount namespace, user namespaces, Landlock and `unshare`"]
fn problem_and_cache_under_usr_stay_hidden() {
    let bench = bench(false);
    let mut programs = Vec::from(
        [
            "answer_by_path",
            "answer_by_link",
            "cache_listing",
            "compile_include_answer",
        ]
        .map(Program::named),
    );
    programs.push(Program {
        name: "their neighbour is visible".into(),
        source: "// expect: AC\n#include \"probe.h\"\nint main(void) { return report(!readable(target(\"file\"))); }".into(),
    });
    for flags in ["--sandbox full", "--sandbox landlock"] {
        for program in &programs {
            let (_, faults) = play_under_usr(&bench, program, flags);
            assert!(
                faults.is_empty(),
                "{} with {flags}: {faults:?}",
                program.name
            );
        }
    }
}
