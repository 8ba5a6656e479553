//! Jobs that are not submissions. They are stored in the table `tasks`.

use problem::Size;
use protocol::{
    BackgroundJobId, Digest, JobKind, JobOutcome, JobSpec, LanguageSet, NewVersion, ProblemId,
    RevisionReport, TestSpec, UserId, VersionId, VersionOrigin,
};

use super::connection::Connection;
use super::lineage::Lineage;
use super::queue::{NewJob, STATE_COLUMNS};
use super::sources::{ROW_BYTES, add_to_storage};
use super::sql::{Args, args, from_row};
use super::{JobSubject, Notification, RateLimit, Store, problems, versions};
use crate::error::{Result, SiteError};
use crate::model::BackgroundJobRecord;
use crate::policy::{BackgroundJobView, Restricted};

/// How long a trial run or a check is kept.
const TRIAL_LIFETIME_MS: i64 = 6 * 3600 * 1000;
/// How long the report of `harden` is kept, and with it the tests that it found.
const HARDENING_LIFETIME_MS: i64 = 7 * 24 * 3600 * 1000;
/// How long a similarity check is kept: about a term.
const SIMILARITY_LIFETIME_MS: i64 = 180 * 24 * 3600 * 1000;
/// The most that one user's trial runs and checks take together.
const MAX_TRIALS_SIZE: Size = Size::mib(64);

#[derive(Clone, Debug)]
pub struct NewBackgroundJob {
    /// The user who asks for the job, unless the server does.
    pub owner: Option<UserId>,
    pub problem: ProblemId,
    /// The version of `manifest`, if those files are a version yet.
    pub version: Option<VersionId>,
    pub manifest: Digest,
    pub needs: LanguageSet,
    pub spec: JobSpec,
    pub rate_limit: Option<RateLimit>,
}

from_row! {
    /// The files and the languages that a job ran with.
    pub(super) struct JobInput { version_id: Option<VersionId>, manifest: Digest, needs: LanguageSet }
}
from_row!(
    struct Request {
        problem_id: ProblemId,
        user_id: Option<UserId>,
        request: JobSpec,
    }
);
from_row!(BackgroundJobRecord { id, kind, owner, problem, problem_title, created_at, outcome; visibility, job });

/// Whether files that arrived later have superseded those that this job prepared.
async fn is_superseded(
    tx: &mut Connection,
    problem: ProblemId,
    id: BackgroundJobId,
    origin: VersionOrigin,
    manifest: Digest,
) -> Result<bool> {
    match origin {
        VersionOrigin::Folder => {
            let sql = "SELECT id FROM problems WHERE id = $1 AND COALESCE(folder_digest, '') <> $2";
            tx.exists(sql, args![problem, manifest]).await
        }
        VersionOrigin::Upload => {
            let sql = "SELECT p.id FROM problems p JOIN versions v ON v.id = p.version_id
                WHERE p.id = $1 AND v.task_id > $2 AND v.origin = $3";
            tx.exists(sql, args![problem, id, origin]).await
        }
        VersionOrigin::AddedTest => Ok(false),
    }
}

/// The lineage of the version that a job made, or `None` if the job has to run again because the
/// current version changed meanwhile. `request` is then brought up to date.
async fn new_lineage(
    tx: &mut Connection,
    request: &mut JobSpec,
    outcome: &JobOutcome,
    input: &JobInput,
    current: Option<VersionId>,
) -> Result<Option<Lineage>> {
    let mut lineage = match current {
        Some(current) => Lineage::of(tx, current).await?,
        None => Lineage::new(VersionOrigin::Upload),
    };
    match (request, outcome) {
        (JobSpec::AddTest(_) | JobSpec::AddTests { .. }, _) if current != input.version_id => {
            return Ok(None);
        }
        (JobSpec::AddTest(test), _) => lineage.add(test.clone(), outcome),
        (JobSpec::AddTests { tests }, JobOutcome::Revised(report)) => {
            let added = tests
                .iter()
                .zip(&report.found)
                .filter(|(_, found)| found.dropped.is_none());
            lineage
                .added_tests
                .extend(added.map(|(test, found)| TestSpec {
                    name: Some(found.name.clone()),
                    ..test.clone()
                }));
        }
        (
            JobSpec::Prepare {
                origin,
                added_tests,
            },
            JobOutcome::Revised(report),
        ) => {
            let would_replace = *origin == VersionOrigin::Upload || lineage.base == *origin;
            if would_replace && (lineage.added_tests.iter()).any(|test| !added_tests.contains(test))
            {
                *added_tests = lineage.added_tests;
                return Ok(None);
            }
            let carried = added_tests.iter().zip(&report.carried);
            let kept = carried.filter(|(_, carried)| carried.dropped.is_none());
            lineage.added_tests = kept.map(|(test, _)| test.clone()).collect();
            lineage.base = *origin;
        }
        _ => return Err(SiteError::invalid("that is no outcome for this task")),
    }
    Ok(Some(lineage))
}

