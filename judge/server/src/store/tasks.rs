//! Work that goes through the queue and is not a submission.

use super::queue::{self, JobState, NewJob};
use super::session::{Json, Session, args};
use super::{Notice, Rate, Store, problems};
use crate::fault::{Fault, Result};
use crate::model::{
    Digest, JobKind, Live, Needs, Origin, Outcome, Package, ProblemId, TaskId, TaskView, UserId,
    VersionId, Work,
};

/// How long a trial run or a check is kept.
const KEPT_MS: i64 = 6 * 3600 * 1000;

/// A task to queue.
#[derive(Clone, Debug)]
pub struct NewTask<'a> {
    /// Who asks for it; nobody if the server does.
    pub user: Option<UserId>,
    /// The problem.
    pub problem: ProblemId,
    /// The version that it starts from, if it is one yet.
    pub version: Option<VersionId>,
    /// The files that it starts from.
    pub manifest: Digest,
    /// The languages that it takes.
    pub needs: Needs,
    /// What to do.
    pub work: Work,
    /// The limit that it counts against.
    pub rate: Option<&'a Rate>,
}

/// What a task's job started from.
pub(super) struct Basis {
    pub version: Option<VersionId>,
    pub manifest: Digest,
    pub needs: Needs,
}

/// Whether files that came in later have overtaken those that this task prepared.
async fn is_overtaken(
    tx: &mut Session,
    (problem, task): (ProblemId, TaskId),
    origin: Origin,
    manifest: Digest,
) -> Result<bool> {
    let found: Option<(ProblemId,)> = match origin {
        Origin::Folder => {
            let sql = "SELECT id FROM problems WHERE id = $1 AND COALESCE(folder_digest, '') <> $2";
            tx.maybe(sql, args![problem, manifest]).await?
        }
        Origin::Upload => {
            let sql = "SELECT p.id FROM problems p JOIN versions v ON v.id = p.version_id
                WHERE p.id = $1 AND v.task_id > $2 AND v.origin = $3";
            tx.maybe(sql, args![problem, task, Json(origin)]).await?
        }
        Origin::AddedTest => None,
    };
    Ok(found.is_some())
}

/// Stores a task's outcome, and the version that it made. If it added a test to a version that is
/// no longer the current one, it is queued again instead, and this returns false.
pub(super) async fn finish(
    tx: &mut Session,
    task: TaskId,
    basis: Basis,
    mut outcome: Outcome,
    package: Option<Package>,
) -> Result<bool> {
    let sql = "SELECT problem_id, user_id, request FROM tasks WHERE id = $1";
    let (problem, owner, Json(work)) = tx.one(sql, args![task]).await?;
    let origin = match work {
        Work::Prepare { origin } => Some(origin),
        Work::AddTest { .. } => Some(Origin::AddedTest),
        _ => None,
    };
    match (&mut outcome, package, origin) {
        (Outcome::Revised(revised), Some(package), Some(origin)) => {
            let current = problems::lock(tx, problem).await?;
            if let Some(id) =
                current.filter(|_| origin == Origin::AddedTest && current != basis.version)
            {
                let version = problems::version(tx, id).await?;
                // The first job asked for the validators only if a worker had them.
                let needs = &Needs(&basis.needs.0 | &version.facts.judging_needs.0);
                let job = NewJob {
                    submission: None,
                    task: Some(task),
                    version: current,
                    manifest: version.manifest,
                    owner,
                    needs,
                };
                return queue::add(tx, job).await.map(|()| false);
            }
            let is_sound = revised.verified.as_ref().is_none_or(|report| report.ok);
            let may_replace =
                is_sound && !is_overtaken(tx, (problem, task), origin, basis.manifest).await?;
            let added =
                problems::add_version(tx, problem, &package, origin, Some(task), may_replace)
                    .await?;
            (revised.version, revised.current) = (Some(added.0), added.1);
        }
        (Outcome::Revised(_), ..) => {
            return Err(Fault::invalid("that is no outcome for this task"));
        }
        // The next reading of the folder tries again.
        (.., Some(Origin::Folder)) => {
            tx.run(
                "UPDATE problems SET folder_digest = NULL WHERE id = $1 AND folder_digest = $2",
                args![problem, basis.manifest],
            )
            .await?;
        }
        _ => {}
    }
    tx.run(
        "UPDATE tasks SET outcome = $2 WHERE id = $1",
        args![task, Json(outcome)],
    )
    .await?;
    Ok(true)
}

