//! Unpacks untrusted zip files, within limits on their size and paths.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use zip::ZipArchive;

use crate::escape::single_line;
use crate::files::{RootDir, entries, has_extension_ignoring_case, is_junk_file, read_head};
use crate::{Error, Result, Size};

const MAX_ENTRIES: usize = 200_000;
const MAX_DEPTH: usize = 32;
const MAX_SIZE: Size = Size::mib(8192);
/// Beyond this size, contents may be only [`MAX_RATIO`] times as large as their archive.
const MAX_SIZE_AT_ANY_RATIO: Size = Size::mib(1024);
const MAX_RATIO: u64 = 200;

/// Whether the file has the extension or the magic number of a zip file.
pub fn is_zip(path: &Path) -> bool {
    let has_magic = || read_head(path, 4).is_some_and(|head| head == b"PK\x03\x04");
    path.is_file() && (has_extension_ignoring_case(path, "zip") || has_magic())
}

/// The contents of an archive, in a temporary folder that is removed on drop.
#[derive(Debug)]
pub struct UnpackedArchive {
    archive: PathBuf,
    folder: TempDir,
    gbk_warning: Option<Error>,
    /// The entries that could not be unpacked, each with its path in the folder. `None` if such an
    /// entry fails the whole archive.
    faults: Option<Vec<(PathBuf, Error)>>,
}

struct Symlink {
    path: PathBuf,
    destination: PathBuf,
    /// The link's path as messages show it.
    shown: PathBuf,
}

impl UnpackedArchive {
    /// Creates an empty folder, for a reader to fill with what the file `archive` holds.
    pub fn empty(archive: &Path, temp_dir: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix_in("package-", temp_dir).map_err(|error| Error {
            is_host_fault: true,
            ..Error::io(temp_dir, &error)
        })?;
        Ok(Self {
            archive: archive.to_owned(),
            folder,
            gbk_warning: None,
            faults: None,
        })
    }

    /// Unpacks a zip file below `temp_dir`. Names in GBK become UTF-8; others stay as they are.
    pub fn unzip(path: &Path, temp_dir: &Path) -> Result<Self> {
        Self::unzip_with(path, temp_dir, None)
    }

    /// Like [`unzip`](Self::unzip), for an archive of many people's files. A damaged entry, or a
    /// link that leads out, becomes an empty file for which [`fault_at`](Self::fault_at) has the cause.
    pub fn unzip_what_is_sound(path: &Path, temp_dir: &Path) -> Result<Self> {
        Self::unzip_with(path, temp_dir, Some(Vec::new()))
    }

