//! Accounting without a cgroup: samples of `/proc`, completed by resource usage at the end.
//!
//! It counts what a cgroup counts. Pages of libraries and of the test input are left out, since
//! they belong to the host's cache.

use std::collections::{HashMap, HashSet};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rustix::fs::{fstat, fstatvfs};

use super::{procfs, tree};
use crate::meter::Sample;
use crate::wire::Given;
use crate::{os, scratch};

pub struct Watch<'a> {
    scratch: BorrowedFd<'a>,
    /// Whether the scratch folder is a file system of its own.
    own_mount: bool,
    given: Given,
    /// Shared anonymous memory that the program has mapped.
    pub shared_bytes: u64,
    /// The processor time of each process at the last sample, and of those gone since. A parent
    /// that ignores SIGCHLD makes its children's time vanish from every other count.
    cpu_of: HashMap<i32, Duration>,
    cpu_of_gone: Duration,
    most_file_bytes: u64,
    most_shared_bytes: u64,
    last_memory: u64,
}

fn kib(text: &str, key: &str) -> Option<u64> {
    procfs::field(text, key).map(|kib| kib * 1024)
}

fn own_cpu(pid: i32) -> Option<Duration> {
    let (mut clock, mut time) = (
        0,
        libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        },
    );
    // SAFETY: both calls write only to the values that they are given.
    let read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn reaped_cpu(pid: i32) -> Duration {
    let fields = tree::stat_fields(format!("/proc/{pid}/stat"));
    let ticks: u64 = fields
        .iter()
        .skip(13)
        .take(2)
        .flat_map(|f| f.parse::<u64>())
        .sum();
    // Before Linux 6.4 `rustix` reads this from /proc/self/auxv, and panics if, as here, the process
    // is not dumpable and not root.
    // SAFETY: `sysconf` has no preconditions.
    let per_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) };
    Duration::from_millis(ticks * 1000 / per_second as u64)
}

/// The folder and status of a thread that still has the process's memory. The first thread may
/// have exited alone.
fn live_status(pid: i32) -> Option<(String, String)> {
    let others = std::iter::once_with(|| tree::threads(pid)).flatten();
    std::iter::once(pid).chain(others).find_map(|tid| {
        let folder = format!("/proc/{pid}/task/{tid}");
        let status = procfs::read(format!("{folder}/status")).ok()?;
        status.contains("\nRssAnon:").then_some((folder, status))
    })
}

impl<'a> Watch<'a> {
    pub fn new(scratch: BorrowedFd<'a>, own_mount: bool, given: Given) -> Self {
        Self {
            scratch,
            own_mount,
            given,
            shared_bytes: 0,
            cpu_of: HashMap::new(),
            cpu_of_gone: Duration::ZERO,
            most_file_bytes: 0,
            most_shared_bytes: 0,
            last_memory: 0,
        }
    }

    /// Whether any thread of the program is running or ready to.
    pub fn wants_cpu() -> bool {
        tree::any_wants_cpu(std::process::id())
    }

    pub fn sample(&mut self) -> Sample {
        let pids = tree::descendants(std::process::id());
        let cpu = self.cpu(&pids);
        let alive: Vec<_> = pids.iter().filter_map(|&pid| live_status(pid)).collect();
        let (mut private, mut resident_shared) = (0, 0);
        let mut tasks = (pids.len() - alive.len()) as u64;
        for (folder, status) in &alive {
            tasks += procfs::field(status, "Threads:").unwrap_or(1);
            self.most_file_bytes = self
                .most_file_bytes
                .max(kib(status, "RssFile:").unwrap_or(0));
            // Forked processes share pages, which only the costlier file divides among them.
            let shares = (alive.len() > 1).then(|| procfs::read(format!("{folder}/smaps_rollup")));
            let shares = shares.and_then(Result::ok).unwrap_or_default();
            private += kib(&shares, "Pss_Anon:")
                .or(kib(status, "RssAnon:"))
                .unwrap_or(0);
            resident_shared += kib(&shares, "Pss_Shmem:")
                .or(kib(status, "RssShmem:"))
                .unwrap_or(0);
        }
        self.most_shared_bytes = self.most_shared_bytes.max(resident_shared);
        let given = self.given.input_bytes + self.given.scratch_bytes;
        let stored = self.scratch_bytes(&alive).saturating_add(self.shared_bytes);
        let memory = private.saturating_add(stored.max(resident_shared.saturating_sub(given)));
        // Between `vfork` and `exec` two processes report the same memory, so the sum over several
        // counts only once it is seen twice.
        let before = std::mem::replace(&mut self.last_memory, memory);
        let memory_bytes = if alive.len() > 1 {
            memory.min(before)
        } else {
            memory
        };
        Sample {
            cpu,
            memory_bytes,
            tasks: tasks as u32,
        }
    }