/// Stores a job's outcome, and the version that it made. If that version would lose a change that
/// came meanwhile, the job is queued again instead, and this returns false.
pub(super) async fn finish(
    tx: &mut Connection,
    id: BackgroundJobId,
    input: JobInput,
    mut outcome: JobOutcome,
    version: Option<NewVersion>,
) -> Result<bool> {
    let sql = "SELECT problem_id, user_id, request FROM tasks WHERE id = $1";
    let mut row: Request = tx.one(sql, args![id]).await?;
    let problem = row.problem_id;
    let origin = match row.request {
        JobSpec::Prepare { origin, .. } => Some(origin),
        JobSpec::AddTest(_) | JobSpec::AddTests { .. } => Some(VersionOrigin::AddedTest),
        _ => None,
    };
    match (&outcome, version, origin) {
        (JobOutcome::Revised(report), Some(new), Some(origin)) => {
            let current = versions::lock_current(tx, problem).await?;
            let Some(lineage) =
                new_lineage(tx, &mut row.request, &outcome, &input, current).await?
            else {
                return requeue(tx, id, row, input, current).await.map(|()| false);
            };
            let may_replace = report.verified.as_ref().is_none_or(|verified| verified.ok)
                && !is_superseded(tx, problem, id, origin, input.manifest).await?;
            let added =
                versions::add(tx, problem, &new, origin, &lineage, Some(id), may_replace).await?;
            outcome = JobOutcome::Revised(RevisionReport {
                version: Some(added.number),
                current: added.is_current,
                ..report.clone()
            });
        }
        (JobOutcome::Revised(_), ..) => {
            return Err(SiteError::invalid("that is no outcome for this task"));
        }
        // Without a digest, the next scan of the folder tries again.
        (.., Some(VersionOrigin::Folder)) => {
            let sql =
                "UPDATE problems SET folder_digest = NULL WHERE id = $1 AND folder_digest = $2";
            tx.execute(sql, args![problem, input.manifest]).await?;
        }
        (JobOutcome::Refused { .. } | JobOutcome::Cancelled, _, Some(VersionOrigin::Upload)) => {
            let sql = "UPDATE problems SET discarded = {now} WHERE id = $1 AND version_id IS NULL
                AND NOT EXISTS (SELECT 1 FROM tasks
                    WHERE problem_id = $1 AND expires IS NULL AND outcome IS NULL AND id <> $2)";
            tx.execute(sql, args![problem, id]).await?;
        }
        _ => {}
    }
    let sql = "UPDATE tasks SET outcome = $2, size = size + length($2) WHERE id = $1";
    tx.execute(sql, args![id, outcome]).await?;
    Ok(true)
}

async fn requeue(
    tx: &mut Connection,
    id: BackgroundJobId,
    row: Request,
    input: JobInput,
    current: Option<VersionId>,
) -> Result<()> {
    let mut job = NewJob {
        subject: JobSubject::BackgroundJob(id),
        version: input.version_id,
        manifest: input.manifest,
        owner: row.user_id,
        priority: row.request.kind().priority(),
        needs: input.needs,
    };
    if let (JobKind::AddTest, Some(current)) = (row.request.kind(), current) {
        let version = versions::get(tx, current).await?;
        job.version = Some(current);
        job.manifest = version.manifest;
        // The first job needed the validators' languages only if a worker had them.
        job.needs.0.extend(version.metadata.judging_languages.0);
    }
    let sql = "UPDATE tasks SET request = $2 WHERE id = $1";
    tx.execute(sql, args![id, row.request]).await?;
    job.enqueue(tx).await
}

/// Deletes a user's oldest finished trial runs until the rest fit. Fails if the unfinished ones
/// alone are too large.
async fn trim_trials(tx: &mut Connection, user: UserId) -> Result<()> {
    let own = "FROM tasks WHERE user_id = $1 AND expires IS NOT NULL";
    let sql = format!(
        "SELECT id FROM (SELECT id, SUM(size) OVER (ORDER BY id DESC) AS total {own}) sums
        WHERE total > $2 ORDER BY id DESC LIMIT 1"
    );
    let last: Option<BackgroundJobId> = tx.optional(&sql, args![user, MAX_TRIALS_SIZE.0]).await?;
    let Some(last) = last else { return Ok(()) };
    let sql = format!("DELETE {own} AND id <= $2 AND outcome IS NOT NULL");
    tx.execute(&sql, args![user, last]).await?;
    let sql = format!("SELECT CAST(SUM(size) AS BIGINT) {own} AND outcome IS NULL");
    if tx.one::<u64>(&sql, args![user]).await? > MAX_TRIALS_SIZE.0 {
        return Err(SiteError::Busy(
            "too many of your trial runs are waiting; try again when they are done",
        ));
    }
    Ok(())
}

