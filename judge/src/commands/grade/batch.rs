//! Grades a whole class in parallel, and reports the students in order.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use engine::{JudgeOptions, lock, map_in_threads};
use problem::Problem;

use super::names::ProblemIndex;
use super::outcome::Grader;
use super::report::{ProblemGrade, StudentGrades};
use super::students::Student;
use crate::terminal::Progress;

#[derive(Default)]
struct Results<'a> {
    rows: Vec<StudentGrades<'a>>,
    /// The grades of students who have no row yet, by row and column.
    pending: HashMap<(usize, usize), ProblemGrade>,
}

/// Judges several submissions at once rather than several tests, since compiling is most of the
/// work. At most `jobs` programs run at a time. `on_row` gets each row as soon as it is its turn.
pub fn grade_all<'a>(
    grader: &Grader,
    students: &'a [Student],
    problems: &[(ProblemIndex, Problem)],
    jobs: NonZeroUsize,
    on_row: impl Fn(&StudentGrades) + Sync,
) -> Vec<StudentGrades<'a>> {
    let cells_of = |row: usize| (0..problems.len()).map(move |column| (row, column));
    let files = |(row, column): (usize, usize)| {
        let own = students[row].files.get(&problems[column].0);
        own.map_or(&[][..], Vec::as_slice)
    };
    let cells = Vec::from_iter((0..students.len()).flat_map(cells_of));
    let total = cells.iter().filter(|&&at| !files(at).is_empty()).count();
    let options = JudgeOptions {
        jobs: NonZeroUsize::new(jobs.get() / total.max(1)).unwrap_or(NonZeroUsize::MIN),
        ..JudgeOptions::default()
    };
    let progress = Progress::new("grading");
    let started = AtomicUsize::new(0);
    let results = Mutex::new(Results::default());
    map_in_threads(jobs.get(), &cells, |&cell| {
        let problem = &problems[cell.1].1;
        if !files(cell).is_empty() {
            let number = started.fetch_add(1, Relaxed) + 1;
            let name = &students[cell.0].name;
            progress.set(format!("{number}/{total}: {name}, {}", problem.id));
        }
        let grade = grader.grade(problem, files(cell), &options);
        let Results { rows, pending } = &mut *lock(&results);
        pending.insert(cell, grade);
        while let Some(student) = students.get(rows.len())
            && cells_of(rows.len()).all(|cell| pending.contains_key(&cell))
        {
            let grades = cells_of(rows.len()).filter_map(|cell| pending.remove(&cell));
            let strays = student.strays.iter().map(|path| grader.relative(path));
            let row = StudentGrades::new(student, grades.collect(), strays.collect());
            progress.suspend(|| on_row(&row));
            rows.push(row);
        }
    });
    std::mem::take(&mut lock(&results).rows)
}
