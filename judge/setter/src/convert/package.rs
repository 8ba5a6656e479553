//! Collects the files of a converted package, and writes them to a folder or a zip file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use problem::files::RootDir;
use problem::{Error, Format, IncludedFiles, OutputExample, Problem, TestData};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;

use super::names::portable_name;
use crate::context::{SetterContext, check_interrupt};

/// What a conversion wrote.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ConversionReport {
    pub tests: usize,
    pub submissions: usize,
    /// What was left out or changed.
    pub warnings: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum FileContents {
    /// Bytes that are copied unchanged.
    Raw(TestData),
    /// An input, normalised as programs get it.
    Input(TestData),
    /// An answer, normalised as checkers get it.
    Answer(TestData),
    /// A text file that is marked executable.
    Script(String),
}

impl FileContents {
    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self::Raw(text.into().into())
    }

    pub fn file(path: &Path) -> Self {
        Self::Raw(TestData::File(path.to_owned()))
    }

    fn open<'a>(&'a self, problem: &Problem) -> problem::Result<Box<dyn Read + 'a>> {
        match self {
            Self::Raw(data) => data.open_raw(),
            Self::Input(data) => problem.open_input(data),
            Self::Answer(data) => problem.open_answer(data),
            Self::Script(text) => Ok(Box::new(text.as_bytes())),
        }
    }

    fn metadata(&self) -> Option<fs::Metadata> {
        match self {
            Self::Raw(data) | Self::Input(data) | Self::Answer(data) => {
                data.path()?.metadata().ok()
            }
            Self::Script(_) => None,
        }
    }

    fn mode(&self) -> u32 {
        let is_executable = |file: fs::Metadata| file.permissions().mode() & 0o100 != 0;
        match self {
            Self::Script(_) => 0o755,
            Self::Raw(_) if self.metadata().is_some_and(is_executable) => 0o755,
            _ => 0o644,
        }
    }
}

/// Lists the files below one of a problem's folders, under the package's policy for symbolic links.
pub fn files_in(problem: &Problem, folder: &Path) -> problem::Result<Vec<PathBuf>> {
    let package = problem.folder()?;
    let root = if package.check(folder).is_ok() {
        package
    } else {
        RootDir::with_links(folder, problem.package.links)?
    };
    let mut names = root.files_below(folder)?;
    names.sort();
    Ok(names)
}

