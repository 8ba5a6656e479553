//! Tells the package formats apart.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::{Unpacked, is_zip};
use crate::files::Root;
use crate::{CONFIG_FILE, LanguageId, Problem, Result, native};

/// What a reader may need besides the package.
#[derive(Clone, Copy)]
pub struct Loading<'a> {
    /// The languages that limits may be given for.
    pub languages: &'a [LanguageId],
    /// Gives a private folder for files that have to be unpacked.
    pub temp_dir: &'a dyn Fn() -> Result<PathBuf>,
}

/// Whether a folder's own files mark it as a package.
pub(crate) fn is_package_folder(path: &Path) -> bool {
    path.join(CONFIG_FILE).exists() || path.join("tests").is_dir() || crate::icpc::is_package(path)
}

impl Problem {
    /// Reads the package at a path, a folder or an archive, in whatever format it is.
    pub fn load(path: &Path, loading: Loading) -> Result<Self> {
        if !is_zip(path) {
            return read_folder(&Root::new(path)?, loading, true);
        }
        let unpacked = Unpacked::unzip(path, &(loading.temp_dir)()?)?;
        let read = unpacked
            .top(is_package_folder)
            .and_then(|top| read_folder(&Root::new(&top)?, loading, false));
        let mut problem = read.map_err(|error| unpacked.retell(error))?;
        let id = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if problem.title == problem.id {
            problem.title.clone_from(&id);
        }
        problem.id = id;
        problem.warnings = problem
            .warnings
            .into_iter()
            .map(|warning| unpacked.retell(warning))
            .collect();
        problem.unpacked.push(Arc::new(unpacked));
        Ok(problem)
    }
}

/// `local` is false for what came out of an archive.
fn read_folder(root: &Root, loading: Loading, local: bool) -> Result<Problem> {
    if !root.path.join(CONFIG_FILE).exists() && crate::icpc::is_package(&root.path) {
        return crate::icpc::read(root, loading);
    }
    native::read(root, loading.languages, local)
}
