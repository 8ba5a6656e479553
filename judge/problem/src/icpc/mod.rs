//! The ICPC (Kattis) package format, in its versions `legacy`, `2023-07-draft` and `2025-09`, with
//! DOMjudge's additions. `docs/icpc.md` says how it maps to the model.

mod constants;
mod data;
mod domjudge;
mod expectations;
mod glob;
mod limits;
mod metadata;
mod programs;
mod scoring;
mod settings;
mod statements;
mod submissions;
mod yaml;

use std::path::{Path, PathBuf};

use crate::files::{Root, entries};
use crate::text::read_config;
use crate::{Error, Format, Loading, Problem, Result};
use constants::Constants;
use yaml::Node;

const METADATA: &str = "problem.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Version {
    Legacy,
    /// It changed over the years, and its packages mix the keys of the other two.
    Draft,
    Current,
}

/// A package while it is being read.
struct Package<'a> {
    root: &'a Root,
    loading: Loading<'a>,
    version: Version,
    metadata: &'a Node,
    constants: Constants,
    problem: Problem,
}

/// Whether a folder's own files mark it as such a package.
pub(crate) fn is_package(folder: &Path) -> bool {
    [METADATA, domjudge::INI]
        .iter()
        .any(|name| folder.join(name).symlink_metadata().is_ok())
}

pub(crate) fn read(root: &Root, loading: Loading) -> Result<Problem> {
    let metadata = &read_yaml(root, METADATA)?;
    let mut package = Package {
        version: metadata::version(metadata)?,
        constants: Constants::declared(metadata)?,
        problem: Problem::blank(&root.name(), &root.path),
        root,
        loading,
        metadata,
    };
    package.problem.format = Format::Icpc;
    let ini = domjudge::Ini::read(root)?;
    let task = package.read_metadata()?;
    package.read_statements(&ini)?;
    package.read_output_validator(task, &ini)?;
    package.read_input_validators()?;
    package.read_included()?;
    package.read_data(task, &ini)?;
    let mut timing = package.read_limits(task, &ini)?;
    package.read_submissions(&mut timing)?;
    package.problem.timing = Some(timing);
    Ok(package.problem)
}

/// A YAML file that need not be there.
fn read_yaml(root: &Root, name: &str) -> Result<Node> {
    match root.optional(name)? {
        Some(path) => Node::parse(&path, &read_config(&path)?),
        None => Ok(Node::absent(&root.path.join(name))),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions
        .iter()
        .any(|known| path.extension() == Some(known.as_ref()))
}

impl Package<'_> {
    fn warn(&mut self, warning: Error) {
        self.problem.warnings.push(warning);
    }

    /// What a folder holds, if it is there, in the format's order.
    fn list(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let Some(folder) = self.root.optional(folder)? else {
            return Ok(Vec::new());
        };
        self.list_existing(&folder)
    }

    fn list_existing(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = entries(folder)?;
        paths.sort();
        for path in &paths {
            self.root.check(path)?;
            if !path.is_file() && !path.is_dir() {
                return Err(Error::in_file(path, "not a regular file"));
            }
        }
        Ok(paths)
    }

    /// The files of a program, which is one file or a folder.
    fn files_of(&self, program: &Path) -> Result<Vec<PathBuf>> {
        if !program.is_dir() {
            return Ok(vec![program.to_owned()]);
        }
        let mut names = self.root.files_below(program)?;
        names.sort();
        Ok(names.iter().map(|name| program.join(name)).collect())
    }
}
