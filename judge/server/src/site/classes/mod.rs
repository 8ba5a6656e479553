//! Classes. Their assignments are contests, and are made and changed as those are.

mod grades;
mod members;
mod roster;

use protocol::Slug;
use serde::Deserialize;
use utoipa::ToSchema;

pub use grades::{DueAssignment, GradeChange};
pub use members::{ClassJoinRequest, MemberChange};
pub use roster::{ClassImport, import_class};

use super::Site;
use super::contests::parse_id;
use crate::error::{Result, SiteError};
use crate::model::{ClassMember, User};
use crate::policy::{Teacher, Viewer, VisibleClass};

const MAX_LINE_CHARS: usize = 100;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewClass {
    /// The class's name in URLs.
    pub id: String,
    /// By default the ID.
    pub title: Option<String>,
    /// The names of existing accounts. A creator who is no admin always teaches it too.
    #[serde(default)]
    pub teachers: Vec<String>,
}

/// A change to a class. What is left out stays.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClassChange {
    pub title: Option<String>,
    /// True makes a new code to join with, and false ends joining by code.
    pub joinable: Option<bool>,
    /// Whether students see each other's grades.
    pub show_grades: Option<bool>,
}

/// A title, a display name or a student ID, unless it is blank.
fn parse_line(text: &str) -> Result<Option<String>> {
    let text = text.trim();
    if text.chars().count() > MAX_LINE_CHARS || text.contains(char::is_control) {
        let message = format!(
            "a title, a name or a student ID is one line of at most {MAX_LINE_CHARS} characters"
        );
        return Err(SiteError::invalid(message));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

impl Site {
    pub async fn class(&self, viewer: Viewer<'_>, id: &str) -> Result<VisibleClass> {
        viewer.require_login(true)?;
        VisibleClass::new(viewer, self.store.class(viewer.scope(), id).await?)
    }

    /// The classes that a user teaches or attends. An admin gets all.
    pub async fn classes(&self, user: &User) -> Result<Vec<VisibleClass>> {
        let viewer = Viewer::from(user);
        let records = self
            .store
            .classes(viewer.scope(), viewer.is_admin())
            .await?;
        records
            .into_iter()
            .map(|record| VisibleClass::new(viewer, record))
            .collect()
    }

    /// An admin makes someone a teacher by giving them their first class.
    pub async fn may_add_classes(&self, user: &User) -> Result<bool> {
        self.store.is_admin_or_teacher(user.id).await
    }

    pub async fn add_class(&self, user: &User, class: NewClass) -> Result<Slug> {
        if !self.may_add_classes(user).await? {
            return Err(SiteError::Forbidden(
                "only admins and teachers may create a class",
            ));
        }
        let slug = parse_id(Some(class.id.trim()))?;
        let title = parse_line(class.title.as_deref().unwrap_or_default())?;
        let mut teachers = self.people(&class.teachers).await?;
        teachers.extend((!user.admin).then(|| user.into()));
        let teachers = teachers.into_iter().map(|it| ClassMember {
            teacher: true,
            ..ClassMember::new(it.id, it.name)
        });
        let title = title.as_deref().unwrap_or(slug.as_str());
        self.store
            .add_class(&slug, title, &Vec::from_iter(teachers))
            .await?;
        tracing::info!(user = %user.name, class = %slug, "a class was added");
        Ok(slug)
    }

    pub async fn change_class(&self, teacher: Teacher<'_>, change: ClassChange) -> Result<()> {
        let title = parse_line(change.title.as_deref().unwrap_or_default())?;
        let new_code = protocol::random_hex(5)?;
        let code = change
            .joinable
            .map(|is_joinable| is_joinable.then_some(new_code));
        let slug = teacher.class().slug();
        self.store
            .change_class(slug, title.as_deref(), code, change.show_grades)
            .await
    }

    pub async fn delete_class(&self, teacher: Teacher<'_>) -> Result<()> {
        let class = teacher.class();
        self.store.delete_class(class.id()).await?;
        tracing::info!(user = %class.user().name, class = %class.slug(), "a class was deleted");
        Ok(())
    }
}
