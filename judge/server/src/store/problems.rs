//! Problems and their versions.

use super::session::{Args, Json, Session, args, storable};
use super::{Dialect, Store, standings};
use crate::fault::{Fault, Result};
use crate::model::{
    Digest, Facts, Origin, Package, ProblemId, ProblemSummary, Slug, TaskId, User, Version,
    VersionId, VersionSummary,
};

/// Which problems to list.
#[derive(Clone, Debug, Default)]
pub struct Listing<'a> {
    /// Words that must all be in the name, the title or the source.
    pub search: &'a str,
    /// The name after which to start.
    pub after: &'a str,
    /// How many to give.
    pub limit: usize,
}

/// A problem's row.
#[derive(Clone, Copy, Debug)]
pub struct Registered {
    /// Its ID.
    pub id: ProblemId,
    /// The manifest that was last read from the server's folder.
    pub folder_digest: Option<Digest>,
}

/// A key by which `p2` comes before `p10`.
fn place(slug: &str) -> String {
    let lower: Vec<_> = slug.to_lowercase().chars().collect();
    let runs = lower.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = runs.map(
        |run| match (run[0].is_ascii_digit(), String::from_iter(run)) {
            (true, digits) => format!("{digits:0>10}"),
            (false, text) => text,
        },
    );
    storable(&format!("{} {slug}", padded.collect::<String>()))
}

async fn summaries(
    session: &mut Session,
    viewer: Option<&User>,
    conditions: &str,
    mut args: Args,
) -> Result<Vec<ProblemSummary>> {
    let me = args.add(viewer.map(|user| user.id));
    let visible = match viewer.is_some_and(|user| user.admin) {
        true => "",
        false => "p.hidden = 0 AND p.version_id IS NOT NULL AND",
    };
    let sum = |column| {
        format!(
            "(SELECT CAST(COALESCE(SUM({column}), 0) AS BIGINT) FROM tallies WHERE problem_id = p.id)"
        )
    };
    let sql = format!(
        "SELECT p.id, p.version_id, p.slug, p.title, p.source, p.hidden, {}, {}, s.attempts, s.solved_by
        FROM problems p LEFT JOIN standings s ON s.user_id = {me} AND s.problem_id = p.id
        WHERE {visible} {conditions}",
        sum("submitted"),
        sum("accepted"),
    );
    type Found = (
        ProblemId,
        Option<VersionId>,
        Slug,
        String,
        Option<String>,
        i64,
        i64,
        i64,
        Option<i64>,
        Option<i64>,
    );
    let summary =
        |(row, version, id, title, source, hidden, sent, accepted, tried, solved): Found| {
            ProblemSummary {
                row,
                version,
                id,
                title,
                source,
                submissions: sent.unsigned_abs(),
                accepted: accepted.unsigned_abs(),
                tried: tried.is_some(),
                solved: solved.is_some(),
                hidden: hidden != 0,
            }
        };
    Ok(session
        .all(&sql, args)
        .await?
        .into_iter()
        .map(summary)
        .collect())
}

async fn activate(
    tx: &mut Session,
    problem: ProblemId,
    version: VersionId,
    facts: &Facts,
) -> Result<()> {
    let (title, source) = (
        storable(&facts.title),
        facts.source.as_deref().map(storable),
    );
    let (slug,): (Slug,) = tx
        .one("SELECT slug FROM problems WHERE id = $1", args![problem])
        .await?;
    let search = format!("{slug} {title} {}", source.as_deref().unwrap_or_default()).to_lowercase();
    let sql =
        "UPDATE problems SET version_id = $2, title = $3, source = $4, search = $5 WHERE id = $1";
    tx.run(sql, args![problem, version, title, source, search])
        .await
        .map(drop)
}

/// Locks a problem, and gives its current version.
pub(super) async fn lock(tx: &mut Session, problem: ProblemId) -> Result<Option<VersionId>> {
    let sql = "SELECT version_id FROM problems WHERE id = $1 {lock}";
    Ok(tx.one::<(_,)>(sql, args![problem]).await?.0)
}

pub(super) async fn version(session: &mut Session, id: VersionId) -> Result<Version> {
    let sql = "SELECT number, manifest, facts FROM versions WHERE id = $1";
    let (number, manifest, Json(facts)): (i64, _, _) = session.one(sql, args![id]).await?;
    Ok(Version {
        id,
        number: number as u32,
        manifest,
        facts,
    })
}

/// Adds a version, and gives its number and whether it became the current one.
pub(super) async fn add_version(
    tx: &mut Session,
    problem: ProblemId,
    package: &Package,
    origin: Origin,
    task: Option<TaskId>,
    may_replace: bool,
) -> Result<(u32, bool)> {
    let is_wanted = match lock(tx, problem).await? {
        None => true,
        // What an admin uploaded or added is not replaced behind their back.
        Some(current) if may_replace && origin == Origin::Folder => {
            let sql = "SELECT origin FROM versions WHERE id = $1";
            tx.one::<(Json<Origin>,)>(sql, args![current]).await?.0.0 == Origin::Folder
        }
        Some(_) => may_replace,
    };
    let sql = "INSERT INTO versions (problem_id, number, manifest, origin, task_id, created, facts)
        VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM versions WHERE problem_id = $1),
            $2, $3, $4, {now}, $5)
        RETURNING id, number";
    let args = args![
        problem,
        package.manifest,
        Json(origin),
        task,
        Json(&package.facts)
    ];
    let (id, number): (_, i64) = tx.one(sql, args).await?;
    if is_wanted {
        activate(tx, problem, id, &package.facts).await?;
    }
    Ok((number as u32, is_wanted))
}

