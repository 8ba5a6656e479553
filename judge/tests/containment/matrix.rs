//! Every misbehaving program, at each level and with each kind of accounting.

use std::sync::Mutex;

use crate::bench;
use crate::program::Program;
use crate::scene::{Bench, Scene};

/// Many of the programs mostly sleep.
const AT_ONCE: usize = 4;

/// An empty `level` or `accounting` accepts whatever the host offers, short of no isolation.
fn contain_all(bench: &Bench, flags: &str, level: &str, accounting: &str) {
    let (queue, failures) = (Mutex::new(Program::all()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop();
    let work = || {
        while let Some(program) = next() {
            let (result, mut faults) = Scene::new(bench, &program).play(&[], flags);
            let is = |field: &str, wanted| {
                result[field]
                    .as_str()
                    .is_some_and(|used| used.starts_with(wanted))
            };
            if !is("isolation", level) || !is("accounting", accounting) {
                faults.push(format!("not the protection that was asked for: {result}"));
            }
            let named = faults
                .iter()
                .map(|fault| format!("{}: {fault}", program.name));
            failures.lock().unwrap().extend(named);
        }
    };
    let (result, _) = Scene::new(bench, &Program::named("well_behaved")).play(&[], flags);
    assert_eq!(result["verdict"], "AC", "{result}");
    assert_ne!(
        result["isolation"], "none",
        "this host offers no sandbox; see `judge doctor`"
    );
    std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    let failures = failures.into_inner().unwrap();
    assert!(
        failures.is_empty(),
        "with {flags:?}:\n{}",
        failures.join("\n")
    );
}

fn contain_at(bench: &Bench, level: &str, accounting: &str) {
    let flag = if accounting == "watch" {
        "watch"
    } else {
        "auto"
    };
    contain_all(
        bench,
        &format!("--sandbox {level} --accounting {flag}"),
        level,
        accounting,
    );
}

#[test]
fn at_the_level_that_the_host_offers() {
    contain_all(&bench(false), "", "", "");
}

#[test]
#[ignore = "needs user namespaces and a writable cgroup"]
fn at_full() {
    let bench = bench(false);
    contain_at(&bench, "full", "cgroup");
    contain_at(&bench, "full", "watch");
}

#[test]
#[ignore = "needs Landlock and a writable cgroup"]
fn at_landlock() {
    let bench = bench(false);
    contain_at(&bench, "landlock", "cgroup");
    contain_at(&bench, "landlock", "watch");
}

#[test]
#[ignore = "needs root to become another user, user namespaces and Landlock"]
fn as_an_ordinary_user() {
    let bench = bench(true);
    contain_at(&bench, "full", "watch");
    contain_at(&bench, "landlock", "watch");
}