    fn unzip_with(
        path: &Path,
        temp_dir: &Path,
        faults: Option<Vec<(PathBuf, Error)>>,
    ) -> Result<Self> {
        let damaged =
            |error| Error::in_file(path, format!("cannot be read as a zip file: {error}"));
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        let packed = file.metadata().map_or(0, |file| file.len());
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if zip.len() > MAX_ENTRIES {
            bail!(path, "holds more than the limit of {MAX_ENTRIES} files");
        }
        let mut total = 0u64;
        for index in 0..zip.len() {
            total = total.saturating_add(zip.by_index_raw(index).map_err(damaged)?.size());
        }
        if total > MAX_SIZE.0 {
            bail!(path, "unpacks to more than the limit of {MAX_SIZE}");
        }
        let max_by_ratio = packed.saturating_mul(MAX_RATIO);
        if total > MAX_SIZE_AT_ANY_RATIO.0.max(max_by_ratio) {
            let message = format!(
                "unpacks to more than the limit of {MAX_SIZE_AT_ANY_RATIO} and {MAX_RATIO} times its own size"
            );
            return Err(Error::in_file(path, message));
        }
        let mut unpacked = Self::empty(path, temp_dir)?;
        unpacked.faults = faults;
        let mut links = Vec::new();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(damaged)?;
            let raw = decode_name(entry.name_raw());
            let shown = path.join(String::from_utf8_lossy(&raw).trim_start_matches('/'));
            let Some(name) = safe_name(&raw).map_err(|why| Error::in_file(&shown, why))? else {
                continue;
            };
            if raw != entry.name_raw() && unpacked.gbk_warning.is_none() {
                let message = "this name is not valid UTF-8, so it and any like it are read as GBK";
                let help = "if that is wrong, make the archive again with its names in UTF-8";
                unpacked.gbk_warning = Some(Error::in_file(&shown, message).help(help.to_owned()));
            }
            let target = unpacked.folder.path().join(name);
            let size = entry.size();
            let mode = entry.unix_mode().unwrap_or(0);
            let stored = if entry.is_dir() {
                fs::create_dir_all(&target)
            } else if entry.is_symlink() {
                let mut destination = Vec::new();
                let read = entry.by_ref().take(4096).read_to_end(&mut destination);
                read.map(|_| {
                    links.push(Symlink {
                        path: target.clone(),
                        destination: OsStr::from_bytes(&destination).into(),
                        shown: shown.clone(),
                    })
                })
            } else {
                write_file(&target, &mut entry, size, mode)
            };
            if let Err(error) = stored {
                unpacked.set_aside(&target, Error::io(shown, &error))?;
            }
        }
        unpacked.make_links(&links)?;
        Ok(unpacked)
    }

    /// Links are made after all files and folders, so that nothing is written through one.
    fn make_links(&mut self, links: &[Symlink]) -> Result<()> {
        let mut placed = Vec::new();
        for link in links {
            match fs::create_dir_all(link.path.parent().unwrap_or(&link.path)) {
                Ok(()) => placed.push(link),
                Err(error) => self.set_aside(&link.path, Error::io(&link.shown, &error))?,
            }
        }
        for link in &placed {
            if let Err(error) = symlink(&link.destination, &link.path) {
                self.set_aside(&link.path, Error::io(&link.shown, &error))?;
            }
        }
        let root = RootDir::new(self.folder.path())?;
        for link in placed {
            // A dangling link that stays inside is allowed, since it fails only when it is used.
            let inside = link.path.strip_prefix(self.path());
            let depth = inside.map_or(0, |inside| inside.iter().count());
            if climbs_out(depth.saturating_sub(1), &link.destination)
                || (link.path.exists() && root.check(&link.path).is_err())
            {
                let error = Error::in_file(&link.shown, "this link leads out of the archive");
                self.set_aside(&link.path, error)?;
            }
        }
        Ok(())
    }

    /// Replaces an entry with an empty file and records why, or fails if faults are not recorded.
    fn set_aside(&mut self, target: &Path, error: Error) -> Result<()> {
        let Some(faults) = self.faults.as_mut().filter(|_| !error.is_host_fault) else {
            return Err(error);
        };
        // Both fail, and may, if the entry's name is a folder's too.
        let _ = fs::remove_file(target);
        let _ = File::create_new(target);
        if target.is_symlink() {
            return Err(error);
        }
        faults.push((target.to_owned(), error));
        Ok(())
    }

    /// Why an entry at or below this path in the temporary folder could not be unpacked.
    pub fn fault_at(&self, path: &Path) -> Option<Error> {
        let mut faults = self.faults.iter().flatten();
        let (target, error) = faults.find(|(target, _)| target.starts_with(path))?;
        Some(Error::in_file(target, &error.message))
    }

    /// The warning that names in the archive were read as GBK, if any were.
    pub fn gbk_warning(&self) -> Option<&Error> {
        self.gbk_warning.as_ref()
    }

    pub fn archive(&self) -> &Path {
        &self.archive
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The top of the contents, below any wrapper folders for which `wanted` is false.
    pub fn content_root(&self, wanted: impl Fn(&Path) -> bool) -> Result<PathBuf> {
        let mut top = self.path().to_owned();
        while !wanted(&top) {
            match &entries(&top)?[..] {
                [only] if only.is_dir() && !only.is_symlink() => top = only.clone(),
                _ => break,
            }
        }
        Ok(top)
    }

    /// Maps a path in the temporary folder to the one that the user knows: `data.zip/1.in`.
    pub fn archive_path(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(self.path()) {
            Ok(inside) => self.archive.iter().chain(inside).collect(),
            Err(_) => path.to_owned(),
        }
    }

    /// Replaces the temporary folder's path in a message with the archive's.
    pub fn with_archive_paths(&self, text: &str) -> String {
        let archive = single_line(&self.archive.to_string_lossy());
        text.replace(&*self.path().to_string_lossy(), &archive)
    }

    /// Replaces the temporary folder's path in an error with the archive's.
    pub fn with_archive_path(&self, error: Error) -> Error {
        Error {
            file: error.file.map(|file| self.archive_path(&file)),
            message: self.with_archive_paths(&error.message),
            help: error.help.map(|help| self.with_archive_paths(&help)),
            ..error
        }
    }
}

/// Whether a path, followed from `depth` folders below the top, goes above the top.
fn climbs_out(depth: usize, path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(depth, step).is_none()
}

/// Chinese Windows writes names in GBK, and nothing in the archive says so.
fn decode_name(raw: &[u8]) -> Vec<u8> {
    let as_gbk = || encoding_rs::GBK.decode_without_bom_handling_and_without_replacement(raw);
    let decoded = std::str::from_utf8(raw).is_err().then(as_gbk).flatten();
    decoded.map_or_else(|| raw.to_vec(), |name| name.into_owned().into_bytes())
}

/// An entry's checked relative path, or `None` for one that is not worth unpacking.
fn safe_name(raw: &[u8]) -> Result<Option<PathBuf>, &'static str> {
    // In Shift JIS a backslash can be the second byte of a character; elsewhere Windows meant a folder.
    let windows = !raw.contains(&b'/') && std::str::from_utf8(raw).is_ok();
    let parts = raw.split(|&byte| byte == b'/' || (windows && byte == b'\\'));
    let parts: Vec<&OsStr> = parts
        .filter(|part| !matches!(*part, b"" | b"."))
        .map(OsStr::from_bytes)
        .collect();
    let is_absolute = matches!(raw, [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    if is_absolute && !parts.is_empty() || parts.contains(&"..".as_ref()) {
        return Err("this path leads out of the archive");
    }
    if parts.len() > MAX_DEPTH {
        return Err("folders nest too deeply");
    }
    // Some dot files, such as `.timelimit`, belong to a package, as do Polygon's statements.
    let is_unwanted =
        |folder: &&OsStr| is_junk_file(folder) && *folder != ".html" && *folder != ".pdf";
    let in_junk_folder = parts.iter().rev().skip(1).any(is_unwanted);
    Ok((!parts.is_empty() && !in_junk_folder).then(|| parts.into_iter().collect()))
}

fn write_file(path: &Path, contents: &mut dyn Read, size: u64, mode: u32) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(0o600 | (mode & 0o100))
        .open(path)?;
    if io::copy(&mut contents.take(size + 1), &mut file)? != size {
        return Err(io::Error::other("its size is not what the archive says"));
    }
    Ok(())
}
