//! The process that becomes the program: gives up its rights, waits for a command, executes it.

use std::ffi::{CString, OsString};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::process::{Resource, Signal};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::{Warm, cgroup, identity, landlock, procfs, seccomp};
use crate::helper::await_command;
use crate::os;
use crate::wire::{self, Launch, Start};

/// Tasks that the user's other programs may start during a run, where they share its count.
const SHARED_COUNT_SLACK: u64 = 1024;

/// Returns only if there is nothing to run, or it cannot be run.
pub fn launch(
    warm: &Warm,
    control: &UnixStream,
    supervisor: &UnixStream,
    (scratch, scratch_path): (BorrowedFd, &Path),
    image: &mut Image,
) -> Result<()> {
    confine(warm, scratch, scratch_path)?;
    let Some((start, [stdin, stdout, stderr])) = await_command(control, scratch, scratch_path)?
    else {
        return Ok(());
    };
    dup2_stdin(stdin)?;
    dup2_stdout(stdout)?;
    dup2_stderr(stderr)?;
    wire::send(
        supervisor,
        &Launch::Started {
            at: os::now(),
            given: start.given,
        },
        &[],
    )?;
    os::restore_signals();
    wire::send(supervisor, &Launch::ExecFailed(image.execute(start)), &[])
}

fn confine(warm: &Warm, scratch: BorrowedFd, scratch_path: &Path) -> Result<()> {
    rustix::process::setsid()?;
    rustix::process::fchdir(scratch)?;
    let limits = &warm.config.limits;
    // From Linux 5.14, a user namespace has a count of its own. Otherwise the count is of all the
    // user's tasks, and can only be a backstop to the cgroup's or the supervisor's.
    let others = if warm.is_full() && super::kernel_at_least(5, 14) {
        // Two helpers, two supervisors and the next program process.
        if warm.change_user { 1 } else { 5 }
    } else {
        host_tasks()? + SHARED_COUNT_SLACK
    };
    os::set_limit(Resource::Nproc, u64::from(limits.tasks) + others)?;
    os::apply_limits(limits)?;
    identity::drop_privileges(warm.change_user).context("cannot drop privileges")?;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if !warm.is_full() {
        landlock::confine(&warm.layout, scratch_path)?;
        seccomp::install_run(Some(landlock::version()))?;
    } else if warm.cgroup.as_ref().is_some_and(cgroup::Slot::is_unified) {
        seccomp::install_run(None)?;
    }
    Ok(())
}

fn host_tasks() -> Result<u64> {
    let load = procfs::read("/proc/loadavg")?;
    let count = load
        .split(['/', ' '])
        .nth(4)
        .and_then(|count| count.parse().ok());
    count.context("cannot understand /proc/loadavg")
}

/// The arguments of `execve`. The supervisor owns them, so that they are freed although that call
/// does not return.
#[derive(Default)]
pub struct Image {
    words: Vec<CString>,
    /// The arguments, a null pointer, the environment, and another.
    pointers: Vec<*const libc::c_char>,
}

impl Image {
    fn push_list(&mut self, words: impl Iterator<Item = OsString>) -> Option<()> {
        for word in words {
            let word = CString::new(word.into_vec()).ok()?;
            self.pointers.push(word.as_ptr());
            self.words.push(word);
        }
        self.pointers.push(std::ptr::null());
        Some(())
    }

    /// Returns the `errno` if it fails.
    fn execute(&mut self, start: Start) -> i32 {
        let environment = start.argv.len() + 1;
        let assign = |(name, value)| OsString::from_iter([name, "=".into(), value]);
        let assignments = start.env.into_iter().map(assign);
        if self
            .push_list(start.argv.into_iter())
            .and(self.push_list(assignments))
            .is_none()
        {
            return libc::EINVAL;
        }
        // SAFETY: both lists end in a null pointer, and their strings outlive the call. For an
        // empty command the path is null, which the kernel refuses.
        unsafe {
            libc::execve(
                self.pointers[0],
                self.pointers.as_ptr(),
                self.pointers[environment..].as_ptr(),
            )
        };
        std::io::Error::last_os_error()
            .raw_os_error()
            .unwrap_or(libc::EINVAL)
    }
}
