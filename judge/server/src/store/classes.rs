//! Classes and their members.

use protocol::{ClassId, Slug, UserId};

use super::Store;
use super::connection::Connection;
use super::sql::{Args, args, from_row};
use crate::error::{Result, SiteError};
use crate::model::{ClassMember, ClassRecord};
use crate::policy::{Restricted, Scope};

from_row!(ClassRecord {
    id,
    slug,
    title,
    code,
    show_grades,
    teaches,
    display_name
});
from_row!(ClassMember {
    user_id,
    name,
    teacher,
    display_name,
    student_id,
    managed
});

/// Fails if a class has been deleted, and otherwise keeps it from that until the transaction ends.
pub(super) async fn require(tx: &mut Connection, slug: &str) -> Result<ClassId> {
    let id = tx
        .optional(
            "SELECT id FROM classes WHERE slug = $1 {share}",
            args![slug],
        )
        .await?;
    id.ok_or_else(|| SiteError::not_found("class"))
}

async fn save_members(tx: &mut Connection, class: ClassId, members: &[ClassMember]) -> Result<()> {
    let sql = "INSERT INTO class_members (class_id, user_id, teacher, display_name, student_id, managed)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (class_id, user_id) DO UPDATE SET teacher = $3, display_name = $4, student_id = $5";
    for it in members {
        let args = args![
            class,
            it.user_id,
            it.teacher,
            &it.display_name,
            &it.student_id,
            it.managed
        ];
        tx.execute(sql, args).await?;
    }
    Ok(())
}

impl Store {
    /// `args` starts with the user whose membership is read.
    async fn select_classes(
        &self,
        conditions: &str,
        args: Args,
    ) -> Result<Vec<Restricted<ClassRecord>>> {
        let sql = format!(
            "SELECT c.id, c.slug, c.title, c.code, c.show_grades, m.teacher AS teaches, m.display_name
            FROM classes c LEFT JOIN class_members m ON m.class_id = c.id AND m.user_id = $1
            WHERE {conditions} ORDER BY c.slug"
        );
        self.reader().all(&sql, args).await
    }

    /// The class of this name, with the membership of the scope's user.
    pub async fn class(&self, scope: Scope, slug: &str) -> Result<Restricted<ClassRecord>> {
        let class = self
            .select_classes("c.slug = $2", args![scope.user(), slug])
            .await?
            .pop();
        class.ok_or_else(|| SiteError::not_found("class"))
    }

    /// The classes of the scope's user, or with `all` every class.
    pub async fn classes(&self, scope: Scope, all: bool) -> Result<Vec<Restricted<ClassRecord>>> {
        let own = "c.id IN (SELECT class_id FROM class_members WHERE user_id = $1)";
        self.select_classes(if all { "1 = 1" } else { own }, args![scope.user()])
            .await
    }

    pub async fn class_with_code(&self, code: &str) -> Result<Option<Slug>> {
        self.reader()
            .optional("SELECT slug FROM classes WHERE code = $1", args![code])
            .await
    }

    pub async fn class_exists(&self, slug: &Slug) -> Result<bool> {
        self.reader()
            .exists("SELECT id FROM classes WHERE slug = $1", args![slug])
            .await
    }

    pub async fn add_class(&self, slug: &Slug, title: &str, members: &[ClassMember]) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql =
            "INSERT INTO classes (slug, title) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        let id = tx.optional(sql, args![slug, title]).await?;
        let taken = || SiteError::Conflict(format!("there is a class {slug} already"));
        save_members(&mut tx, id.ok_or_else(taken)?, members).await?;
        tx.commit().await
    }

    /// What is absent stays.
    pub async fn change_class(
        &self,
        slug: &Slug,
        title: Option<&str>,
        code: Option<Option<String>>,
        show_grades: Option<bool>,
    ) -> Result<()> {
        let sql = "UPDATE classes SET title = COALESCE($2, title), show_grades = COALESCE($3, show_grades),
            code = CASE WHEN $4 = 1 THEN $5 ELSE code END WHERE slug = $1";
        let args = args![slug, title, show_grades, code.is_some(), code.flatten()];
        self.writer().execute(sql, args).await
    }

    /// Deletes a class that has no assignments. Its accounts stay.
    pub async fn delete_class(&self, id: ClassId) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.execute("DELETE FROM classes WHERE id = $1", args![id])
            .await?;
        if tx
            .exists(
                "SELECT id FROM contests WHERE class_id = $1 LIMIT 1",
                args![id],
            )
            .await?
        {
            return Err(SiteError::Conflict("the class has assignments".into()));
        }
        tx.execute("DELETE FROM class_members WHERE class_id = $1", args![id])
            .await?;
        tx.commit().await
    }

    /// The members in the order of their student IDs, and then of their names.
    pub async fn class_members(&self, slug: &Slug) -> Result<Vec<ClassMember>> {
        let sql = "SELECT m.user_id, u.name, m.teacher, m.display_name, m.student_id, m.managed
            FROM class_members m JOIN users u ON u.id = m.user_id
            WHERE m.class_id = (SELECT id FROM classes WHERE slug = $1)";
        let mut members: Vec<ClassMember> = self.reader().all(sql, args![slug]).await?;
        members.sort_by_cached_key(|it| {
            let student_id = it.student_id.as_deref().map(super::problems::sort_key);
            (
                student_id.is_none(),
                student_id,
                super::problems::sort_key(it.name.as_str()),
            )
        });
        Ok(members)
    }

    /// Adds or replaces all of these members, or none.
    pub async fn save_class_members(&self, slug: &Slug, members: &[ClassMember]) -> Result<()> {
        let mut tx = self.begin().await?;
        let class = require(&mut tx, slug.as_str()).await?;
        save_members(&mut tx, class, members).await?;
        tx.commit().await
    }

    pub async fn remove_class_member(&self, class: ClassId, user: UserId) -> Result<()> {
        let sql = "DELETE FROM class_members WHERE class_id = $1 AND user_id = $2";
        self.writer().execute(sql, args![class, user]).await
    }

    /// Whether a user is an admin, or teaches some class.
    pub async fn is_admin_or_teacher(&self, user: UserId) -> Result<bool> {
        let sql = "SELECT id FROM users WHERE id = $1 AND (admin = 1
            OR EXISTS (SELECT 1 FROM class_members WHERE user_id = $1 AND teacher = 1))";
        self.reader().exists(sql, args![user]).await
    }

    /// The contests whose logs name a user.
    pub async fn contests_of(&self, user: UserId) -> Result<Vec<Slug>> {
        let sql = "SELECT c.slug FROM contest_users u JOIN contests c ON c.id = u.contest_id WHERE u.user_id = $1";
        self.reader().all(sql, args![user]).await
    }

    /// A class's assignments, the oldest first.
    pub async fn assignments(&self, class: ClassId) -> Result<Vec<Slug>> {
        let sql = "SELECT slug FROM contests WHERE class_id = $1 ORDER BY id";
        self.reader().all(sql, args![class]).await
    }
}
