//! The gradebook. Each cell comes from the board that the viewer gets of that assignment.

use std::collections::HashMap;
use std::sync::Arc;

use contest::{Label, Lateness, Points, Row, Span};
use protocol::{Slug, SubmissionId, UserName};
use serde::Serialize;
use utoipa::ToSchema;

use super::VisibleClass;
use crate::model::{ClassMember, Phase, Timestamp};
use crate::policy::{Board, VisibleContest};

/// An assignment with the viewer's board of it.
pub struct GradedAssignment {
    pub contest: VisibleContest,
    pub board: Arc<Board>,
    pub max_score: Option<Points>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ClassAssignment)]
pub struct AssignmentView {
    /// The ID of its contest.
    pub id: Slug,
    pub title: String,
    pub phase: Phase,
    pub start: Option<Timestamp>,
    /// The deadline, without any extension.
    pub due: Option<Timestamp>,
    pub late: Lateness,
    pub weight: f64,
    /// Null if a problem has no maximum, or while the caller may not see the problems.
    pub max_score: Option<Points>,
    /// The moment of this view, by the contest's clock.
    #[serde(skip)]
    pub now: Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ProblemGrade {
    pub label: Label,
    /// The best of score × lateness factor.
    pub score: Points,
    /// The submission that earned it. Students get only their own.
    pub submission: Option<SubmissionId>,
    /// That submission's lateness factor.
    pub factor: Option<f64>,
    /// How many submissions have no verdict yet, or a JE.
    pub pending: u32,
}

/// One student's grade for one assignment.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Grade {
    /// Null if nothing was handed in in time, and no grade was set.
    pub score: Option<Points>,
    /// What the submissions earned, which a grade that was set by hand replaces.
    pub earned: Option<Points>,
    /// Why the grade was set by hand, if it was. Students get only their own.
    pub reason: Option<String>,
    /// How much later the student's deadline is. Students get only their own.
    pub extension: Option<Span>,
    pub problems: Vec<ProblemGrade>,
}

impl Grade {
    pub fn problem(&self, label: &Label) -> Option<&ProblemGrade> {
        self.problems.iter().find(|it| it.label == *label)
    }

    pub fn is_late(&self) -> bool {
        self.problems
            .iter()
            .any(|it| it.factor.is_some_and(|factor| factor < 1.0))
    }

    pub fn pending(&self) -> u32 {
        self.problems.iter().map(|it| it.pending).sum()
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GradebookRow {
    /// The account's name.
    pub name: UserName,
    pub display_name: Option<String>,
    /// Students get only their own.
    pub student_id: Option<String>,
    /// In the order of the assignments.
    pub grades: Vec<Grade>,
    /// The sum of each score times its assignment's weight.
    pub total: Points,
}

/// Students by assignments. A student gets only their own row, unless the class shows grades.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Gradebook {
    pub class: Slug,
    /// In the order of their deadlines.
    pub assignments: Vec<AssignmentView>,
    pub students: Vec<GradebookRow>,
    /// The total of a student with full marks, if every assignment has a maximum.
    pub max_total: Option<Points>,
}

impl VisibleContest {
    /// The view without the maximum score, which takes the problems' versions.
    pub fn as_assignment(&self) -> AssignmentView {
        let settings = &self.state().settings;
        AssignmentView {
            id: self.slug().clone(),
            title: settings.title.clone(),
            phase: self.phase(),
            start: settings.start,
            due: settings.deadline(),
            late: settings.late.clone(),
            weight: settings.weight.unwrap_or(1.0),
            max_score: None,
            now: self.now(),
        }
    }
}

impl GradedAssignment {
    pub fn view(&self) -> AssignmentView {
        AssignmentView {
            max_score: self.max_score,
            ..self.contest.as_assignment()
        }
    }

    /// `is_private` says whether the viewer may know more about the student than their scores.
    fn grade(&self, student: &ClassMember, rows: &HashMap<&str, &Row>, is_private: bool) -> Grade {
        let state = self.contest.state();
        let Some(team) = state.team_of(student.user_id) else {
            return Grade::default();
        };
        let row = rows.get(team.id.to_string().as_str());
        let cells = row.map_or(&[][..], |row| &row.problems);
        let problem = |(cell, problem): (&contest::Cell, &crate::policy::BoardProblem)| {
            let submission = self.board.deciding_submission(cell).filter(|_| is_private);
            let full = problem.points.unwrap_or(Points::PASS);
            ProblemGrade {
                label: cell.label.clone(),
                score: cell
                    .score
                    .unwrap_or(if cell.solved { full } else { Points::ZERO }),
                submission,
                factor: submission
                    .and_then(|id| Some(state.lateness_factor(state.submission(id)?))),
                pending: cell.pending,
            }
        };
        let problems: Vec<_> = cells
            .iter()
            .zip(&self.board.problems)
            .map(problem)
            .collect();
        let has_work = team.is_disqualified
            || team.adjustment.points != Points::ZERO
            || cells.iter().any(|cell| cell.attempts + cell.pending > 0);
        let sum = || problems.iter().map(|it| it.score).sum();
        let earned = has_work.then(|| row.and_then(|row| row.score).unwrap_or_else(sum));
        let manual = team.manual_grade.as_ref();
        Grade {
            score: manual.map(|it| it.score).or(earned),
            earned: earned.filter(|_| is_private),
            reason: manual.filter(|_| is_private).map(|it| it.reason.clone()),
            extension: Some(team.extra_time).filter(|&it| is_private && it > Span::ZERO),
            problems,
        }
    }
}

impl VisibleClass {
    /// With `only_own`, this has at most the viewer's row.
    pub fn gradebook(
        &self,
        mut graded: Vec<GradedAssignment>,
        mut members: Vec<ClassMember>,
        only_own: bool,
    ) -> Gradebook {
        graded.sort_by_key(|it| {
            let due = it.contest.state().settings.deadline();
            (due.is_none(), due)
        });
        let is_own = |member: &ClassMember| member.user_id == self.user.id;
        members.retain(|it| !it.teacher && (is_own(it) || (self.shows_grades() && !only_own)));
        let assignments: Vec<_> = graded.iter().map(GradedAssignment::view).collect();
        let boards = graded.iter().map(|it| it.board.scoreboard.rows.iter());
        let boards: Vec<HashMap<_, _>> = boards
            .map(|rows| rows.map(|row| (row.id.as_str(), row)).collect())
            .collect();
        let row = |student: ClassMember| {
            let is_private = self.is_teacher() || is_own(&student);
            let grades = graded
                .iter()
                .zip(&boards)
                .map(|(it, rows)| it.grade(&student, rows, is_private));
            let grades: Vec<_> = grades.collect();
            let weighted = |(grade, assignment): (&Grade, &AssignmentView)| {
                Some(grade.score?.times(assignment.weight))
            };
            GradebookRow {
                total: grades.iter().zip(&assignments).filter_map(weighted).sum(),
                grades,
                student_id: student.student_id.filter(|_| is_private),
                name: student.name,
                display_name: student.display_name,
            }
        };
        let students = members.into_iter().map(row).collect();
        let maxima = assignments
            .iter()
            .map(|it| Some(it.max_score?.times(it.weight)));
        Gradebook {
            class: self.slug().clone(),
            max_total: maxima.sum(),
            assignments,
            students,
        }
    }
}
