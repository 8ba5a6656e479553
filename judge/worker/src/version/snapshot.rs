//! Lists and hashes a problem's files, so that any worker can recreate them.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use problem::files::RootDir;
use problem::{CONFIG_FILE, Error, Format, LinkPolicy, Problem, Result, TESTLIB_HEADER};
use protocol::{Digest, FileEntry, Manifest, RelativePath, Slug};

const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 40;
/// Other hidden files and folders can matter, as `.timelimit` and Polygon's `.html` do.
const IGNORED_FOLDERS: [&str; 6] = [".git", ".hg", ".svn", ".jj", "__pycache__", "__MACOSX"];

/// The contents of a file that is to be stored.
#[derive(Clone, Debug)]
pub enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Content {
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Bytes(bytes) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }
}

/// The hashes of files by path. The problems of one FPS set share their files.
#[derive(Debug, Default)]
pub struct HashCache(HashMap<PathBuf, FileEntry>);

impl HashCache {
    fn of(&mut self, path: &Path) -> io::Result<FileEntry> {
        if let Some(&entry) = self.0.get(path) {
            return Ok(entry);
        }
        let file = File::open(path)?;
        let executable = file.metadata()?.permissions().mode() & 0o100 != 0;
        let (digest, size) = Digest::read(file)?;
        Ok(*self.0.entry(path.to_owned()).or_insert(FileEntry {
            digest,
            size,
            executable,
        }))
    }
}

/// A manifest, and the contents that must be stored with it.
#[derive(Debug)]
pub struct PackageSnapshot {
    pub manifest: Manifest,
    pub contents: HashMap<Digest, Content>,
}

fn relative_path(path: &Path) -> Result<RelativePath> {
    RelativePath::new(path).map_err(Error::new)
}

impl PackageSnapshot {
    /// Lists the files of the `number`th problem in `package`.
    pub fn take(
        problem: &Problem,
        package: &Path,
        number: usize,
        hashes: &mut HashCache,
    ) -> Result<Self> {
        // The folder keeps its name, which is the title of a problem that states none.
        let top = RelativePath::new(&problem.id)
            .or_else(|_| RelativePath::new(Slug::from_text(&problem.id).as_str()));
        let manifest = Manifest {
            entry: top.map_err(Error::new)?,
            files: BTreeMap::new(),
            empty_folders: Vec::new(),
            tests: problem.tests.len(),
            time_limit_ms: None,
        };
        let mut snapshot = Self {
            manifest,
            contents: HashMap::new(),
        };
        if problem.package.format == Format::Fps {
            snapshot.add_fps_set(package, number, problem.package.links, hashes)?;
        } else {
            let root = problem.folder()?;
            let top = snapshot.manifest.entry.as_path().to_owned();
            snapshot.add_folder(&root, &root.path, &top, hashes)?;
            if problem.package.format == Format::Native {
                snapshot.embed_submissions(problem, &root, &top, hashes)?;
            }
            if matches!(problem.package.format, Format::Native | Format::Plain) {
                snapshot.embed_testlib(problem, &top, hashes)?;
            }
        }
        Ok(snapshot)
    }

    /// Starts from a manifest whose files are already stored.
    pub fn from_stored(manifest: Manifest) -> Self {
        Self {
            manifest,
            contents: HashMap::new(),
        }
    }

    /// Adds contents that the manifest does not list.
    pub fn add_bytes(&mut self, bytes: Vec<u8>) -> Digest {
        let digest = Digest::of(&bytes);
        self.contents.entry(digest).or_insert(Content::Bytes(bytes));
        digest
    }

    /// Adds a file without listing it in the manifest.
    pub fn add_unnamed_file(&mut self, path: &Path) -> Result<Digest> {
        let entry = HashCache::default()
            .of(path)
            .map_err(|error| Error::io(path, &error))?;
        self.contents
            .entry(entry.digest)
            .or_insert_with(|| Content::File(path.to_owned()));
        Ok(entry.digest)
    }

    /// Adds the manifest itself, and returns the hash that identifies the version.
    pub fn add_manifest(&mut self) -> Digest {
        self.add_bytes(serde_json::json!(self.manifest).to_string().into_bytes())
    }

    fn add_file(&mut self, path: &Path, name: &Path, hashes: &mut HashCache) -> Result<()> {
        let entry = hashes.of(path).map_err(|error| Error::io(path, &error))?;
        self.contents
            .insert(entry.digest, Content::File(path.to_owned()));
        self.manifest.files.insert(relative_path(name)?, entry);
        Ok(())
    }

