//! The versions of a problem, and which of them is the current one.

use protocol::{
    BackgroundJobId, Digest, JobOutcome, NewVersion, ProblemId, Slug, VersionId, VersionOrigin,
};
use sqlx::any::AnyRow;

use super::Store;
use super::connection::Connection;
use super::lineage::Lineage;
use super::sql::{FromRow, args, column, from_row};
use crate::error::{Result, SiteError};
use crate::model::{Title, Version, VersionSummary};

const COLUMNS: &str = "id, number, manifest, facts AS metadata";
/// Whether a row of `versions` is a problem's current version, or a result, a job or a contest uses it.
pub(super) const IS_IN_USE: &str = "EXISTS (SELECT 1 FROM problems p WHERE p.id = versions.problem_id AND p.version_id = versions.id)
    OR EXISTS (SELECT 1 FROM results WHERE version_id = versions.id)
    OR EXISTS (SELECT 1 FROM jobs WHERE version_id = versions.id)
    OR EXISTS (SELECT 1 FROM contest_problems c
        WHERE c.problem_id = versions.problem_id AND c.version_id = versions.id)";

from_row!(Version {
    id,
    number,
    manifest,
    metadata
});

impl FromRow for VersionSummary {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let version = Version::from_row(row)?;
        let verified = match column(row, "outcome")? {
            Some(JobOutcome::Revised(report)) => report.verified,
            _ => None,
        };
        Ok(Self {
            has_errors: verified.is_some_and(|report| !report.ok),
            in_use: column(row, "in_use")?,
            number: version.number,
            digest: version.manifest,
            origin: column(row, "origin")?,
            task: column(row, "task_id")?,
            created_at: column(row, "created")?,
            tests: version.metadata.judging.tests,
            current: column::<Option<_>>(row, "current_version")? == Some(version.id),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddedVersion {
    pub number: u32,
    pub is_current: bool,
}

pub(super) async fn make_current(
    tx: &mut Connection,
    problem: ProblemId,
    version: &Version,
) -> Result<()> {
    let title = Title::of(&version.metadata);
    let titles = Vec::from_iter(title.all()).join(" ");
    let source = &version.metadata.source;
    let sql = "SELECT slug FROM problems WHERE id = $1";
    let slug: Slug = tx.one(sql, args![problem]).await?;
    let search = format!("{slug} {titles} {}", source.as_deref().unwrap_or_default());
    let sql =
        "UPDATE problems SET version_id = $2, title = $3, source = $4, search = $5 WHERE id = $1";
    let args = args![problem, version.id, title, source, search.to_lowercase()];
    tx.execute(sql, args).await
}

/// Locks a problem, and returns its current version.
pub(super) async fn lock_current(
    tx: &mut Connection,
    problem: ProblemId,
) -> Result<Option<VersionId>> {
    let sql = "SELECT version_id FROM problems WHERE id = $1 {lock}";
    tx.one(sql, args![problem]).await
}

pub(super) async fn get(connection: &mut Connection, id: VersionId) -> Result<Version> {
    let sql = format!("SELECT {COLUMNS} FROM versions WHERE id = $1");
    connection.one(&sql, args![id]).await
}

/// Adds a version. A problem's first version always becomes the current one.
pub(super) async fn add(
    tx: &mut Connection,
    problem: ProblemId,
    new: &NewVersion,
    origin: VersionOrigin,
    lineage: &Lineage,
    job: Option<BackgroundJobId>,
    may_replace: bool,
) -> Result<AddedVersion> {
    let is_current = match lock_current(tx, problem).await? {
        None => true,
        // The folder never replaces an upload. Only a job can carry added tests over.
        Some(current) if may_replace && origin == VersionOrigin::Folder => {
            let current = Lineage::of(tx, current).await?;
            current.base == origin && (job.is_some() || current.added_tests.is_empty())
        }
        Some(_) => may_replace,
    };
    let sql = format!(
        "INSERT INTO versions (problem_id, number, manifest, origin, task_id, created, facts, lineage)
        VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM versions WHERE problem_id = $1),
            $2, $3, $4, {{now}}, $5, $6)
        RETURNING {COLUMNS}"
    );
    let args = args![problem, new.manifest, origin, job, &new.metadata, lineage];
    let version: Version = tx.one(&sql, args).await?;
    if is_current {
        make_current(tx, problem, &version).await?;
    }
    let number = version.number;
    Ok(AddedVersion { number, is_current })
}

/// Records the manifest of the server's folder, and returns whether it has changed.
pub(super) async fn update_folder_digest(
    tx: &mut Connection,
    problem: ProblemId,
    manifest: Digest,
) -> Result<bool> {
    let sql = "UPDATE problems SET folder_digest = $2 WHERE id = $1 AND COALESCE(folder_digest, '') <> $2";
    Ok(tx.rows_affected(sql, args![problem, manifest]).await? > 0)
}

impl Store {
    /// Adds the contents of the server's folder as a version, unless another server just did.
    pub async fn add_folder_version(
        &self,
        problem: ProblemId,
        new: &NewVersion,
    ) -> Result<Option<AddedVersion>> {
        let mut tx = self.begin().await?;
        if !update_folder_digest(&mut tx, problem, new.manifest).await? {
            return Ok(None);
        }
        let origin = VersionOrigin::Folder;
        let added = add(
            &mut tx,
            problem,
            new,
            origin,
            &Lineage::new(origin),
            None,
            true,
        )
        .await?;
        tx.commit().await.map(|()| Some(added))
    }

    pub async fn version(&self, id: VersionId) -> Result<Version> {
        get(&mut self.reader(), id).await
    }

    pub async fn version_unless_deleted(&self, id: VersionId) -> Result<Option<Version>> {
        let sql = format!("SELECT {COLUMNS} FROM versions WHERE id = $1");
        self.reader().optional(&sql, args![id]).await
    }

    pub async fn version_by_number(&self, problem: ProblemId, number: u32) -> Result<Version> {
        let sql = format!("SELECT {COLUMNS} FROM versions WHERE problem_id = $1 AND number = $2");
        let version = self.reader().optional(&sql, args![problem, number]).await?;
        version.ok_or_else(|| SiteError::not_found("version"))
    }

    /// A problem's versions, the latest first.
    pub async fn versions(&self, problem: ProblemId) -> Result<Vec<VersionSummary>> {
        let sql = format!(
            "SELECT {COLUMNS}, origin, task_id, created, CAST(({IS_IN_USE}) AS INTEGER) AS in_use,
                (SELECT outcome FROM tasks WHERE id = versions.task_id) AS outcome,
                (SELECT version_id FROM problems WHERE id = $1) AS current_version
            FROM versions WHERE problem_id = $1 ORDER BY number DESC"
        );
        self.reader().all(&sql, args![problem]).await
    }

    pub async fn set_current_version(&self, problem: ProblemId, number: u32) -> Result<()> {
        let version = self.version_by_number(problem, number).await?;
        let mut tx = self.begin().await?;
        // The version cannot be deleted while the problem is locked.
        lock_current(&mut tx, problem).await?;
        let version = get(&mut tx, version.id).await?;
        make_current(&mut tx, problem, &version).await?;
        tx.commit().await
    }
}
