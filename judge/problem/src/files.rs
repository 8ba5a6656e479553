//! Finds files in an untrusted folder, without leaving it.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::{Error, LinkPolicy, Result, did_you_mean};

const MAX_ENTRIES: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

/// Whether an operating system or an editor, and not the author, made a file of this name.
pub fn is_junk_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with(['.', '#'])
        || ["~", ".bak", ".swp", ".orig", ":zone.identifier"]
            .iter()
            .any(|end| name.ends_with(end))
        || ["__macosx", "__pycache__", "thumbs.db", "desktop.ini"].contains(&name.as_str())
}

/// Orders names as a person would: `2` before `10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn next_run<'a>(text: &mut &'a [u8]) -> &'a [u8] {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (run, rest) = text.split_at(digits.max(1));
        *text = rest;
        run
    }
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    while !left.is_empty() && !right.is_empty() {
        let [x, y] = [next_run(&mut left), next_run(&mut right)].map(|run| match run[0] {
            b'0'..=b'9' => {
                let number = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (b'0', number.len(), number)
            }
            // A folder's contents stay together.
            b'/' => (0, 0, run),
            other => (other, 0, run),
        });
        if x != y {
            return x.cmp(&y);
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}

/// The entries of a folder without junk files, in natural order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let failed = |error| Error::io(folder, &error);
    let mut names = Vec::new();
    for entry in folder.read_dir().map_err(failed)? {
        names.push(entry.map_err(failed)?.file_name());
    }
    names.retain(|name| !is_junk_file(name));
    names.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// A folder that paths must stay inside, and links too unless its policy lets them out.
#[derive(Clone, Debug)]
pub struct RootDir {
    /// The folder as the user named it.
    pub path: PathBuf,
    pub links: LinkPolicy,
    real: PathBuf,
}

impl RootDir {
    /// Opens a folder whose links must stay inside. Fails if there is no such folder.
    pub fn new(path: &Path) -> Result<Self> {
        Self::with_links(path, LinkPolicy::Inside)
    }

    pub fn with_links(path: &Path, links: LinkPolicy) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            links,
            real: path.canonicalize().map_err(|e| Error::io(path, &e))?,
        })
    }

    /// The folder's real name, also if it was given as `.` or through a link.
    pub fn name(&self) -> String {
        file_name(&self.real)
    }

    /// Fails unless `path` exists, and is inside or behind a link that the policy allows.
    pub fn check(&self, path: &Path) -> Result<()> {
        let real = path.canonicalize().map_err(|e| open_error(path, &e))?;
        if real.starts_with(&self.real) {
            return Ok(());
        }
        let by_link = self.links != LinkPolicy::Inside && self.leaves_by_link(path);
        if by_link && self.links.allows(&self.real, &real) {
            return Ok(());
        }
        let mut message = format!("leads out of {}", self.path.display());
        let mut help = "copy the file into the folder".to_owned();
        if by_link {
            message += ", to a file that is hidden or in no repository or contest folder around it";
            help += ", or allow any link with --follow-links";
        }
        Err(Error::in_file(path, message).help(help))
    }

    /// Whether `path` is at or below a link that is inside. A path that climbs out by `..` is not:
    /// a copy of the folder with its links resolved, as a server stores it, would lack that file.
    fn leaves_by_link(&self, path: &Path) -> bool {
        let is_inside = |folder: &Path| {
            let real = normalize_path(folder).canonicalize();
            real.is_ok_and(|real| real.starts_with(&self.real))
        };
        path.ancestors()
            .take_while(|part| part.file_name().is_some())
            .any(|part| part.is_symlink() && part.parent().is_some_and(is_inside))
    }

    /// The path of an existing file or folder inside.
    pub fn resolve(&self, relative: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.path.join(relative);
        self.check(&path).map(|()| path)
    }

    /// Like [`resolve`](Self::resolve), for something that need not be there.
    pub fn optional(&self, relative: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let present = self.path.join(&relative).symlink_metadata().is_ok();
        present.then(|| self.resolve(relative)).transpose()
    }

    /// The files below a folder inside, relative to that folder, in no order and without junk
    /// files.
    pub fn files_below(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.files_below_with(folder, &mut |_, error| Err(error))
    }

    /// Like [`files_below`](Self::files_below), but leaves out a link that is broken or leads too
    /// far, unless `on_bad_link` fails for it.
    pub(crate) fn files_below_with(
        &self,
        folder: &Path,
        on_bad_link: &mut dyn FnMut(&Path, Error) -> Result<()>,
    ) -> Result<Vec<PathBuf>> {
        self.check(folder)?;
        let mut files = Vec::new();
        let mut pending = vec![PathBuf::new()];
        let mut seen = 0;
        while let Some(prefix) = pending.pop() {
            let current = folder.join(&prefix);
            if prefix.components().count() > MAX_DEPTH {
                bail!(current, "folders nest too deeply, or a link loops");
            }
            let unreadable = |error| Error::io(&current, &error);
            for entry in current.read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                seen += 1;
                if seen > MAX_ENTRIES {
                    bail!(folder, "over {MAX_ENTRIES} files");
                }
                let name = entry.file_name();
                if is_junk_file(&name) {
                    continue;
                }
                let failed = |error| Error::io(entry.path(), &error);
                let mut kind = entry.file_type().map_err(failed)?;
                if kind.is_symlink() {
                    if let Err(error) = self.check(&entry.path()) {
                        on_bad_link(&prefix.join(name), error)?;
                        continue;
                    }
                    kind = entry.path().metadata().map_err(failed)?.file_type();
                }
                match (kind.is_dir(), kind.is_file()) {
                    (true, _) => pending.push(prefix.join(name)),
                    (_, true) => files.push(prefix.join(name)),
                    _ => bail!(entry.path(), "not a regular file"),
                }
            }
        }
        Ok(files)
    }
}

