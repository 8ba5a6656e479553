//! Problems: registering and listing them, and changing their names and settings.

use protocol::{ContestId, Digest, ProblemId, Slug};
use sqlx::any::AnyRow;

use super::connection::Connection;
use super::settings::SITE_SETTINGS;
use super::sql::{Args, FromRow, args, column, from_row};
use super::{Store, contests, practice_progress, scope, versions};
use crate::error::{Result, SiteError};
use crate::model::{
    DisclosureOverrides, ProblemChange, ProblemRecord, ProblemVisibility, SiteSettings,
};
use crate::policy::{Restricted, Scope};

const MAX_SEARCH_WORDS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct ProblemQuery<'a> {
    /// Words that must all be in the name, the title or the source.
    pub search: &'a str,
    /// The name after which to start.
    pub after: &'a str,
    pub limit: usize,
}

const REGISTERED_COLUMNS: &str =
    "id, slug, hidden, folder_name, folder_digest, source_path, given_time_ms";

from_row! {
    /// A problem, with its name in the server's folder, and the manifest and the path that were last
    /// read from disk.
    pub struct RegisteredProblem {
        id: ProblemId, slug: Slug, folder_name: Option<Slug>, folder_digest: Option<Digest>,
        hidden: bool, source_path: Option<String>, given_time_ms: Option<u64>,
    }
}

impl FromRow for ProblemVisibility {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let site: Option<SiteSettings> = column(row, "site_settings")?;
        let unfinished: Option<bool> = column(row, "unfinished_contest")?;
        let overrides = column::<Option<_>>(row, "disclosure")?.unwrap_or_default();
        Ok(Self {
            id: column(row, "visible_problem")?,
            hidden: column(row, "hidden")?,
            awaited: unfinished.is_some(),
            contested: unfinished == Some(true),
            current_version: column(row, "current_version")?,
            login_required: column(row, "login_required")?,
            overrides,
            disclosure: site.unwrap_or_default().disclosure(overrides),
        })
    }
}

from_row!(ProblemRecord { id, slug, title, source, submissions, accepted, attempts, solved_by; visibility });

/// The columns of [`ProblemVisibility`], from `problems p`.
pub(super) fn visibility_columns() -> String {
    format!(
        "p.id AS visible_problem, p.hidden, p.version_id AS current_version, p.login_required, p.disclosure,
        {SITE_SETTINGS} AS site_settings,
        (SELECT MAX(CAST(c.class_id IS NULL AS INTEGER)) FROM contest_problems cp JOIN contests c ON c.id = cp.contest_id
            WHERE cp.problem_id = p.id AND c.ended = 0) AS unfinished_contest"
    )
}

/// Fails if a problem has been deleted, and otherwise keeps it from that until the transaction ends.
pub(super) async fn require(tx: &mut Connection, problem: ProblemId) -> Result<()> {
    let sql = "SELECT id FROM problems WHERE id = $1 {share}";
    let exists = tx.exists(sql, args![problem]).await?;
    exists
        .then_some(())
        .ok_or_else(|| SiteError::not_found("problem"))
}

/// A hidden problem counts for nobody's rank.
pub(super) async fn set_hidden(
    tx: &mut Connection,
    problem: ProblemId,
    hidden: bool,
) -> Result<()> {
    let sql = "UPDATE problems SET hidden = $2 WHERE id = $1 AND hidden <> $2";
    if tx.rows_affected(sql, args![problem, hidden]).await? > 0 {
        practice_progress::recount_solvers(tx, problem).await?;
    }
    Ok(())
}

/// The problem of this name, or else one whose name differs only in case.
async fn find(connection: &mut Connection, name: &str) -> Result<Option<RegisteredProblem>> {
    let key = sort_key(name);
    let (folded, _) = key.split_at(key.len() - name.len() - 1);
    let sql = format!("SELECT {REGISTERED_COLUMNS} FROM problems WHERE place > $1 AND place < $2");
    let args = args![format!("{folded} "), format!("{folded}!")];
    let mut found: Vec<RegisteredProblem> = connection.all(&sql, args).await?;
    found.retain(|problem| problem.slug.as_str().to_lowercase() == name.to_lowercase());
    Ok((found.into_iter()).min_by_key(|problem| problem.slug.as_str() != name))
}

/// The key for natural order, in which `p2` comes before `p10`.
pub(super) fn sort_key(slug: &str) -> String {
    let lower: Vec<_> = slug.to_lowercase().chars().collect();
    let runs = lower.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = runs.map(|run| {
        let width = if run[0].is_ascii_digit() { 10 } else { 0 };
        format!("{:0>width$}", String::from_iter(run))
    });
    format!("{} {slug}", padded.collect::<String>())
}