impl Store {
    /// Queues a job. One that prepares the server's folder is queued once, whichever servers ask.
    pub async fn add_background_job(&self, new: NewBackgroundJob) -> Result<BackgroundJobId> {
        let mut tx = self.begin().await?;
        if let Some(limit) = new.rate_limit {
            limit.consume(&mut tx).await?;
        }
        if let Some(user) = new.owner {
            add_to_storage(&mut tx, user, 0).await?;
        }
        problems::require(&mut tx, new.problem).await?;
        if let JobSpec::Prepare { origin, .. } = new.spec
            && origin == VersionOrigin::Folder
            && !versions::update_folder_digest(&mut tx, new.problem, new.manifest).await?
        {
            return Err(SiteError::Conflict("another server has read it".into()));
        }
        let kind = new.spec.kind();
        let lifetime = match kind {
            JobKind::Harden => Some(HARDENING_LIFETIME_MS),
            JobKind::Similarity => Some(SIMILARITY_LIFETIME_MS),
            _ => (!kind.makes_version()).then_some(TRIAL_LIFETIME_MS),
        };
        let sql = "INSERT INTO tasks (user_id, problem_id, kind, created, expires, request, size)
            VALUES ($1, $2, $3, {now}, {now} + $4, $5, length($5) + $6) RETURNING id";
        let args = args![new.owner, new.problem, kind, lifetime, new.spec, ROW_BYTES];
        let id = tx.one(sql, args).await?;
        if let Some(user) = new.owner.filter(|_| lifetime.is_some()) {
            trim_trials(&mut tx, user).await?;
        }
        let job = NewJob {
            subject: JobSubject::BackgroundJob(id),
            version: new.version,
            manifest: new.manifest,
            owner: new.owner,
            priority: kind.priority(),
            needs: new.needs,
        };
        job.enqueue(&mut tx).await?;
        tx.commit().await?;
        self.notifier.send(Notification::Queued);
        Ok(id)
    }

    async fn select_background_jobs(
        &self,
        conditions: &str,
        args: Args,
    ) -> Result<Vec<Restricted<BackgroundJobRecord>>> {
        let visibility = problems::visibility_columns();
        let sql = format!(
            "SELECT t.id, t.kind, t.user_id AS owner, p.slug AS problem, p.title AS problem_title,
                t.created AS created_at, t.outcome, {visibility}, {STATE_COLUMNS}
            FROM tasks t JOIN problems p ON p.id = t.problem_id LEFT JOIN jobs j ON j.task_id = t.id
            WHERE {conditions}"
        );
        self.reader().all(&sql, args).await
    }

    pub async fn background_job(
        &self,
        id: BackgroundJobId,
    ) -> Result<Restricted<BackgroundJobRecord>> {
        let mut jobs = self.select_background_jobs("t.id = $1", args![id]).await?;
        jobs.pop().ok_or_else(|| SiteError::not_found("task"))
    }

    /// The last twenty jobs that were to make a version of a problem, or to harden it.
    pub async fn revisions(
        &self,
        problem: ProblemId,
    ) -> Result<Vec<Restricted<BackgroundJobRecord>>> {
        let conditions = "t.id IN (SELECT id FROM tasks WHERE problem_id = $1 AND expires IS NULL
            UNION ALL SELECT id FROM tasks WHERE problem_id = $1 AND expires IS NOT NULL AND kind = $2)
            ORDER BY t.id DESC LIMIT 20";
        self.select_background_jobs(conditions, args![problem, JobKind::Harden])
            .await
    }

    /// What a job was asked to do. Whoever may see the job may see that.
    pub async fn job_spec(&self, job: &BackgroundJobView) -> Result<JobSpec> {
        self.request(job.id).await
    }

    pub(super) async fn request(&self, id: BackgroundJobId) -> Result<JobSpec> {
        let sql = "SELECT request FROM tasks WHERE id = $1";
        let spec = self.reader().optional(sql, args![id]).await?;
        spec.ok_or_else(|| SiteError::not_found("task"))
    }
}