    fn add_folder(
        &mut self,
        root: &RootDir,
        folder: &Path,
        name: &Path,
        hashes: &mut HashCache,
    ) -> Result<()> {
        let size = self.manifest.files.len() + self.manifest.empty_folders.len();
        if name.components().count() > MAX_DEPTH || size > MAX_FILES {
            let message = format!(
                "over the limit of {MAX_FILES} files, or of {MAX_DEPTH} folders in each other"
            );
            return Err(Error::in_file(&root.path, message));
        }
        let list = || {
            fs::read_dir(folder)?
                .map(|entry| Ok(entry?.file_name()))
                .collect()
        };
        let listed: io::Result<Vec<_>> = list();
        let mut entries = listed.map_err(|error| Error::io(folder, &error))?;
        entries.sort();
        for entry in entries {
            let path = folder.join(&entry);
            let name = name.join(&entry);
            let is_cycle = || {
                path.canonicalize()
                    .is_ok_and(|to| folder.canonicalize().is_ok_and(|at| at.starts_with(to)))
            };
            // Loading the problem has refused any such link that it uses. Plain files are checked
            // too, since a linked folder may hold hidden ones.
            if root.check(&path).is_err() || (path.is_symlink() && is_cycle()) {
                continue;
            }
            if path.is_file() {
                self.add_file(&path, &name, hashes)?;
            } else if path.is_dir() && !IGNORED_FOLDERS.iter().any(|name| entry == *name) {
                self.add_folder(root, &path, &name, hashes)?;
            }
        }
        if size == self.manifest.files.len() + self.manifest.empty_folders.len() {
            self.manifest.empty_folders.push(relative_path(name)?);
        }
        Ok(())
    }

    /// A problem of an FPS set has no files of its own, so the whole set is stored.
    fn add_fps_set(
        &mut self,
        package: &Path,
        number: usize,
        links: LinkPolicy,
        hashes: &mut HashCache,
    ) -> Result<()> {
        let mut name = package.file_name().unwrap_or("set".as_ref()).to_owned();
        if package.is_dir() {
            self.add_folder(
                &RootDir::with_links(package, links)?,
                package,
                name.as_ref(),
                hashes,
            )?;
        } else {
            self.add_file(package, name.as_ref(), hashes)?;
            let header = package.with_file_name("testlib.h");
            if header.is_file() {
                self.add_file(&header, "testlib.h".as_ref(), hashes)?;
            }
        }
        name.push(format!("#{number}"));
        self.manifest.entry = relative_path(name.as_ref())?;
        Ok(())
    }

    /// A problem may share a `testlib.h` that lies outside it, where a worker would not find it.
    fn embed_testlib(
        &mut self,
        problem: &Problem,
        top: &Path,
        hashes: &mut HashCache,
    ) -> Result<()> {
        let name = top.join(TESTLIB_HEADER);
        let mut resources = problem.tools().flat_map(|program| &program.resources);
        let is_outside =
            |path: &&PathBuf| path.ends_with(TESTLIB_HEADER) && !path.starts_with(&problem.root);
        match resources.find(is_outside) {
            Some(header) if !self.manifest.files.contains_key(&relative_path(&name)?) => {
                self.add_file(header, &name, hashes)
            }
            _ => Ok(()),
        }
    }

    /// Moves a `submissions` folder that lies outside the problem into it, and rewrites the config
    /// to match, since a worker has only the problem's own folder.
    fn embed_submissions(
        &mut self,
        problem: &Problem,
        root: &RootDir,
        top: &Path,
        hashes: &mut HashCache,
    ) -> Result<()> {
        let Some(path) = root.optional(CONFIG_FILE)? else {
            return Ok(());
        };
        let parsed = problem::text::read_config(&path)?.parse::<toml::Table>();
        let mut config = parsed.map_err(|error| Error::in_file(&path, error.message()))?;
        let Some(named) = config.get("submissions").and_then(toml::Value::as_str) else {
            return Ok(());
        };
        let goes_down = Path::new(named).is_relative() && !named.contains("..");
        if goes_down && root.check(&root.path.join(named)).is_ok() {
            return Ok(());
        }
        let mut inside = "submissions".to_owned();
        while root.path.join(&inside).symlink_metadata().is_ok() {
            inside.push('_');
        }
        match &problem.programs.submissions_dir {
            Some(folder) => {
                let submissions = RootDir::with_links(folder, problem.package.links)?;
                self.add_folder(&submissions, folder, &top.join(&inside), hashes)?
            }
            None => {
                self.manifest
                    .empty_folders
                    .push(relative_path(&top.join(&inside))?);
                config.remove("reference");
            }
        }
        config.insert("submissions".into(), inside.into());
        let text = config.to_string().into_bytes();
        let entry = FileEntry {
            size: text.len() as u64,
            digest: self.add_bytes(text),
            executable: false,
        };
        self.manifest
            .files
            .insert(relative_path(&top.join(CONFIG_FILE))?, entry);
        Ok(())
    }
}