impl Store {
    async fn select_problems(
        &self,
        scope: Scope,
        conditions: &str,
        mut args: Args,
    ) -> Result<Vec<Restricted<ProblemRecord>>> {
        let user = args.add(scope.user());
        let visibility = visibility_columns();
        let totals = "AS BIGINT) FROM tallies WHERE problem_id = p.id";
        let sql = format!(
            "SELECT p.id, p.slug, p.title, p.source, {visibility}, s.attempts, s.solved_by,
                (SELECT CAST(COALESCE(SUM(submitted), 0) {totals}) AS submissions,
                (SELECT CAST(COALESCE(SUM(accepted), 0) {totals}) AS accepted
            FROM problems p LEFT JOIN standings s ON s.user_id = {user} AND s.problem_id = p.id
            WHERE {conditions}"
        );
        self.reader().all(&sql, args).await
    }

    /// The problems in the scope, in natural order of their names.
    pub async fn problems(
        &self,
        scope: Scope,
        query: ProblemQuery<'_>,
    ) -> Result<Vec<Restricted<ProblemRecord>>> {
        let mut args = args![sort_key(query.after), query.limit];
        let mut conditions = format!("{} AND p.place > $1", scope::problems(scope));
        let search = query.search.to_lowercase();
        for word in search.split_whitespace().take(MAX_SEARCH_WORDS) {
            conditions += &format!(" AND {{position}}(p.search, {}) > 0", args.add(word));
        }
        conditions += " ORDER BY p.place LIMIT $2";
        self.select_problems(scope, &conditions, args).await
    }

    /// The problem of this name, in the scope or not, with the progress of the scope's user.
    pub async fn problem(&self, scope: Scope, slug: &str) -> Result<Restricted<ProblemRecord>> {
        let rows = self.select_problems(scope, "p.slug = $1", args![slug]);
        let problem = rows.await?.pop();
        problem.ok_or_else(|| SiteError::not_found("problem"))
    }

    pub async fn problem_by_id(
        &self,
        scope: Scope,
        id: ProblemId,
    ) -> Result<Restricted<ProblemRecord>> {
        let problem = self
            .select_problems(scope, "p.id = $1", args![id])
            .await?
            .pop();
        problem.ok_or_else(|| SiteError::not_found("problem"))
    }

    /// A contest's problems, in no particular order.
    pub async fn contest_problems(
        &self,
        scope: Scope,
        contest: ContestId,
    ) -> Result<Vec<Restricted<ProblemRecord>>> {
        let condition = "p.id IN (SELECT problem_id FROM contest_problems WHERE contest_id = $1)";
        self.select_problems(scope, condition, args![contest]).await
    }

    pub async fn find_problem(&self, name: &str) -> Result<Option<RegisteredProblem>> {
        find(&mut self.reader(), name).await
    }

    /// The problem that came from the one of this name in the server's folder.
    pub async fn folder_problem(&self, name: &Slug) -> Result<Option<RegisteredProblem>> {
        let sql = format!("SELECT {REGISTERED_COLUMNS} FROM problems WHERE folder_name = $1");
        self.reader().optional(&sql, args![name]).await
    }

    /// Records where a problem was read from, and the time limit that a contest's files gave it.
    pub async fn set_source(
        &self,
        problem: ProblemId,
        path: &str,
        time_ms: Option<u64>,
    ) -> Result<()> {
        let sql = "UPDATE problems SET source_path = $2, given_time_ms = $3 WHERE id = $1";
        self.writer()
            .execute(sql, args![problem, path, time_ms])
            .await
    }

    pub async fn set_folder_name(&self, problem: ProblemId, name: &Slug) -> Result<()> {
        let sql = "UPDATE problems SET folder_name = $2 WHERE id = $1";
        self.writer().execute(sql, args![problem, name]).await
    }

    /// Finds the problem of this name, in any case, or creates it without a version.
    pub async fn register_problem(&self, slug: &Slug, hidden: bool) -> Result<RegisteredProblem> {
        let mut writer = self.writer();
        let name = slug.as_str();
        if let Some(problem) = find(&mut writer, name).await? {
            let sql =
                "UPDATE problems SET discarded = NULL WHERE id = $1 AND discarded IS NOT NULL";
            return writer
                .execute(sql, args![problem.id])
                .await
                .map(|()| problem);
        }
        let add = "INSERT INTO problems (slug, place, title, search, hidden)
            VALUES ($1, $2, $1, $3, $4) ON CONFLICT DO NOTHING";
        let args = args![slug, sort_key(name), name.to_lowercase(), hidden];
        writer.execute(add, args).await?;
        let problem = find(&mut writer, name).await?;
        problem.ok_or_else(|| SiteError::not_found("problem"))
    }

    pub async fn rename_problem(&self, problem: ProblemId, slug: &Slug) -> Result<()> {
        let mut tx = self.begin().await?;
        let current = versions::lock_current(&mut tx, problem).await?;
        let name = slug.as_str();
        if (find(&mut tx, name).await?).is_some_and(|other| other.id != problem) {
            return Err(SiteError::Conflict(format!(
                "another problem is called {slug}"
            )));
        }
        let sql =
            "UPDATE problems SET slug = $2, place = $3, title = $2, search = $4 WHERE id = $1";
        tx.execute(
            sql,
            args![problem, slug, sort_key(name), name.to_lowercase()],
        )
        .await?;
        if let Some(current) = current {
            let version = versions::get(&mut tx, current).await?;
            versions::make_current(&mut tx, problem, &version).await?;
        }
        tx.commit().await
    }

    /// Applies the part of a change that says what readers may learn.
    pub async fn change_disclosure(
        &self,
        problem: ProblemId,
        change: &ProblemChange,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql = "UPDATE problems SET login_required = COALESCE($2, login_required) WHERE id = $1 RETURNING disclosure";
        let old: Option<DisclosureOverrides> =
            tx.one(sql, args![problem, change.login_required]).await?;
        let sql = "UPDATE problems SET disclosure = $2 WHERE id = $1";
        tx.execute(
            sql,
            args![problem, change.apply_to(old.unwrap_or_default())],
        )
        .await?;
        tx.commit().await
    }

    pub async fn set_hidden(&self, problem: ProblemId, hidden: bool) -> Result<()> {
        let mut tx = self.begin().await?;
        if !hidden {
            contests::require_in_no_contest(&mut tx, problem, true).await?;
        }
        set_hidden(&mut tx, problem, hidden).await?;
        tx.commit().await
    }
}