    /// The totals, once every process has been reaped. What the program was given is part of its
    /// resident size only if it `may_have_mapped` that.
    pub fn totals(&self, may_have_mapped: bool) -> Sample {
        let (cpu, resident, faults) = os::children_usage();
        let mut given = self.given.input_bytes + self.given.scratch_bytes;
        if !may_have_mapped {
            given = given.min(self.most_shared_bytes);
        }
        let not_its_own = self.most_file_bytes + given;
        // A run too short for a sample has libraries of unknown size in its resident size. But each
        // page of its own took a fault, while libraries are mapped many pages at a time.
        // SAFETY: `sysconf` has no preconditions.
        let touched = faults.saturating_mul(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64);
        let memory_bytes = resident
            .saturating_sub(not_its_own)
            .min(touched)
            .max(self.stored_bytes());
        Sample {
            cpu,
            memory_bytes,
            tasks: 0,
        }
    }

    /// What the program has left in files, or had in shared mappings.
    pub fn stored_bytes(&self) -> u64 {
        self.scratch_bytes(&[]).saturating_add(self.shared_bytes)
    }

    fn cpu(&mut self, pids: &[i32]) -> Duration {
        let mut reaped = os::children_usage().0;
        let mut now = HashMap::new();
        for &pid in pids {
            reaped += reaped_cpu(pid);
            now.extend(own_cpu(pid).map(|cpu| (pid, cpu)));
        }
        // The walk can miss a process that is changing parent.
        for (pid, cpu) in std::mem::take(&mut self.cpu_of) {
            if now.contains_key(&pid) {
                continue;
            }
            match own_cpu(pid) {
                Some(cpu) => drop(now.insert(pid, cpu)),
                None => self.cpu_of_gone += cpu,
            }
        }
        self.cpu_of = now;
        self.cpu_of.values().sum::<Duration>() + reaped.max(self.cpu_of_gone)
    }

    /// The size of the program's files. Too many, or hidden ones, count as more than any limit.
    fn scratch_bytes(&self, alive: &[(String, String)]) -> u64 {
        let bytes = if self.own_mount {
            fstatvfs(self.scratch)
                .map_or(0, |usage| (usage.f_blocks - usage.f_bfree) * usage.f_frsize)
        } else {
            let mut bytes = 0;
            let mut seen = HashSet::new();
            let mut count = |inode: u64, blocks: u64| {
                bytes += if seen.insert(inode) { blocks * 512 } else { 0 };
            };
            if scratch::walk(self.scratch, &mut |_, s| {
                count(s.st_ino, s.st_blocks as u64)
            })
            .is_err()
            {
                return Sample::UNMEASURABLE;
            }
            let device = fstat(self.scratch).map(|folder| folder.st_dev);
            let open = alive
                .iter()
                .flat_map(|(folder, _)| std::fs::read_dir(format!("{folder}/fd")));
            for file in open
                .flatten()
                .flatten()
                .flat_map(|fd| std::fs::metadata(fd.path()))
            {
                if file.nlink() == 0 && Ok(file.dev()) == device {
                    count(file.ino(), file.blocks());
                }
            }
            bytes
        };
        bytes.saturating_sub(self.given.scratch_bytes)
    }
}
