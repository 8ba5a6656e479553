//! Sorts the files that were handed in by student and by problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use contest::{Roster, RosterEntry};
use problem::files::{entries, natural_order};
use problem::{Error, Result};

use super::layout::{Layout, ownerless, student_entries};
use super::names::{Names, ProblemIndex, is_folder, key};

const ARCHIVE_EXTENSIONS: [&str; 6] = ["zip", "rar", "7z", "tar", "gz", "tgz"];

#[derive(Default)]
pub struct Student {
    pub name: String,
    pub display_name: Option<String>,
    pub student_id: Option<String>,
    /// The files and folders that are named after each problem.
    pub files: BTreeMap<ProblemIndex, Vec<PathBuf>>,
    /// Those that are named after no problem.
    pub strays: Vec<PathBuf>,
    pub notes: Vec<String>,
}

struct Class<'a> {
    names: &'a Names<'a>,
    roster: &'a [RosterEntry],
    /// The students, by the [`key`] of their names.
    students: BTreeMap<String, Student>,
}

pub fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (ARCHIVE_EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known))
}

/// The one person whom a file's name stands for: by name, student ID or display name, or by the
/// student ID as a word of it, as in `20270001_王芳`.
fn find_person<'a>(roster: &'a [RosterEntry], name: &str) -> Option<&'a RosterEntry> {
    let name = key(name);
    let words = Vec::from_iter(name.split(|c: char| !c.is_ascii_alphanumeric()));
    let id = |person: &RosterEntry| person.student_id.as_deref().map(key);
    let rules: [&dyn Fn(&RosterEntry) -> bool; 4] = [
        &|person| key(&person.name) == name,
        &|person| id(person).is_some_and(|id| id == name),
        &|person| (person.display_name.as_deref()).is_some_and(|own| key(own) == name),
        &|person| id(person).is_some_and(|id| words.contains(&id.as_str())),
    ];
    rules.into_iter().find_map(|rule| {
        let mut people = roster.iter().filter(|person| rule(person));
        people.next().filter(|_| people.next().is_none())
    })
}

impl Class<'_> {
    /// The student whom a file or a folder is named after.
    fn student(&mut self, path: &Path) -> &mut Student {
        let name = self.names.base_name(path);
        let person = find_person(self.roster, &name);
        let name = person.map_or(name, |person| person.name.clone());
        let is_unlisted = !self.roster.is_empty();
        self.students.entry(key(&name)).or_insert_with(|| Student {
            name,
            notes: Vec::from_iter(is_unlisted.then(|| "not in the roster".into())),
            ..Student::default()
        })
    }

    fn add_student(&mut self, path: PathBuf, warnings: &mut Vec<Error>) {
        let names = self.names;
        let fault = if is_folder(&path) {
            match student_entries(&path, names) {
                Ok(found) => {
                    let student = self.student(&path);
                    for entry in found {
                        match names.problem_of(&entry) {
                            Some(problem) => student.files.entry(problem).or_default().push(entry),
                            None => student.strays.push(entry),
                        }
                    }
                    return;
                }
                Err(error) => format!("the folder cannot be read: {}", error.message),
            }
        } else if path.is_symlink() {
            "the folder is a link, and links are not followed".into()
        } else if is_archive(&path) {
            "handed in an archive; unpack it into a folder".into()
        } else {
            return warnings.push(ownerless(path));
        };
        self.student(&path).notes.push(fault);
    }

    fn add_problem(&mut self, path: PathBuf, warnings: &mut Vec<Error>) -> Result<()> {
        if !is_folder(&path) {
            warnings.push(ownerless(path));
            return Ok(());
        }
        let Some(problem) = self.names.problem_of(&path) else {
            let help = self.names.suggestion(&self.names.base_name(&path));
            let message = "ignored, since no problem has this name";
            warnings.push(Error::in_file(path, message).help(help));
            return Ok(());
        };
        for entry in entries(&path)? {
            if key(&self.names.base_name(&entry)) != "readme" {
                let files = &mut self.student(&entry).files;
                files.entry(problem).or_default().push(entry);
            }
        }
        Ok(())
    }
}

/// Everyone who is in the roster or handed something in, in the order of their names.
pub fn collect(
    folder: &Path,
    layout: Layout,
    names: &Names,
    roster: Option<&Roster>,
    warnings: &mut Vec<Error>,
) -> Result<Vec<Student>> {
    let roster = roster.map_or(&[][..], |roster| &roster.entries);
    let listed = roster.iter().map(|person| {
        let student = Student {
            name: person.name.clone(),
            display_name: person.display_name.clone(),
            student_id: person.student_id.clone(),
            ..Student::default()
        };
        (key(&person.name), student)
    });
    let mut class = Class {
        names,
        roster,
        students: listed.collect(),
    };
    for path in entries(folder)? {
        match layout {
            Layout::Student => class.add_student(path, warnings),
            Layout::Problem => class.add_problem(path, warnings)?,
        }
    }
    let mut students = Vec::from_iter(class.students);
    students.sort_by(|(a, _), (b, _)| natural_order(a, b));
    Ok(students.into_iter().map(|(_, student)| student).collect())
}
