//! Deletes users, problems and versions, with all that belongs to them.

use protocol::{Digest, ProblemId, Slug, UserId};

use super::connection::Connection;
use super::settings::SET_VALUE;
use super::sql::{args, from_row};
use super::{Store, contests, practice_progress, versions};
use crate::error::{Result, SiteError};
use crate::model::Event;

from_row!(
    struct FolderEntry {
        folder_name: Option<Slug>,
        folder_digest: Option<Digest>,
    }
);

/// The name of the setting that holds the manifest of a folder's problem that an admin deleted.
fn tombstone(folder_name: &Slug) -> String {
    format!("deleted {folder_name}")
}

/// Deletes all but the rows of the submissions whose `column` has this value. Unless
/// `with_submissions`, it fails if there are any.
pub(super) async fn delete_submissions(
    tx: &mut Connection,
    column: &str,
    id: i64,
    with_submissions: bool,
) -> Result<()> {
    let sql = format!("SELECT COUNT(*) FROM submissions WHERE {column} = $1");
    let count: usize = tx.one(&sql, args![id]).await?;
    if count > 0 && !with_submissions {
        let submissions = problem::text::pluralize(count, "submission");
        let message = format!("that would delete {submissions} too, which has to be confirmed");
        return Err(SiteError::Conflict(message));
    }
    let submissions = format!("SELECT id FROM submissions WHERE {column} = $1");
    let sql = format!("DELETE FROM jobs WHERE submission_id IN ({submissions})");
    tx.execute(&sql, args![id]).await?;
    let sql = format!(
        "UPDATE storage SET bytes = bytes - (
            SELECT COALESCE(SUM(COALESCE(charged, size)), 0) FROM submissions s
            JOIN sources ON sources.submission_id = s.id WHERE s.user_id = storage.user_id AND s.{column} = $1)
        WHERE user_id IN (SELECT user_id FROM submissions WHERE {column} = $1)"
    );
    tx.execute(&sql, args![id]).await?;
    for table in ["sources", "source_files", "results", "failed_rejudges"] {
        let sql = format!("DELETE FROM {table} WHERE submission_id IN ({submissions})");
        tx.execute(&sql, args![id]).await?;
    }
    Ok(())
}

/// The same, and the tasks whose `column` has this value.
async fn delete_work(
    tx: &mut Connection,
    column: &str,
    id: i64,
    with_submissions: bool,
) -> Result<()> {
    // A job that made a version stays with its problem.
    let is_kept = if column == "user_id" {
        "expires IS NULL"
    } else {
        "1 = 0"
    };
    let tasks = format!("tasks WHERE {column} = $1 AND NOT ({is_kept})");
    let sql = format!("DELETE FROM jobs WHERE task_id IN (SELECT id FROM {tasks})");
    tx.execute(&sql, args![id]).await?;
    delete_submissions(tx, column, id, with_submissions).await?;
    tx.execute(&format!("DELETE FROM {tasks}"), args![id]).await
}

impl Store {
    pub async fn delete_user(&self, user: UserId, with_submissions: bool) -> Result<()> {
        let mut tx = self.begin_bulk().await?;
        let sql = "DELETE FROM storage WHERE user_id = $1";
        tx.execute(sql, args![user]).await?;
        let sql = "SELECT c.slug FROM submissions s JOIN contests c ON c.id = s.contest_id
            WHERE s.user_id = $1 LIMIT 1";
        if let Some(contest) = tx.optional::<Slug>(sql, args![user]).await? {
            return Err(SiteError::Conflict(format!(
                "the results of the contest {contest} have this user's submissions; disable the account instead"
            )));
        }
        contests::log_user_change(&mut tx, user, Event::UserDeleted(user)).await?;
        delete_work(&mut tx, "user_id", user.0, with_submissions).await?;
        practice_progress::subtract_user(&mut tx, user).await?;
        for sql in [
            "DELETE FROM submissions WHERE user_id = $1",
            "DELETE FROM standings WHERE user_id = $1",
            "UPDATE tasks SET user_id = NULL WHERE user_id = $1",
            "DELETE FROM tokens WHERE user_id = $1",
            "DELETE FROM class_members WHERE user_id = $1",
            "DELETE FROM contest_users WHERE user_id = $1",
            "DELETE FROM users WHERE id = $1",
        ] {
            tx.execute(sql, args![user]).await?;
        }
        tx.commit().await
    }

    pub async fn delete_problem(&self, problem: ProblemId, with_submissions: bool) -> Result<()> {
        let mut tx = self.begin_bulk().await?;
        let sql = "SELECT folder_name, folder_digest FROM problems WHERE id = $1 {lock}";
        let entry = tx.optional(sql, args![problem]).await?;
        let entry: FolderEntry = entry.ok_or_else(|| SiteError::not_found("problem"))?;
        contests::require_in_no_contest(&mut tx, problem, false).await?;
        if let Some((name, digest)) = entry.folder_name.zip(entry.folder_digest) {
            tx.execute(SET_VALUE, args![tombstone(&name), digest])
                .await?;
        }
        delete_work(&mut tx, "problem_id", problem.0, with_submissions).await?;
        // A hidden problem counts for nobody's rank.
        let sql = "UPDATE problems SET hidden = 1 WHERE id = $1";
        tx.execute(sql, args![problem]).await?;
        practice_progress::recount_solvers(&mut tx, problem).await?;
        for table in ["submissions", "standings", "tallies", "versions"] {
            let sql = format!("DELETE FROM {table} WHERE problem_id = $1");
            tx.execute(&sql, args![problem]).await?;
        }
        let sql = "DELETE FROM problems WHERE id = $1";
        tx.execute(sql, args![problem]).await?;
        tx.commit().await
    }

    /// Whether an admin deleted the folder's problem of this name while it had these files.
    pub async fn was_deleted(&self, folder_name: &Slug, manifest: Digest) -> Result<bool> {
        Ok(self.setting(&tombstone(folder_name)).await? == Some(manifest.to_string()))
    }

    /// Deletes a version that is not the current one, and that no result or job uses.
    pub async fn delete_version(&self, problem: ProblemId, number: u32) -> Result<()> {
        let version = self.version_by_number(problem, number).await?.id;
        let mut tx = self.begin_bulk().await?;
        versions::lock_current(&mut tx, problem).await?;
        let sql = format!(
            "DELETE FROM versions WHERE id = $1 AND NOT ({})",
            versions::IS_IN_USE
        );
        if tx.rows_affected(&sql, args![version]).await? == 0 {
            let message = format!(
                "version {number} is the current one, or a result, a job or a contest uses it"
            );
            return Err(SiteError::Conflict(message));
        }
        tx.commit().await
    }
}
