//! Joining a class, and what its teachers do with its members.

use protocol::Slug;
use serde::Deserialize;
use utoipa::ToSchema;

use super::parse_line;
use crate::error::{Result, SiteError};
use crate::model::{ClassMember, Phase, RateKind, User};
use crate::password::hash_password;
use crate::policy::{MemberView, Teacher, Viewer, VisibleClass, VisibleContest};
use crate::site::Site;
use crate::store::RateLimit;

const MAX_CODES_PER_MINUTE: u32 = 10;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassJoinRequest {
    pub code: String,
    pub display_name: Option<String>,
    pub student_id: Option<String>,
}

/// A member to add or to change. What is left out stays, and an empty text removes one.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MemberChange {
    pub display_name: Option<String>,
    pub student_id: Option<String>,
    pub teacher: Option<bool>,
}

/// The member with this change, or a new one. Fails if another has the student ID.
fn changed(members: &[ClassMember], user: &User, change: MemberChange) -> Result<ClassMember> {
    let old = members.iter().find(|it| it.user_id == user.id).cloned();
    let mut member = old.unwrap_or_else(|| ClassMember::new(user.id, user.name.clone()));
    if let Some(name) = change.display_name {
        member.display_name = parse_line(&name)?;
    }
    if let Some(id) = change.student_id {
        member.student_id = parse_line(&id)?;
    }
    member.teacher = change.teacher.unwrap_or(member.teacher);
    let mut others = members.iter().filter(|it| it.user_id != user.id);
    if member.student_id.is_some() && others.any(|it| it.student_id == member.student_id) {
        return Err(SiteError::Conflict(
            "someone else in the class has this student ID".into(),
        ));
    }
    Ok(member)
}

/// Keeps a class from losing its last teacher.
fn require_other(teacher: Teacher, user: &User) -> Result<()> {
    let own = teacher.class().user();
    if own.id == user.id && !own.admin {
        return Err(SiteError::Conflict(
            "teachers cannot take themselves out of a class".into(),
        ));
    }
    Ok(())
}

impl Site {
    /// Returns the class's ID. Joining again changes nothing.
    pub async fn join_class(&self, user: &User, request: ClassJoinRequest) -> Result<Slug> {
        let limit = self.user_limit(RateKind::Registrations, user);
        self.store
            .consume(&RateLimit {
                per_minute: MAX_CODES_PER_MINUTE,
                ..limit
            })
            .await?;
        let slug = self
            .store
            .class_with_code(&request.code.trim().to_lowercase())
            .await?;
        let slug = slug.ok_or(SiteError::Forbidden("no class has this code"))?;
        let members = self.store.class_members(&slug).await?;
        if members.iter().all(|it| it.user_id != user.id) {
            let change = MemberChange {
                display_name: request.display_name,
                student_id: request.student_id,
                teacher: None,
            };
            self.store
                .save_class_members(&slug, &[changed(&members, user, change)?])
                .await?;
        }
        Ok(slug)
    }

    pub async fn class_members(&self, teacher: Teacher<'_>) -> Result<Vec<MemberView>> {
        let members = self.store.class_members(teacher.class().slug()).await?;
        Ok(members
            .into_iter()
            .map(|member| teacher.member(member))
            .collect())
    }

    pub async fn class_member(&self, teacher: Teacher<'_>, name: &str) -> Result<ClassMember> {
        let members = self.store.class_members(teacher.class().slug()).await?;
        let member = members
            .into_iter()
            .find(|it| it.name.folded() == name.trim().to_lowercase());
        member.ok_or_else(|| SiteError::not_found("student"))
    }

    /// Adds an existing account to a class, or changes a member.
    pub async fn save_class_member(
        &self,
        teacher: Teacher<'_>,
        name: &str,
        change: MemberChange,
    ) -> Result<()> {
        let slug = teacher.class().slug();
        let user = self.store.user(name.trim()).await?;
        if change.teacher == Some(false) {
            require_other(teacher, &user)?;
        }
        let member = changed(&self.store.class_members(slug).await?, &user, change)?;
        self.store.save_class_members(slug, &[member]).await
    }

    /// Teachers remove others, and students themselves. The student keeps their account and their
    /// submissions, and gets their grades back on return.
    pub async fn remove_class_member(&self, class: &VisibleClass, name: &str) -> Result<()> {
        let is_leaving = class.is_student() && class.user().name.folded() == name.to_lowercase();
        let teacher = (!is_leaving).then(|| class.teacher()).transpose()?;
        let user = self.store.user(name).await?;
        teacher.map_or(Ok(()), |teacher| require_other(teacher, &user))?;
        self.store.remove_class_member(class.id(), user.id).await
    }

    /// A teacher may do this only to an account that the class's roster created, and that reaches
    /// nothing that the teacher does not: no other class, no jury and no contest under way.
    pub async fn reset_student_password(
        &self,
        teacher: Teacher<'_>,
        name: &str,
        password: &str,
    ) -> Result<()> {
        let member = self.class_member(teacher, name).await?;
        let student = self.store.user(member.name.as_str()).await?;
        let mut is_allowed = member.managed && !self.store.is_admin_or_teacher(student.id).await?;
        for slug in self.store.contests_of(student.id).await? {
            let contest = self
                .contest_if_visible(Viewer::from(&student), &slug)
                .await?;
            let is_competing =
                |it: &VisibleContest| !it.is_assignment() && it.phase() < Phase::Finalized;
            is_allowed &= contest.is_none_or(|it| !it.is_jury() && !is_competing(&it));
        }
        let taught = self.classes(teacher.class().user()).await?;
        for class in self.classes(&student).await? {
            is_allowed &= taught
                .iter()
                .any(|it| it.id() == class.id() && it.is_teacher());
        }
        if !is_allowed && !teacher.class().user().admin {
            return Err(SiteError::Forbidden(
                "only an admin may reset the password of this account",
            ));
        }
        self.store
            .reset_password(student.id, &hash_password(password).await?)
            .await?;
        tracing::info!(teacher = %teacher.class().user().name, user = %student.name, "a password was reset");
        Ok(())
    }
}