/// Notes which manifest the server's folder has. Says whether that is news.
pub(super) async fn note_folder(
    tx: &mut Session,
    problem: ProblemId,
    manifest: Digest,
) -> Result<bool> {
    let sql = "UPDATE problems SET folder_digest = $2 WHERE id = $1 AND COALESCE(folder_digest, '') <> $2";
    Ok(tx.run(sql, args![problem, manifest]).await? > 0)
}

impl Store {
    /// The problems that this viewer may see, in natural order of their names.
    pub async fn problems(
        &self,
        viewer: Option<&User>,
        listing: Listing<'_>,
    ) -> Result<Vec<ProblemSummary>> {
        let mut args = args![];
        let mut conditions = format!("p.place > {}", args.add(place(listing.after)));
        let find = if self.dialect == Dialect::Sqlite {
            "instr"
        } else {
            "strpos"
        };
        for word in listing.search.to_lowercase().split_whitespace().take(8) {
            conditions += &format!(" AND {find}(p.search, {}) > 0", args.add(storable(word)));
        }
        conditions += &format!(" ORDER BY p.place LIMIT {}", args.add(listing.limit as i64));
        summaries(&mut self.read().await?, viewer, &conditions, args).await
    }

    /// The problem of this name. To one who may not see it, there is none.
    pub async fn problem(&self, viewer: Option<&User>, slug: &str) -> Result<ProblemSummary> {
        let args = args![storable(slug)];
        let found = summaries(&mut self.read().await?, viewer, "p.slug = $1", args).await?;
        found
            .into_iter()
            .next()
            .ok_or_else(|| Fault::missing("problem"))
    }

    /// The problem of this name, which is made if there is none. Users see it once it has a version.
    pub async fn register(&self, slug: &Slug, hidden: bool) -> Result<Registered> {
        let find = "SELECT id, folder_digest FROM problems WHERE slug = $1";
        let add = "INSERT INTO problems (slug, place, title, search, hidden)
            VALUES ($1, $2, $1, $3, $4) ON CONFLICT DO NOTHING";
        let mut session = self.write().await?;
        let args = args![
            slug,
            place(slug.as_str()),
            slug.as_str().to_lowercase(),
            i64::from(hidden)
        ];
        let (id, folder_digest) = match session.maybe(find, args![slug]).await? {
            Some(found) => found,
            None => {
                session.run(add, args).await?;
                session.one(find, args![slug]).await?
            }
        };
        Ok(Registered { id, folder_digest })
    }

    /// Adds what the server's folder has as a version, unless another server just did. Gives its
    /// number, and whether it became the current one.
    pub async fn add_folder_version(
        &self,
        problem: ProblemId,
        package: &Package,
    ) -> Result<Option<(u32, bool)>> {
        let mut tx = self.begin().await?;
        if !note_folder(&mut tx, problem, package.manifest).await? {
            return Ok(None);
        }
        let added = add_version(&mut tx, problem, package, Origin::Folder, None, true).await?;
        tx.commit().await.map(|()| Some(added))
    }

    /// One version.
    pub async fn version(&self, id: VersionId) -> Result<Version> {
        version(&mut self.read().await?, id).await
    }

    /// The row of a problem's version of this number.
    pub async fn version_id(&self, problem: ProblemId, number: u32) -> Result<VersionId> {
        let sql = "SELECT id FROM versions WHERE problem_id = $1 AND number = $2";
        let args = args![problem, i64::from(number)];
        let found = self.read().await?.maybe(sql, args).await?;
        found
            .map(|(id,)| id)
            .ok_or_else(|| Fault::missing("version"))
    }

    /// A problem's versions, the latest first.
    pub async fn versions(&self, problem: &ProblemSummary) -> Result<Vec<VersionSummary>> {
        let sql = "SELECT id, number, manifest, origin, task_id, created, facts FROM versions
            WHERE problem_id = $1 ORDER BY number DESC";
        let summary = |row: (VersionId, i64, _, _, _, _, Json<Facts>)| {
            let (id, number, digest, Json(origin), task, created_at, Json(facts)) = row;
            let (number, tests) = (number as u32, facts.rules.tests);
            VersionSummary {
                number,
                digest,
                origin,
                task,
                created_at,
                tests,
                current: problem.version == Some(id),
            }
        };
        let rows = self.read().await?.all(sql, args![problem.row]).await?;
        Ok(rows.into_iter().map(summary).collect())
    }

    /// Has new submissions judged by the version of this number.
    pub async fn choose_version(&self, problem: ProblemId, number: u32) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql = "SELECT id, facts FROM versions WHERE problem_id = $1 AND number = $2";
        let found = tx.maybe(sql, args![problem, i64::from(number)]).await?;
        let (id, Json(facts)) = found.ok_or_else(|| Fault::missing("version"))?;
        activate(&mut tx, problem, id, &facts).await?;
        tx.commit().await
    }

    /// Hides a problem or shows it. A hidden one counts for nobody's rank.
    pub async fn set_hidden(&self, problem: ProblemId, hidden: bool) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql = "UPDATE problems SET hidden = $2 WHERE id = $1 AND hidden <> $2";
        if tx.run(sql, args![problem, i64::from(hidden)]).await? > 0 {
            standings::recount_solvers(&mut tx, problem).await?;
        }
        tx.commit().await
    }
}
