//! The package formats, and the choice between them.
//!
//! [`FORMATS`] is the list of formats. To add one, make a folder here whose `read` fills in a
//! [`Problem`], tag that with a new [`Format`](crate::Format), and add a row to the list. A format
//! imports the model and `common`, never another format. Zip files are unpacked before any format
//! sees them.

mod common;
pub mod fps;
mod icpc;
mod native;
pub mod plain;
pub mod polygon;
mod solution_folder;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use crate::archive::{UnpackedArchive, is_zip};
use crate::config::CONFIG_FILE;
use crate::files::RootDir;
use crate::{Problem, Result};
pub use common::LoadOptions;
use common::{Choice, Package, attach_archive};

/// How a format is recognised and read.
struct FormatEntry {
    /// Whether the folder's own files mark it as a problem, for finding and listing problems.
    is_marked: fn(&Path) -> bool,
    /// Whether this format's reader takes the folder, unless an earlier format does.
    claims: fn(&Path) -> bool,
    read: fn(&Package) -> Result<Vec<Result<Problem>>>,
}

/// Every package format, in order of precedence.
const FORMATS: &[FormatEntry] = &[
    FormatEntry {
        is_marked: |_| false,
        claims: |folder| !fps::sets_in(folder).is_empty() && !folder.join(CONFIG_FILE).exists(),
        read: fps::read_folder,
    },
    FormatEntry {
        is_marked: |folder| folder.join(CONFIG_FILE).exists(),
        claims: |folder| folder.join(CONFIG_FILE).symlink_metadata().is_ok(),
        read: |package| package.read_single(read_configured),
    },
    FormatEntry {
        is_marked: |folder| folder.join(polygon::DESCRIPTOR).exists(),
        claims: |folder| folder.join(polygon::DESCRIPTOR).symlink_metadata().is_ok(),
        read: |package| package.read_single(polygon::read),
    },
    FormatEntry {
        is_marked: icpc::is_package,
        claims: |folder| icpc::is_package(folder) && !plain::is_hydro_export(folder),
        read: |package| package.read_single(icpc::read),
    },
    // The native format needs no `problem.toml`.
    FormatEntry {
        is_marked: |folder| folder.join("tests").is_dir(),
        claims: |folder| folder.join("tests").is_dir() && !plain::has_other_judges_settings(folder),
        read: |package| package.read_single(native::read),
    },
    FormatEntry {
        is_marked: |_| false,
        claims: |_| true,
        read: |package| package.read_single(plain::read),
    },
];

/// Reads a folder with a `problem.toml`, which may have been a plain folder before.
fn read_configured(package: &Package) -> Result<Problem> {
    let mut problem = native::read(package)?;
    plain::warn_of_superseded_files(&mut problem);
    Ok(problem)
}

/// Whether a folder's own files mark it as a package.
pub fn is_package_folder(path: &Path) -> bool {
    FORMATS.iter().any(|format| (format.is_marked)(path))
}

impl Problem {
    /// Reads the package at a path, a folder or a file, in whatever format it is. One of several
    /// problems in a package is `PATH#NUMBER`.
    pub fn load(path: &Path, load_options: LoadOptions) -> Result<Self> {
        let mut problems = read_path(path, Choice::Only, load_options)?;
        problems
            .pop()
            .expect("a reader gives the chosen problem, or fails")
    }

    /// Like [`load`](Self::load), but takes every problem of a package that has several.
    pub fn load_all(path: &Path, load_options: LoadOptions) -> Vec<Result<Self>> {
        read_path(path, Choice::All, load_options).unwrap_or_else(|error| vec![Err(error)])
    }
}

fn read_path(path: &Path, choice: Choice, options: LoadOptions) -> Result<Vec<Result<Problem>>> {
    let (path, number) = split_number(path);
    let choice = number.map_or(choice, Choice::Number);
    if fps::is_xml(path) {
        return fps::read(path, &[path.to_owned()], choice, options);
    }
    let read_folder = |root: RootDir, is_local| {
        let format = FORMATS.iter().find(|format| (format.claims)(&root.path));
        let read = format.expect("the last format claims every folder").read;
        read(&Package {
            path,
            root,
            choice,
            options,
            is_local,
        })
    };
    if !is_zip(path) {
        return read_folder(RootDir::with_links(path, options.links)?, true);
    }
    let unpacked = Arc::new(UnpackedArchive::unzip(path, &(options.temp_dir)()?)?);
    let problems = unpacked
        .content_root(is_package_folder)
        .and_then(|top| read_folder(RootDir::new(&top)?, false))
        .map_err(|error| unpacked.with_archive_path(error))?;
    let attach = |read| attach_archive(&unpacked, read);
    Ok(problems.into_iter().map(attach).collect())
}

/// Splits `set.xml#2` into the package and the number, unless a file has that very name.
pub fn split_number(path: &Path) -> (&Path, Option<usize>) {
    let bytes = path.as_os_str().as_bytes();
    let split = || {
        let mark = memchr::memrchr(b'#', bytes).filter(|_| !path.exists())?;
        let number = std::str::from_utf8(&bytes[mark + 1..]).ok()?.parse().ok()?;
        Some((Path::new(OsStr::from_bytes(&bytes[..mark])), Some(number)))
    };
    split().unwrap_or((path, None))
}
