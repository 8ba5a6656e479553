//! File access and signals at the `landlock` level.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access as _, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};

use super::layout::{Access, DEVICES, Layout};

/// The rights known to this code. On an older kernel the syscall filter makes up for missing ones.
const KNOWN: ABI = ABI::V6;
/// What runtimes read to size themselves. `/proc/self` is the program's first process only.
const HOST_FACTS: [&str; 4] = ["/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"];

/// The kernel's version of Landlock: 0 without it.
pub fn version() -> i64 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory and makes nothing.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    }
    .max(0)
}

/// Confines this process and its descendants to the layout and the scratch folder.
pub fn confine(layout: &Layout, scratch: &Path) -> Result<()> {
    ensure!(
        version() > 0,
        "the kernel lacks Landlock, or it is turned off"
    );
    let mut readable: Vec<PathBuf> = HOST_FACTS.map(Into::into).into();
    readable.extend(layout.program.clone());
    for path in layout.paths(Access::Show) {
        around_hidden(path, layout, &mut readable);
    }
    let special = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(KNOWN))?
        .handle_access(AccessNet::from_all(KNOWN))?
        .scope(Scope::from_all(KNOWN))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(KNOWN)))?
        .add_rules(path_beneath_rules(
            DEVICES,
            AccessFs::ReadFile | AccessFs::WriteFile,
        ))?
        .add_rules(path_beneath_rules(
            [scratch],
            AccessFs::from_all(KNOWN) & !special,
        ))?
        .restrict_self()
        .context("cannot apply Landlock")?;
    ensure!(
        status.ruleset != RulesetStatus::NotEnforced,
        "Landlock was not enforced"
    );
    Ok(())
}

/// Landlock can only allow, so a folder with something hidden below is allowed piece by piece.
fn around_hidden(path: &Path, layout: &Layout, allowed: &mut Vec<PathBuf>) {
    if !layout
        .paths(Access::Hide)
        .any(|hidden| hidden.starts_with(path))
    {
        return allowed.push(path.to_owned());
    }
    if layout.paths(Access::Hide).any(|hidden| hidden == path) {
        return;
    }
    for entry in std::fs::read_dir(path).into_iter().flatten().flatten() {
        // A rule on a link would apply to its target, wherever that is.
        if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            around_hidden(&entry.path(), layout, allowed);
        }
    }
}
