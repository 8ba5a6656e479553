//! Writes a file whole or not at all, and replaces one only on request.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use problem::Error;
use problem::files::{normalize_path, open_error};

/// The place for a file that a command is going to write.
pub struct OutputFile<'a> {
    path: &'a Path,
    overwrite: bool,
}

impl<'a> OutputFile<'a> {
    /// Fails if the path is taken, so that no work is done in vain.
    pub fn new(path: &'a Path, overwrite: bool) -> problem::Result<Self> {
        if path.is_dir() {
            let help = "name the file to write".to_owned();
            return Err(Error::in_file(path, "is a folder").help(help));
        }
        if !overwrite && path.symlink_metadata().is_ok() {
            return Err(exists_error(path));
        }
        Ok(Self { path, overwrite })
    }

    /// Lets `fill` write a temporary file, and then renames that.
    pub fn write(self, fill: impl FnOnce(&File) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let path = self.path;
        let _cleanup_guard = engine::interrupt::CleanupGuard::default();
        let folder = normalize_path(path.parent().unwrap_or(path));
        let staged = tempfile::Builder::new()
            .prefix(".judge-export-")
            .make_in(&folder, |path| File::create_new(path));
        let staged = staged.map_err(|error| open_error(&folder, &error))?;
        fill(staged.as_file())?;
        let synced = staged.as_file().sync_all();
        synced.map_err(|error| Error::io(path, &error))?;
        let persisted = if self.overwrite {
            staged.persist(path)
        } else {
            staged.persist_noclobber(path)
        };
        persisted.map_err(|failure| match failure.error.kind() {
            ErrorKind::AlreadyExists => exists_error(path),
            _ => Error::io(path, &failure.error),
        })?;
        Ok(())
    }
}

fn exists_error(path: &Path) -> Error {
    Error::in_file(path, "exists already").help("replace it with --force".to_owned())
}
