//! The folder that is being read, and a temporary one for what has to be written.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::UnpackedArchive;
use crate::files::{self, RootDir, write_with_folders};
use crate::formats::common::LoadOptions;
use crate::formats::common::source::MAX_SOURCE_SIZE;
use crate::formats::common::testlib::supply_testlib;
use crate::text::read_bounded;
use crate::{Error, IncludedFiles, LanguageId, Problem, ProgramRef, Result, Test, TestData};

pub struct PlainPackage<'a> {
    pub root: &'a RootDir,
    pub load_options: LoadOptions<'a>,
    /// The files in and below the folder of the tests.
    pub files: Vec<PathBuf>,
    /// The `testlib.h` for programs, unless one of the `files` is.
    pub shared_testlib: Option<PathBuf>,
    pub scratch: OnceCell<Arc<UnpackedArchive>>,
}

impl PlainPackage<'_> {
    /// One of the problem's own programs, with the `testlib.h` that it includes.
    pub fn program(&self, path: &Path, problem: &mut Problem) -> Result<ProgramRef> {
        let own = self.files.iter().find(|file| file.ends_with("testlib.h"));
        let testlib = own.or(self.shared_testlib.as_ref()).cloned();
        let mut program = ProgramRef::within(self.root, path.to_owned());
        supply_testlib(&mut program, testlib, &mut problem.warnings)?;
        Ok(program)
    }

    /// Writes a file that lasts as long as the problem.
    pub fn store(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => {
                let made = self.load_options.scratch_folder(&self.root.path)?;
                self.scratch.get_or_init(|| Arc::new(made))
            }
        };
        let path = scratch.path().join(name);
        write_with_folders(&path, contents.as_ref()).map_err(|error| Error {
            is_host_fault: true,
            ..Error::io(&path, &error)
        })?;
        Ok(path)
    }

    /// Adds a file to the build of each submission in a language, or in every language.
    pub fn include(
        &self,
        file: &Path,
        language: Option<LanguageId>,
        problem: &mut Problem,
    ) -> Result<()> {
        let contents = read_bounded(file, MAX_SOURCE_SIZE)?;
        let name = Path::new("include").join(file.file_name().unwrap_or_default());
        let copy = self.store(name, contents)?;
        let folder = files::normalize_path(copy.parent().unwrap_or(&copy));
        let included = IncludedFiles { language, folder };
        if !problem.build.included.contains(&included) {
            problem.build.included.push(included);
        }
        problem.build.submission_stem = Some("solution".into());
        // A module with a `__main__` block of its own is still only a module.
        problem.build.rules.drivers_by_name = true;
        Ok(())
    }
}

/// Puts a file in the submission's working folder for every test.
pub fn add_working_file(file: &Path, problem: &mut Problem) {
    let name = PathBuf::from(file.file_name().unwrap_or_default());
    for test in &mut problem.tests {
        let files = &mut Arc::make_mut(&mut test.settings).files;
        if files.iter().all(|(other, _)| *other != name) {
            files.push((name.clone(), TestData::File(file.to_owned())));
        }
    }
}

/// The name of a test's input file, without its folder.
pub fn input_name(test: &Test) -> std::borrow::Cow<'_, str> {
    let name = test.input.path().and_then(Path::file_name);
    name.unwrap_or_default().to_string_lossy()
}
