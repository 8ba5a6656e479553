//! A worker's copies of stored files, and the trees that it lays them out in.
//!
//! Each job gets a tree of its own, of hard links. A file is hashed after it is linked, so what a
//! job reads is what was checked, whatever happens to the cache meanwhile.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

use anyhow::{Context, Result};
use problem::Size;
use tempfile::{NamedTempFile, TempDir};

use crate::model::{Digest, Manifest};

/// A disk with less room than this counts as full.
const LEAST_ROOM: Size = Size::mib(16);

/// Writes a stored file into an empty one.
pub type Download<'a> = &'a dyn Fn(Digest, &mut File) -> Result<()>;

/// Files by their hashes. Several workers may share the folder.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    work_dir: PathBuf,
    most: Size,
    /// So that jobs that start together fetch a file once.
    downloading: Mutex<()>,
    has_grown: AtomicBool,
}

type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> io::Result<Stamp> {
    let file = path.symlink_metadata()?;
    Ok((file.len(), file.modified()?))
}

/// A problem's files, for one job.
#[derive(Debug)]
pub struct Tree {
    /// Which they are.
    pub manifest: Manifest,
    folder: TempDir,
    stamps: Vec<(PathBuf, Stamp)>,
}

impl Tree {
    /// The folder that the manifest's paths start from.
    pub fn top(&self) -> PathBuf {
        self.part("package")
    }

    /// A place beside it, for the job's own files.
    pub fn part(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Whether no file was written to since it was checked.
    pub fn is_intact(&self) -> bool {
        self.stamps
            .iter()
            .all(|(path, then)| stamp(path).is_ok_and(|now| now == *then))
    }
}

/// The file's stamp, if it has this hash.
fn verified(path: &Path, digest: Digest) -> Option<Stamp> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    let before = stamp(path).ok()?;
    (Digest::read(File::open(path).ok()?).ok()?.0 == digest).then_some(before)
}

fn link_or_copy(from: &Path, to: &Path, executable: bool) -> io::Result<()> {
    // Links share their permissions, and a file can have only so many.
    if !executable && fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    if !from.symlink_metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidData.into());
    }
    fs::copy(from, to)?;
    fs::set_permissions(
        to,
        Permissions::from_mode(if executable { 0o700 } else { 0o600 }),
    )
}

impl Cache {
    /// Keeps up to `most` in `folder`, and makes trees in `work_dir`.
    pub fn open(folder: PathBuf, work_dir: PathBuf, most: Size) -> Result<Self> {
        fs::create_dir_all(&folder).map_err(|error| problem::Error::io(&folder, &error))?;
        Ok(Self {
            folder,
            work_dir,
            most,
            downloading: Mutex::new(()),
            has_grown: AtomicBool::new(true),
        })
    }

    /// Whether the disk that jobs write to is full. One that does not tell its size is not.
    pub fn is_disk_full(&self) -> bool {
        rustix::fs::statvfs(&self.work_dir).is_ok_and(|disk| {
            disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM.0
        })
    }

    /// Lays out the files of a manifest.
    pub fn tree(&self, manifest: Digest, download: Download) -> Result<Tree> {
        let folder = tempfile::Builder::new()
            .prefix("job")
            .tempdir_in(&self.work_dir)?;
        let path = folder.path().join("manifest");
        self.place(manifest, &path, false, download)?;
        let manifest =
            serde_json::from_slice(&fs::read(&path)?).context("the manifest cannot be read")?;
        let mut tree = Tree {
            manifest,
            folder,
            stamps: Vec::new(),
        };
        let (top, mut made) = (tree.top(), PathBuf::new());
        for folder in &tree.manifest.empty_folders {
            fs::create_dir_all(top.join(folder.as_path()))?;
        }
        for (name, file) in &tree.manifest.files {
            let path = top.join(name.as_path());
            if let Some(parent) = path.parent().filter(|parent| *parent != made) {
                fs::create_dir_all(parent)?;
                made = parent.to_owned();
            }
            let stamp = self.place(file.digest, &path, file.executable, download)?;
            tree.stamps.push((path, stamp));
        }
        Ok(tree)
    }

    /// Puts a checked copy of a stored file at `path`.
    pub fn place(
        &self,
        digest: Digest,
        path: &Path,
        executable: bool,
        download: Download,
    ) -> Result<Stamp> {
        let cached = self.folder.join(digest.to_string());
        let from_cache = || {
            let stamp = link_or_copy(&cached, path, executable)
                .ok()
                .and_then(|()| verified(path, digest));
            stamp.or_else(|| fs::remove_file(path).ok().and(None))
        };
        if let Some(stamp) = from_cache() {
            return Ok(stamp);
        }
        let _turn = engine::lock(&self.downloading);
        if let Some(stamp) = from_cache() {
            return Ok(stamp);
        }
        if cached.symlink_metadata().is_ok() {
            tracing::warn!(file = %digest, "a cached file is damaged, and is fetched again");
            let _ = fs::remove_dir_all(&cached);
        }
        let mut draft = NamedTempFile::new_in(&self.work_dir)?;
        download(digest, draft.as_file_mut())?;
        link_or_copy(draft.path(), path, executable)?;
        let stamp =
            verified(path, digest).with_context(|| format!("the file {digest} came damaged"))?;
        self.has_grown.store(true, Relaxed);
        fs::create_dir_all(&self.folder)?;
        draft.persist(&cached)?;
        Ok(stamp)
    }

    /// Removes the files that were used longest ago, until the rest fit. Trees keep theirs.
    pub fn trim(&self) {
        if !self.has_grown.swap(false, Relaxed) {
            return;
        }
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        // Making or removing a link counts as a change of status.
        let described = entries.filter_map(|entry| {
            let file = entry.metadata().ok()?;
            Some(((file.ctime(), file.ctime_nsec()), file.len(), entry.path()))
        });
        let mut files: Vec<_> = described.collect();
        files.sort();
        let mut total: u64 = files.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in files {
            if total > self.most.0 && fs::remove_file(path).is_ok() {
                total -= size;
            }
        }
    }
}
