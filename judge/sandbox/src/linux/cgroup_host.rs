//! Finds a cgroup beneath which this process may make its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, access};
use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::cgroup::Parents;
use super::procfs::{self, Mount};
use crate::{Accounting, leftovers};

#[derive(Debug)]
pub struct Cgroups {
    pub parents: Parents,
    /// Where this process moved to make room, and must move back from.
    leaf: Option<(PathBuf, File)>,
}

/// This process's cgroup for a version 1 controller, or for `""` in the unified hierarchy.
fn own_cgroup(mounts: &[Mount], controller: &str) -> Option<PathBuf> {
    let has = |list: &str| list.split(',').any(|item| item == controller);
    let memberships = procfs::read("/proc/self/cgroup").ok()?;
    let path = memberships.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        has(controllers).then_some(Path::new(path))
    })?;
    let fits = |mount: &&Mount| match controller {
        "" => mount.kind == "cgroup2",
        _ => mount.kind == "cgroup" && has(&mount.options),
    };
    let mut candidates = mounts.iter().rev().filter(fits);
    candidates.find_map(|mount| Some(mount.point.join(path.strip_prefix(&mount.root).ok()?)))
}

fn writable(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

fn lists(file: PathBuf, word: &str) -> bool {
    procfs::read(file).is_ok_and(|text| text.split_ascii_whitespace().any(|item| item == word))
}

impl Cgroups {
    pub fn find() -> Result<Self> {
        let mounts = procfs::mounts().context("cannot read the mount table")?;
        let found = if let Some(memory) = own_cgroup(&mounts, "memory") {
            ensure!(
                writable(&memory),
                "this user may not write to {}",
                memory.display()
            );
            let other = |name| own_cgroup(&mounts, name).filter(|path| writable(path));
            let cpu = other("cpuacct").context("no writable cpuacct cgroup")?;
            let (memory, cpu, pids) = (memory.into(), cpu.into(), other("pids").map(Into::into));
            Self {
                parents: Parents::Split { memory, cpu, pids },
                leaf: None,
            }
        } else {
            let own = || own_cgroup(&mounts, "").context("no cgroup file system is mounted");
            let first = own()?;
            Self::unified(&first).or_else(|refusal| match join_scope(|| own().ok(), &first) {
                Some(scope) => Self::unified(&scope),
                None => Err(refusal),
            })?
        };
        for parent in found.parents.paths() {
            leftovers::abandoned(parent)
                .iter()
                .for_each(|path| remove_abandoned(path));
        }
        Ok(found)
    }

    /// A cgroup with processes cannot give controllers to its children, unless it is the root.
    fn unified(own: &Path) -> Result<Self> {
        let name = own.display();
        ensure!(writable(own), "this user may not write to {name}");
        ensure!(
            lists(own.join("cgroup.controllers"), "memory"),
            "{name} has no memory controller"
        );
        let control = own.join("cgroup.subtree_control");
        let mut found = Self {
            parents: Parents::Unified(own.into()),
            leaf: None,
        };
        if lists(control.clone(), "memory") {
            return Ok(found);
        }
        if !own.join("cgroup.type").exists() {
            bail!("the root cgroup does not hand the memory controller down");
        }
        let alone = procfs::read(own.join("cgroup.procs"))?.lines().count() == 1;
        ensure!(alone, "{name} holds other processes too");
        let (leaf, _) = found.leaf.insert(leftovers::claim(own)?);
        procfs::write(leaf.join("cgroup.procs"), "0").context("cannot move into a new cgroup")?;
        procfs::write(&control, "+memory").context("cannot enable the memory controller")?;
        let _ = procfs::write(&control, "+pids");
        Ok(found)
    }

    pub fn accounting(&self) -> Accounting {
        match self.parents {
            Parents::Unified(_) => Accounting::Cgroup2,
            Parents::Split { .. } => Accounting::Cgroup1,
        }
    }
}

impl Drop for Cgroups {
    fn drop(&mut self) {
        if let Some((leaf, _)) = &self.leaf
            && let Some(own) = leaf.parent()
        {
            let _ = procfs::write(own.join("cgroup.subtree_control"), "-memory -pids");
            let _ = procfs::write(own.join("cgroup.procs"), "0");
            let _ = fs::remove_dir(leaf);
        }
    }
}

/// Asks systemd to move this process into a scope of its own, with the cgroup delegated to it.
/// systemd removes the scope when it is empty.
fn join_scope(own: impl Fn() -> Option<PathBuf>, before: &Path) -> Option<PathBuf> {
    // A service's processes must stay where its manager can stop and limit them.
    if !Path::new("/run/systemd/system").exists() || before.extension()? != "scope" {
        return None;
    }
    let pid = std::process::id().to_string();
    let status = Command::new("busctl")
        .arg(if geteuid().is_root() {
            "--system"
        } else {
            "--user"
        })
        .args([
            "--timeout=2",
            "call",
            "org.freedesktop.systemd1",
            "/org/freedesktop/systemd1",
        ])
        .args([
            "org.freedesktop.systemd1.Manager",
            "StartTransientUnit",
            "ssa(sv)a(sa(sv))",
        ])
        .args([
            &format!("judge-{pid}.scope"),
            "fail",
            "3",
            "PIDs",
            "au",
            "1",
            &pid,
        ])
        .args([
            "Delegate",
            "b",
            "true",
            "CollectMode",
            "s",
            "inactive-or-failed",
            "0",
        ])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    let deadline = Instant::now() + Duration::from_secs(2);
    while status.as_ref().is_ok_and(|status| status.success()) && Instant::now() < deadline {
        match own()? {
            scope if scope != before => return Some(scope),
            _ => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    None
}

/// Removes the cgroups of a judge that was killed together with its helpers, and what is left of
/// its programs in them.
fn remove_abandoned(path: &Path) {
    for child in fs::read_dir(path).into_iter().flatten().flatten() {
        if child.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_abandoned(&child.path());
        }
    }
    for _ in 0..100 {
        if fs::remove_dir(path).is_ok() {
            return;
        }
        let members = procfs::read(path.join("cgroup.procs")).unwrap_or_default();
        if members.is_empty() {
            return;
        }
        for pid in members
            .lines()
            .filter_map(|line| Pid::from_raw(line.parse().ok()?))
        {
            let _ = kill_process(pid, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
