//! Folders and cgroups that a process owns, made so that the next one can tell when it has died.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

const PREFIX: &str = "judge-";

/// Makes `judge-PID-N` in `parent`. It counts as in use while the returned descriptor is open.
pub fn claim(parent: &Path) -> io::Result<(PathBuf, File)> {
    for serial in 0u32.. {
        let path = parent.join(format!("{PREFIX}{}-{serial}", std::process::id()));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            other => other?,
        }
        let folder = File::open(&path)?;
        // On a file system without locks, the process ID alone has to do.
        let _ = folder.lock_shared();
        return Ok((path, folder));
    }
    Err(ErrorKind::AlreadyExists.into())
}

/// What dead processes claimed in `parent`. The ID covers the moment before a claim is locked,
/// and the lock covers owners in another PID namespace.
pub fn abandoned(parent: &Path) -> Vec<PathBuf> {
    let owner = |path: &Path| {
        let name = path.file_name()?.to_str()?.strip_prefix(PREFIX)?;
        let (pid, serial) = name.split_once('-')?;
        serial.parse::<u32>().ok()?;
        Pid::from_raw(pid.parse().ok().filter(|&pid| pid > 0)?)
    };
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| owner(path).is_some_and(is_dead))
        .filter(|path| File::open(path).is_ok_and(|folder| folder.try_lock().is_ok()))
        .collect()
}

/// Whether the process is gone, or has ended and only waits for its parent to notice.
fn is_dead(pid: Pid) -> bool {
    let status = || fs::read(format!("/proc/{}/status", pid.as_raw_pid())).unwrap_or_default();
    test_kill_process(pid) == Err(Errno::SRCH)
        || String::from_utf8_lossy(&status()).contains("\nState:\tZ")
}