/// A package's files by relative path, with the warnings about what was left out or changed.
pub struct PackageWriter<'a> {
    pub context: SetterContext<'a>,
    files: BTreeMap<PathBuf, FileContents>,
    /// The folders that get entries of their own in a zip file.
    pub listed_folders: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> PackageWriter<'a> {
    pub fn new(context: SetterContext<'a>) -> Self {
        Self {
            context,
            files: BTreeMap::new(),
            listed_folders: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        let message = message.into();
        if !self.warnings.contains(&message) {
            self.warnings.push(message);
        }
    }

    pub fn get(&self, path: &str) -> Option<&FileContents> {
        self.files.get(Path::new(path))
    }

    /// Adds a file, and fails if a different one has the same path.
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: FileContents) -> problem::Result<()> {
        let path = path.into();
        let existing = self.files.entry(path.clone());
        if *existing.or_insert_with(|| contents.clone()) != contents {
            let message = "two different files would get this name";
            return Err(Error::in_file(path, message));
        }
        Ok(())
    }

    pub fn add_text(
        &mut self,
        path: impl Into<PathBuf>,
        text: impl Into<Vec<u8>>,
    ) -> problem::Result<()> {
        self.add(path, FileContents::text(text))
    }

    /// Adds a file, or a folder with all of its contents.
    pub fn copy(&mut self, from: &Path, to: impl AsRef<Path>) -> problem::Result<()> {
        if !from.is_dir() {
            return self.add(to.as_ref(), FileContents::file(from));
        }
        for name in files_in(self.context.problem, from)? {
            let contents = FileContents::file(&from.join(&name));
            self.add(to.as_ref().join(name), contents)?;
        }
        Ok(())
    }

    /// Adds a file or folder to `folder` under an unused name, and returns its path.
    pub fn copy_into(&mut self, from: &Path, folder: &str, name: &str) -> problem::Result<String> {
        let path = self.unused_path(folder, name);
        self.copy(from, &path)?;
        Ok(path)
    }

    /// Adds the files that are built with submissions, which both formats keep in `include`.
    pub fn copy_included(&mut self, included: &IncludedFiles) -> problem::Result<()> {
        let language = included.language.as_ref();
        let name = language.map_or("default", |id| id.as_str());
        self.copy(&included.folder, format!("include/{name}"))
    }

    pub fn copy_invalid_inputs(&mut self, folder: &str) -> problem::Result<()> {
        for (name, path) in &self.context.problem.validation.invalid_inputs {
            let name = name.as_str();
            let name = name.split_once('/').map_or(name, |(_, rest)| rest);
            self.copy_into(path, folder, &format!("{}.in", portable_name(name)))?;
        }
        Ok(())
    }

    /// Adds an example output with its input and answer below `parent`, and returns its name there.
    pub fn copy_output_example(
        &mut self,
        parent: &str,
        example: &OutputExample,
    ) -> problem::Result<String> {
        let OutputExample {
            test,
            output,
            valid,
        } = example.clone();
        let name = test.name.as_str();
        let name = portable_name(name.split_once('/').map_or(name, |(_, rest)| rest));
        let folder = format!("{parent}/{}", OutputExample::folder(valid));
        let input = self.unused_path(&folder, &format!("{name}.in"));
        let stem = input.strip_suffix(".in").unwrap_or(&input);
        let answer = test
            .answer
            .map_or(FileContents::text(""), FileContents::Answer);
        // Only our own format normalises an example's output.
        let output = match self.context.problem.package.format {
            Format::Native => FileContents::Answer(output),
            _ => FileContents::Raw(output),
        };
        self.add(&input, FileContents::Input(test.input))?;
        self.add(format!("{stem}.ans"), answer)?;
        self.add(format!("{stem}.out"), output)?;
        Ok(stem[parent.len() + 1..].to_owned())
    }

    /// Adds a file or folder from the problem's root under the same name, if it exists.
    pub fn copy_if_present(&mut self, name: &str) -> problem::Result<()> {
        if !self.context.problem.root.is_dir() {
            return Ok(());
        }
        let found = self.context.problem.folder()?.optional(name)?;
        found.map_or(Ok(()), |path| self.copy(&path, name))
    }

    /// Returns an unused path in `folder`: `name`, with a number before its extension if needed.
    pub fn unused_path(&self, folder: &str, name: &str) -> String {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let is_taken = |path: &str| {
            let next = self.files.range(PathBuf::from(path)..).next();
            next.is_some_and(|(other, _)| other.starts_with(path))
        };
        let mut path = format!("{folder}/{name}");
        let mut number = 1;
        while is_taken(&path) {
            number += 1;
            path = format!("{folder}/{stem}_{number}{extension}");
        }
        path
    }

    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        for (name, contents) in &self.files {
            check_interrupt()?;
            let path = folder.join(name);
            let mut reader = contents.open(self.context.problem)?;
            let mut write = || {
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                let mut file = File::options()
                    .write(true)
                    .create_new(true)
                    .mode(contents.mode())
                    .open(&path)?;
                io::copy(&mut reader, &mut file)
            };
            write().with_context(|| format!("cannot write {}", name.display()))?;
        }
        Ok(())
    }

    /// Writes a zip file, with everything in `top_folder` or else at the root. The same files give
    /// the same bytes.
    pub fn write_zip(&self, file: &File, top_folder: Option<&str>) -> Result<()> {
        let mut zip = zip::ZipWriter::new(BufWriter::new(file));
        let prefix = top_folder.map_or(String::new(), |name| format!("{name}/"));
        for folder in &self.listed_folders {
            zip.add_directory(format!("{prefix}{folder}"), SimpleFileOptions::default())?;
        }
        for (name, contents) in &self.files {
            check_interrupt()?;
            let size = contents.metadata().map_or(0, |file| file.len());
            let options = SimpleFileOptions::default()
                .unix_permissions(contents.mode())
                .large_file(size >= 1 << 31);
            zip.start_file(format!("{prefix}{}", name.display()), options)?;
            io::copy(&mut contents.open(self.context.problem)?, &mut zip)
                .with_context(|| format!("cannot write {}", name.display()))?;
        }
        Ok(zip.finish()?.flush()?)
    }
}
