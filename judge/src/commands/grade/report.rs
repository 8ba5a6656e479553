//! The grades as JSON, as a table and as a spreadsheet.

use anstyle::Style;
use contest::{Points, Spreadsheet};
use engine::Verdict;
use problem::text::pluralize;
use problem::{LanguageId, Problem};
use serde::Serialize;

use super::outcome::max_score;
use super::students::Student;
use crate::terminal::{self, BOLD, DIM, WARN, paint, plain, say, sayln};

const MAX_LISTED_STRAYS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GradeStatus {
    Judged,
    Missing,
    /// Something was handed in, but it cannot be judged.
    Invalid,
    Interrupted,
}

#[derive(Serialize)]
pub struct ProblemGrade {
    problem: String,
    pub status: GradeStatus,
    pub verdict: Option<Verdict>,
    /// `None` if the student may have earned points that could not be found out.
    pub score: Option<Points>,
    max_score: Option<Points>,
    pub file: Option<String>,
    pub language: Option<LanguageId>,
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct StudentGrades<'a> {
    student: &'a str,
    display_name: Option<&'a str>,
    student_id: Option<&'a str>,
    total: Points,
    /// Whether every problem has a score.
    pub complete: bool,
    problems: Vec<ProblemGrade>,
    notes: Vec<String>,
}

impl ProblemGrade {
    pub fn missing(problem: &Problem) -> Self {
        Self {
            problem: problem.id.clone(),
            status: GradeStatus::Missing,
            verdict: None,
            score: Some(Points::ZERO),
            max_score: max_score(problem),
            file: None,
            language: None,
            note: None,
        }
    }

    /// The verdict, or why there is none.
    fn result(&self) -> String {
        (self.verdict).map_or(self.status.to_string(), |verdict| verdict.to_string())
    }

    /// The score, if judging gave one.
    fn earned(&self) -> Option<Points> {
        self.verdict.and(self.score)
    }

    fn cell(&self) -> (Style, String) {
        let score = self
            .earned()
            .map(|score| format!(" {:>3}", score.to_string()));
        let style = match self.verdict {
            Some(verdict) => terminal::style_of(verdict),
            None if self.status == GradeStatus::Missing => DIM,
            None => WARN,
        };
        let result = self.result();
        (style, format!("{result:3}{}", score.unwrap_or_default()))
    }
}

impl<'a> StudentGrades<'a> {
    pub fn new(student: &'a Student, problems: Vec<ProblemGrade>, strays: Vec<String>) -> Self {
        let mut notes = student.notes.clone();
        if !strays.is_empty() {
            let mut listed = strays[..strays.len().min(MAX_LISTED_STRAYS)].join(", ");
            if let more @ 1.. = strays.len().saturating_sub(MAX_LISTED_STRAYS) {
                listed += &format!(" and {more} more");
            }
            notes.push(format!("ignored, since named after no problem: {listed}"));
        }
        Self {
            student: &student.name,
            display_name: student.display_name.as_deref(),
            student_id: student.student_id.as_deref(),
            total: problems.iter().filter_map(|grade| grade.score).sum(),
            complete: problems.iter().all(|grade| grade.score.is_some()),
            problems,
            notes,
        }
    }

    /// What the teacher has to look at: everything but the reasons for ordinary verdicts.
    fn remarks(&self) -> Vec<String> {
        let unjudged = self.problems.iter().filter(|it| it.earned().is_none());
        let causes =
            unjudged.filter_map(|it| Some(format!("{}: {}", it.problem, it.note.as_ref()?)));
        causes.chain(self.notes.iter().cloned()).collect()
    }
}

pub fn show(problems: &[&Problem], rows: &[StudentGrades]) {
    let has_names = rows.iter().any(|row| row.display_name.is_some());
    let headings = ["student"].into_iter().chain(has_names.then_some("name"));
    let headings = headings.chain(problems.iter().map(|problem| problem.id.as_str()));
    let mut table = vec![Vec::from_iter(
        (headings.chain(["total"])).map(|text| (BOLD, text.to_owned())),
    )];
    let unstyled = |text: &str| (Style::new(), text.to_owned());
    for row in rows {
        let mut cells = vec![unstyled(row.student)];
        cells.extend(has_names.then(|| unstyled(row.display_name.unwrap_or_default())));
        cells.extend(row.problems.iter().map(ProblemGrade::cell));
        let mark = if row.complete { "" } else { "+?" };
        cells.push((BOLD, format!("{}{mark}", row.total)));
        table.push(cells);
    }
    let total_column = table[0].len() - 1;
    terminal::say_table(&table, |column| column == total_column);

    let mut heading = Some(paint(BOLD, "To look at"));
    for row in rows {
        for remark in row.remarks() {
            heading.take().inspect(|heading| sayln!("\n{heading}"));
            sayln!("  {}: {}", paint(BOLD, row.student), plain(remark));
        }
    }
    let max: Option<Points> = problems.iter().map(|problem| max_score(problem)).sum();
    let max = max.map(|max| format!(", out of {max} points"));
    say(format!(
        "\n{} on {}{}",
        pluralize(rows.len(), "student"),
        pluralize(problems.len(), "problem"),
        max.unwrap_or_default()
    ));
}

/// A score that judging did not give is an empty cell, and so is an incomplete total.
pub fn csv(problems: &[&Problem], rows: &[StudentGrades], has_roster: bool) -> Vec<u8> {
    let mut sheet = Spreadsheet::default();
    sheet.text("student");
    if has_roster {
        sheet.text("display_name").text("student_id");
    }
    sheet.text("total");
    for Problem { id, .. } in problems {
        sheet.text(id).text(&format!("{id} verdict"));
    }
    sheet.text("notes").end_row();
    for row in rows {
        sheet.identifier(&plain(row.student));
        if has_roster {
            sheet.text(row.display_name.unwrap_or_default());
            sheet.identifier(row.student_id.unwrap_or_default());
        }
        sheet.number(row.complete.then_some(row.total));
        for grade in &row.problems {
            sheet.number(grade.earned()).text(&grade.result());
        }
        sheet.text(&plain(row.remarks().join("; "))).end_row();
    }
    sheet.finish()
}
