//! Validators, graders and included files, and the language of a program.

use std::path::{Path, PathBuf};

use checker::Protocol;

use super::constants::LARGEST_SOURCE;
use super::domjudge::Ini;
use super::metadata::{Task, language_ids};
use super::{METADATA, Package, Version, file_name, has_extension};
use crate::text::read_bounded;
use crate::{Checker, Error, Included, LanguageId, Mode, ProgramRef, Result, Validator};

const PYTHON_2: &str = "python2";

/// Whether an entry in a folder of programs is none itself.
pub fn is_accessory(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    path.is_file()
        && (name.starts_with("readme")
            || has_extension(path, &["h", "hpp", "md", "txt", "yaml", "ans"]))
}

fn is_script(path: &Path) -> bool {
    path.is_file() && (path.ends_with("build") || path.ends_with("run"))
}

/// Whether a `.py` file is Python 2: by its `#!` line or, where `guess` allows it, by what only
/// Python 2 has. Run as Python 3, it would get a verdict that it does not deserve.
fn is_python_2(source: &str, guess: bool) -> bool {
    let shebang = source
        .lines()
        .next()
        .filter(|line| line.starts_with("#!"))
        .unwrap_or_default();
    let prints = |line: &str| {
        let printed = line
            .trim_start()
            .strip_prefix("print ")
            .unwrap_or_default()
            .trim_start();
        printed.starts_with(|c: char| c.is_alphanumeric() || "\"'".contains(c))
    };
    let calls =
        |name: &str| source.contains(&format!("{name}(")) && !source.contains(&format!("{name} ="));
    shebang.contains("python2")
        || (guess
            && !shebang.contains('3')
            && (source.lines().any(prints) || calls("raw_input") || calls("xrange")))
}

