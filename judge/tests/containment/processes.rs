//! What the host shows of the processes that a test started.

use std::fs;
use std::path::{Path, PathBuf};

fn read(path: String) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

pub struct Process {
    pub id: i32,
    pub name: String,
    parent: i32,
}

/// Every process that has not ended.
pub fn alive() -> Vec<Process> {
    let describe = |id: i32| {
        let stat = read(format!("/proc/{id}/stat"));
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        fields.next().filter(|state| !["Z", "X"].contains(state))?;
        let parent = fields.next()?.parse().ok()?;
        Some(Process {
            id,
            name: name.into(),
            parent,
        })
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries
        .filter_map(|entry| describe(entry.file_name().to_str()?.parse().ok()?))
        .collect()
}

pub fn count_named(name: &str) -> usize {
    alive()
        .iter()
        .filter(|process| process.name == name)
        .count()
}

pub fn descendants(root: i32) -> Vec<Process> {
    let (mut found, mut rest) = (Vec::<Process>::new(), alive());
    while let Some(index) = rest.iter().position(|process| {
        process.parent == root || found.iter().any(|known| known.id == process.parent)
    }) {
        found.push(rest.swap_remove(index));
    }
    found
}

/// The folders of the cgroups that a judge made for this process.
pub fn judges_cgroups(id: i32) -> Vec<PathBuf> {
    // Not the scope that systemd made for a judge, which systemd removes in its own time.
    let is_judges = |path: &&Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("judge-") && !name.ends_with(".scope")
    };
    let memberships = read(format!("/proc/{id}/cgroup"));
    let paths: Vec<&Path> = memberships
        .lines()
        .filter_map(|line| {
            Path::new(line.splitn(3, ':').nth(2)?)
                .ancestors()
                .find(is_judges)
        })
        .collect();
    let mounts = read("/proc/self/mountinfo".into());
    let mut folders = Vec::new();
    for mount in mounts.lines().filter(|line| line.contains(" - cgroup")) {
        let words: Vec<_> = mount.split(' ').collect();
        let (root, point) = (words[3], Path::new(words[4]));
        let below = paths.iter().flat_map(|path| path.strip_prefix(root));
        folders.extend(below.map(|path| point.join(path)));
    }
    folders.retain(|folder| folder.exists());
    folders
}