/// The error for a path that cannot be opened, suggesting a neighbour of a similar name.
pub fn open_error(path: &Path, error: &io::Error) -> Error {
    if let Ok(target) = path.read_link()
        && error.kind() == io::ErrorKind::NotFound
    {
        let message = format!("is a link to {}, which does not exist", target.display());
        return Error::in_file(path, message);
    }
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    let neighbours = entries(parent.unwrap_or(".".as_ref())).unwrap_or_default();
    let names = neighbours
        .iter()
        .filter(|neighbour| neighbour.file_name() != path.file_name())
        .filter_map(|path| path.file_name()?.to_str());
    let help = path
        .file_name()
        .filter(|_| !path.exists())
        .and_then(|name| did_you_mean(&name.to_string_lossy(), names))
        .filter(|help| help.ends_with('?'));
    Error::io(path, error).help(help)
}

/// The path without `.`, and without `..` where the name before it is a real folder.
pub fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        let is_folder = || fs::symlink_metadata(&normalized).is_ok_and(|entry| entry.is_dir());
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() && is_folder() => {
                normalized.pop();
            }
            other => normalized.push(other),
        }
    }
    if normalized.as_os_str().is_empty() {
        ".".into()
    } else {
        normalized
    }
}

/// The last part of a path as text, or an empty string if it has none.
pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().and_then(OsStr::to_str);
    own.is_some_and(|own| extensions.contains(&own))
}

/// Whether `path` has this extension, in any case.
pub(crate) fn has_extension_ignoring_case(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Up to `length` bytes from the start of a file, or `None` if it cannot be read.
pub(crate) fn read_head(path: &Path, length: u64) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    let file = File::open(path).ok()?;
    file.take(length).read_to_end(&mut head).ok()?;
    Some(head)
}

/// Writes a file, creating its folders first.
pub fn write_with_folders(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value() {
        let sorted = [
            "1",
            "02",
            "2",
            "10",
            "99999999999999999999999",
            "a/2",
            "a/10",
            "a-1",
            "a1",
            "b",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }
}
