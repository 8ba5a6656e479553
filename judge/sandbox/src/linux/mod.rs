//! The `full` and `landlock` levels, with one module for each kernel mechanism.

mod allocations;
mod borrowed;
mod bpf;
pub mod cgroup;
pub mod cgroup_host;
pub mod identity;
mod init;
mod landlock;
mod layout;
mod mounts;
mod procfs;
mod program;
mod seccomp;
pub mod tree;
mod tripwire;
pub mod watch;

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use anyhow::{Context, Result};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use crate::wire::Config;
use crate::{Isolation, helper, os};
use borrowed::Stack;
use layout::Layout;

/// What a helper sets up once and every one of its boxes inherits.
pub struct Warm<'a> {
    config: &'a Config,
    layout: Layout,
    cgroup: Option<cgroup::Slot>,
    /// Whether programs run as another user than the judge's.
    change_user: bool,
    /// Where the syscall filter reports notable allocations.
    listener: Option<OwnedFd>,
    supervisor_stack: Stack,
    program_stack: Stack,
}

impl<'a> Warm<'a> {
    pub fn set_up(config: &'a Config, socket: &UnixStream) -> Result<Self> {
        let _ = rustix::thread::set_name(c"judge-sandbox");
        let full = config.isolation == Isolation::Full;
        let layout = Layout::plan(config);
        let cgroup = (config.cgroups.as_ref())
            .map(|parents| cgroup::Slot::create(parents, &config.limits))
            .transpose()
            .context("cannot make a cgroup")?;
        let change_user = full && identity::enter_namespaces(socket)?;
        if full {
            mounts::enter_root(&layout).context("cannot build the sandbox's root")?;
        }
        // Keeps programs of the same user out of the supervisor's memory and descriptors.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        forgo_huge_pages();
        // The filter forbids a later change.
        os::forbid_core_dumps()?;
        rustix::thread::set_no_new_privs(true)?;
        let listener = seccomp::install_warm(&seccomp::Needs {
            clone3: cgroup.as_ref().is_some_and(cgroup::Slot::is_unified),
            watched_mappings: cgroup.is_none(),
            tripwire: !full,
        })
        .context("cannot install the syscall filter")?;
        Ok(Self {
            config,
            layout,
            cgroup,
            change_user,
            listener,
            supervisor_stack: Stack::new()?,
            program_stack: Stack::new()?,
        })
    }

    fn is_full(&self) -> bool {
        self.config.isolation == Isolation::Full
    }

    /// Makes a box, and returns when it is gone.
    pub fn host_box(&self, control: &UnixStream, serial: u64) -> Result<()> {
        let fresh = if self.is_full() {
            libc::CLONE_NEWPID | libc::CLONE_NEWNS
        } else {
            0
        };
        let finished = AtomicBool::new(false);
        let mut job = || {
            helper::supervise(control, || init::supervise(self, control, serial));
            finished.store(true, SeqCst);
        };
        self.supervisor_stack
            .spawn(fresh, &mut job)
            .context("cannot start a sandbox")?;
        if !finished.load(SeqCst) {
            // It was killed, perhaps halfway through changing this process's memory.
            os::exit_at_once(1);
        }
        Ok(())
    }
}

/// Whether the running kernel is this version or a later one.
fn kernel_at_least(major: u32, minor: u32) -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release
        .split(['.', '-'])
        .map(|part| part.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= (major, minor)
}

/// Huge pages would make a sparsely used array cost far more on some hosts than on others.
pub fn forgo_huge_pages() {
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