impl Package<'_> {
    /// The program at a path in the package.
    pub(super) fn program(&mut self, path: &Path) -> Result<ProgramRef> {
        let files = self.files_of(path)?;
        let mut python_2 = files.iter().any(|file| has_extension(file, &["py2"]));
        for file in files.iter().filter(|file| has_extension(file, &["py"])) {
            let source = read_bounded(file, LARGEST_SOURCE)?;
            python_2 |= is_python_2(
                &String::from_utf8_lossy(&source),
                self.version == Version::Legacy,
            );
        }
        let scripted = files
            .iter()
            .any(|file| is_script(file) && file.parent() == Some(path));
        Ok(ProgramRef {
            language: (python_2 && !scripted).then(|| LanguageId::new(PYTHON_2)),
            ..ProgramRef::new(self.materialize(path)?)
        })
    }

    fn programs_in(&self, folder: &str) -> Result<Vec<PathBuf>> {
        let mut paths = self.list(folder)?;
        if paths.iter().any(|path| is_script(path)) {
            return Ok(vec![self.root.path.join(folder)]);
        }
        paths.retain(|path| !is_accessory(path));
        Ok(paths)
    }

    /// A validator or a grader. One that is a single file keeps the headers beside it.
    fn tool(&mut self, path: &Path) -> Result<ProgramRef> {
        let mut program = self.program(path)?;
        if let Some(folder) = path
            .parent()
            .filter(|_| has_extension(path, &["c", "cc", "cpp", "cxx", "c++", "C"]))
        {
            for header in self.list_existing(folder)? {
                if header.is_file() && has_extension(&header, &["h", "hpp"]) {
                    program.resources.push(self.materialize(&header)?);
                }
            }
        }
        Ok(program)
    }

    /// The one program in a folder, if there is any.
    pub(super) fn only_program(&mut self, folder: &str) -> Result<Option<ProgramRef>> {
        match &self.programs_in(folder)?[..] {
            [] => Ok(None),
            [only] => self.tool(only).map(Some),
            _ => Err(Error::in_file(
                self.root.path.join(folder),
                "holds several programs, and only one is supported",
            )
            .help("put the files of one program in a folder of their own".to_owned())),
        }
    }

    pub(super) fn read_output_validator(&mut self, task: Task, ini: &Ini) -> Result<()> {
        const FOLDER: &str = "output_validator";
        let validator = match &self.programs_in(FOLDER)?[..] {
            [] => self.only_program("output_validators")?,
            // The folder is the program, but older packages wrap it in another.
            [only] if only.is_dir() => Some(self.program(only)?),
            _ => Some(self.program(&self.root.path.join(FOLDER))?),
        };
        let special = ["special_run", "special_compare"]
            .into_iter()
            .find(|key| ini.get(key).is_some());
        if let Some(key) = special.filter(|_| task.custom != Some(true)) {
            return Err(Error::in_file(
                &ini.path,
                format!("`{key}` names a program on a DOMjudge server, which is not supported"),
            )
            .help(
                "put it in output_validators/, with `validation: custom` in problem.yaml"
                    .to_owned(),
            ));
        }
        let needed = task.interactive || task.multi_pass || task.custom == Some(true);
        let wanted = needed || task.custom.unwrap_or(self.version != Version::Legacy);
        match validator {
            Some(program) if task.interactive => {
                self.problem.mode = Mode::Interactive(program, Protocol::Icpc);
                self.problem.checker = Checker::Interactor;
            }
            Some(program) if wanted => {
                self.problem.checker = Checker::Program(program, Protocol::Icpc)
            }
            Some(_) => self.warn(Error::in_file(
                self.root.path.join(METADATA),
                "the package's output validator is not used without `validation: custom`",
            )),
            None if needed => {
                return Err(Error::in_file(
                    self.root.path.join(METADATA),
                    "this kind of problem needs an output validator, and the package has none",
                ));
            }
            None => {}
        }
        for (folder, what) in [
            ("static_validator", "static validators"),
            ("output_visualizer", "output visualizers"),
        ] {
            if let Some(path) = self.root.optional(folder)? {
                self.warn(Error::in_file(
                    path,
                    format!("{what} are not supported, so it is not run"),
                ));
            }
        }
        Ok(())
    }

    pub(super) fn read_input_validators(&mut self) -> Result<()> {
        for folder in ["input_validators", "input_format_validators"] {
            for path in self.programs_in(folder)? {
                let program = self.tool(&path)?;
                let unsupported = match &program.language {
                    _ if has_extension(&path, &["ctd"]) => "checktestdata",
                    _ if has_extension(&path, &["viva"]) => "VIVA",
                    Some(id) if !self.loading.languages.contains(id) => "Python 2",
                    _ => {
                        self.problem.validators.push(Validator {
                            program,
                            accepts_zero: false,
                        });
                        continue;
                    }
                };
                self.warn(Error::in_file(
                    path,
                    format!("{unsupported} validators are not supported, so it is not run"),
                ));
            }
        }
        Ok(())
    }

    pub(super) fn read_included(&mut self) -> Result<()> {
        for path in self
            .list("include")?
            .into_iter()
            .filter(|path| path.is_dir())
        {
            let (name, folder) = (file_name(&path), self.materialize(&path)?);
            let included = |id| Included {
                language: Some(id).filter(|_| name != "default"),
                folder: folder.clone(),
            };
            self.problem
                .included
                .extend(language_ids(&name).map(included));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::is_python_2;

    #[test]
    fn python_2_is_told_by_its_first_line_or_its_own_words() {
        assert!(is_python_2("#!/usr/bin/env python2\nprint(1)", false));
        assert!(is_python_2("#!/usr/bin/python\nprint 1", true));
        assert!(is_python_2("n = raw_input()", true));
        assert!(!is_python_2("n = raw_input()", false));
        assert!(!is_python_2("#!/usr/bin/python3\nprint 1", true));
        assert!(!is_python_2("xrange = range\nprint (xrange(3))", true));
    }
}