const VIEW: &str = "SELECT t.id, t.kind, p.slug, p.title, t.created, t.outcome, t.user_id, j.needs, j.lease, j.progress
    FROM tasks t JOIN problems p ON p.id = t.problem_id LEFT JOIN jobs j ON j.task_id = t.id";

type Found = (TaskView, Option<UserId>, Option<JobState>);

async fn views(session: &mut Session, conditions: &str, id: i64) -> Result<Vec<Found>> {
    let view = |(
        id,
        Json(kind),
        problem,
        problem_title,
        created_at,
        outcome,
        user,
        needs,
        lease,
        progress,
    )| {
        let job = JobState::new(needs, lease, progress);
        let outcome = Option::map(outcome, |Json(outcome)| outcome);
        let (status, live) = (JobState::status(job.as_ref()), Live::default());
        (
            TaskView {
                id,
                kind,
                status,
                problem,
                problem_title,
                created_at,
                outcome,
                live,
            },
            user,
            job,
        )
    };
    let rows = session
        .all(&format!("{VIEW} WHERE {conditions}"), args![id])
        .await?;
    Ok(rows.into_iter().map(view).collect())
}

impl Store {
    /// Queues a task. One that prepares the server's folder is queued only once, whichever
    /// servers ask for it.
    pub async fn add_task(&self, task: NewTask<'_>) -> Result<TaskId> {
        let NewTask {
            user,
            problem,
            version,
            manifest,
            needs,
            work,
            rate,
        } = task;
        let mut tx = self.begin().await?;
        if let Some(rate) = rate {
            rate.spend(&mut tx).await?;
        }
        let is_folder = work
            == Work::Prepare {
                origin: Origin::Folder,
            };
        if is_folder && !problems::note_folder(&mut tx, problem, manifest).await? {
            return Err(Fault::Conflict("another server has read it".into()));
        }
        let life = matches!(work.kind(), JobKind::Try | JobKind::Check).then_some(KEPT_MS);
        let sql = "INSERT INTO tasks (user_id, problem_id, kind, created, expires, request)
            VALUES ($1, $2, $3, {now}, {now} + $4, $5) RETURNING id";
        let (id,) = tx
            .one(
                sql,
                args![user, problem, Json(work.kind()), life, Json(&work)],
            )
            .await?;
        let job = NewJob {
            submission: None,
            task: Some(id),
            version,
            manifest,
            owner: user,
            needs: &needs,
        };
        queue::add(&mut tx, job).await?;
        tx.commit().await?;
        self.notices.send(Notice::Queued);
        Ok(id)
    }

    /// One task, uncensored, with who asked for it and its job.
    pub async fn task(&self, id: TaskId) -> Result<Found> {
        let found = views(&mut self.read().await?, "t.id = $1", id.0).await?;
        found
            .into_iter()
            .next()
            .ok_or_else(|| Fault::missing("task"))
    }

    /// What a task was to do.
    pub async fn task_request(&self, id: TaskId) -> Result<Work> {
        let sql = "SELECT request FROM tasks WHERE id = $1";
        let row = self.read().await?.maybe(sql, args![id]).await?;
        row.map(|(Json(work),)| work)
            .ok_or_else(|| Fault::missing("task"))
    }

    /// The latest twenty tasks that were to make a version of a problem.
    pub async fn revisions(&self, problem: ProblemId) -> Result<Vec<TaskView>> {
        let conditions = "t.problem_id = $1 AND t.expires IS NULL ORDER BY t.id DESC LIMIT 20";
        let found = views(&mut self.read().await?, conditions, problem.0).await?;
        Ok(found.into_iter().map(|(view, ..)| view).collect())
    }
}
