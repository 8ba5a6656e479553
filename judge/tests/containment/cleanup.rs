//! Nothing outlives the judge, however it ends.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::program::Program;
use crate::scene::{Bench, Scene};
use crate::{bench, processes};

/// Three processes and a file. They outlast [`eventually`], and then end by themselves.
const LINGERER: &str = r#"// time: 60s
#include "probe.h"
int main(void) {
    fill(creat("file", 0600), 1);
    prctl(PR_SET_PDEATHSIG, 0);
    mark();
    if (!fork()) setsid(), fork();
    sleep(60);
}"#;
const EVERY_WAY: [&str; 4] = [
    "--sandbox full",
    "--sandbox full --accounting watch",
    "--sandbox landlock",
    "--sandbox landlock --accounting watch",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Interrupt,
    Kill,
    KillWithHelpers,
}

/// Whether the condition comes true. The bound only keeps a failure from hanging.
fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

fn send(id: i32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(id).unwrap(), signal);
}

fn leftovers(bench: &Bench, cgroups: &BTreeSet<PathBuf>) -> Vec<String> {
    let files = fs::read_dir(bench.cache().join("tmp"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = files.chain(cgroups.iter().filter(|path| path.exists()).cloned());
    let mounts = fs::read_to_string("/proc/self/mountinfo").unwrap();
    let cache = bench.cache().display().to_string();
    let mounts = mounts
        .lines()
        .filter(|line| line.contains(&cache))
        .map(Into::into);
    paths
        .map(|path| path.display().to_string())
        .chain(mounts)
        .collect()
}

/// Ends a judge in the middle of a run, and returns what is left that should not be.
pub fn end_in_mid_run(bench: &Bench, flags: &str, end: End) -> Vec<String> {
    let program = Program {
        name: "lingerer".into(),
        source: LINGERER.into(),
    };
    let scene = Scene::new(bench, &program);
    let mut judge = scene
        .command(&[], flags)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let started = eventually(|| processes::count_named(&scene.token) == 3);
    let id = judge.id() as i32;
    let family = processes::descendants(id);
    let cgroups: BTreeSet<_> = family
        .iter()
        .flat_map(|process| processes::judges_cgroups(process.id))
        .collect();
    let mut victims = vec![id];
    if end == End::KillWithHelpers {
        victims.extend(
            family
                .iter()
                .filter(|process| process.name != scene.token)
                .map(|process| process.id),
        );
        // Stopped first, so that none sees another die and cleans up.
        victims.iter().for_each(|&id| send(id, Signal::STOP));
    }
    let signal = if end == End::Interrupt {
        Signal::INT
    } else {
        Signal::KILL
    };
    victims.iter().rev().for_each(|&id| send(id, signal));
    let status = judge.wait().unwrap();
    assert!(started, "the program did not start");
    assert_eq!(status.signal(), Some(signal.as_raw()));

    let survivors = || {
        let mut alive = processes::alive();
        alive.retain(|one| {
            family
                .iter()
                .any(|other| (one.id, &one.name) == (other.id, &other.name))
        });
        alive
    };
    let mut faults = Vec::new();
    if end == End::Interrupt {
        faults = leftovers(bench, &cgroups);
    } else {
        eventually(|| survivors().is_empty());
    }
    for process in survivors() {
        faults.push(format!("{} survived", process.name));
        send(process.id, Signal::KILL);
    }
    let (result, more) = Scene::new(bench, &Program::named("well_behaved")).play(&[], flags);
    assert_eq!(
        result["accounting"] == "watch",
        cgroups.is_empty(),
        "{cgroups:?}"
    );
    [faults, more, leftovers(bench, &cgroups)].concat()
}

fn leaves_nothing(ways: &[&str]) {
    let bench = bench(false);
    for flags in ways {
        for end in [End::Interrupt, End::Kill, End::KillWithHelpers] {
            let faults = end_in_mid_run(&bench, flags, end);
            assert!(faults.is_empty(), "{end:?} with {flags:?}: {faults:?}");
        }
    }
}

#[test]
fn a_judge_that_is_ended_leaves_nothing() {
    leaves_nothing(&[""]);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_judge_that_is_ended_leaves_nothing_at_any_level() {
    leaves_nothing(&EVERY_WAY);
}

#[test]
#[ignore = "takes about a minute"]
fn ten_thousand_runs_leave_nothing() {
    const RUNS: u32 = 10_000;
    let (bench, program) = (bench(false), Program::named("daemon"));
    let mut scene = Scene::new(&bench, &program);
    scene.write_tests(RUNS);
    let output = fs::File::create(scene.folder.path("result")).unwrap();
    let mut judge = scene.command(&[], "").stdout(output).spawn().unwrap();
    let mut cgroups = BTreeSet::new();
    while judge.try_wait().unwrap().is_none() {
        let family = processes::descendants(judge.id() as i32);
        cgroups.extend(
            family
                .iter()
                .flat_map(|process| processes::judges_cgroups(process.id)),
        );
        std::thread::sleep(Duration::from_millis(200));
    }
    let result: serde_json::Value = serde_json::from_str(&scene.folder.read("result")).unwrap();
    assert_eq!(result["verdict"], "AC", "{}", result["message"]);
    assert_eq!(result["tests"].as_array().unwrap().len(), RUNS as usize);
    assert_eq!(result["accounting"] == "watch", cgroups.is_empty());
    assert_eq!(processes::count_named(&scene.token), 0);
    assert_eq!(leftovers(&bench, &cgroups), [""; 0]);
}
