//! Who may see and do what in a class. To all but its members and admins, it does not exist.

mod gradebook;

use protocol::{ClassId, Slug, UserName};
use serde::Serialize;
use utoipa::ToSchema;

pub use gradebook::{
    AssignmentView, Grade, Gradebook, GradebookRow, GradedAssignment, ProblemGrade,
};

use super::access::{Restricted, Viewer};
use crate::error::{Result, SiteError};
use crate::model::{ClassMember, ClassRecord, User};

#[derive(Clone, Debug)]
pub struct VisibleClass {
    record: ClassRecord,
    user: User,
}

/// A class, as far as the caller may see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Class)]
pub struct ClassView {
    pub id: Slug,
    pub title: String,
    /// Whether the caller manages it, as its teachers and admins do.
    pub teacher: bool,
    /// The code to join with, if there is one. Only teachers get it.
    pub code: Option<String>,
    /// Whether students see each other's grades.
    pub show_grades: bool,
}

/// A member of a class, as its teachers see them.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ClassMember)]
pub struct MemberView {
    pub name: UserName,
    pub display_name: Option<String>,
    pub student_id: Option<String>,
    pub teacher: bool,
    /// Whether the class's roster created the account, so that its teachers may reset the password.
    pub managed: bool,
}

impl VisibleClass {
    pub fn new(viewer: Viewer, Restricted(record): Restricted<ClassRecord>) -> Result<Self> {
        let user = viewer
            .user()
            .ok_or(SiteError::Unauthenticated("log in first"))?
            .clone();
        if record.teaches.is_none() && !viewer.is_admin() {
            return Err(SiteError::not_found("class"));
        }
        Ok(Self { record, user })
    }

    pub fn id(&self) -> ClassId {
        self.record.id
    }

    pub fn slug(&self) -> &Slug {
        &self.record.slug
    }

    pub fn title(&self) -> &str {
        &self.record.title
    }

    pub fn user(&self) -> &User {
        &self.user
    }

    pub fn viewer(&self) -> Viewer<'_> {
        self.user().into()
    }

    pub fn is_teacher(&self) -> bool {
        self.user.admin || self.record.teaches == Some(true)
    }

    pub fn is_student(&self) -> bool {
        self.record.teaches == Some(false)
    }

    /// The viewer's name in this class.
    pub fn own_name(&self) -> &str {
        (self.record.display_name.as_deref()).unwrap_or(self.user.name.as_str())
    }

    /// Whether the viewer sees other students' grades.
    pub(super) fn shows_grades(&self) -> bool {
        self.is_teacher() || self.record.show_grades
    }

    pub fn teacher(&self) -> Result<Teacher<'_>> {
        let teacher = self.is_teacher().then_some(Teacher(self));
        teacher.ok_or(SiteError::Forbidden(
            "only the class's teachers may do this",
        ))
    }

    pub fn view(&self) -> ClassView {
        ClassView {
            id: self.slug().clone(),
            title: self.record.title.clone(),
            teacher: self.is_teacher(),
            code: self.record.code.clone().filter(|_| self.is_teacher()),
            show_grades: self.record.show_grades,
        }
    }
}

/// Proof that a user manages a class.
#[derive(Clone, Copy, Debug)]
pub struct Teacher<'a>(&'a VisibleClass);

impl<'a> Teacher<'a> {
    pub fn class(self) -> &'a VisibleClass {
        self.0
    }

    pub fn member(self, member: ClassMember) -> MemberView {
        MemberView {
            name: member.name,
            display_name: member.display_name,
            student_id: member.student_id,
            teacher: member.teacher,
            managed: member.managed,
        }
    }
}
