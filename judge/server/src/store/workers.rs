//! The workers, and the queue as an admin sees it.

use super::Store;
use super::session::{Json, args};
use crate::fault::Result;
use crate::model::{JobKind, JobView, Offer, QueueView, WorkerName, WorkerView};

const ALIVE_MS: i64 = 30_000;

impl Store {
    /// Notes that a worker is there.
    pub async fn hear(&self, name: &WorkerName, offer: &Offer) -> Result<()> {
        let sql = "INSERT INTO workers (instance, name, offer, heard) VALUES ($1, $2, $3, {now})
            ON CONFLICT (instance) DO UPDATE SET offer = $3, heard = {now} WHERE workers.name = $2";
        self.write()
            .await?
            .run(sql, args![&offer.instance, name, Json(offer)])
            .await
            .map(drop)
    }

    /// Notes that a worker has left.
    pub async fn part(&self, name: &WorkerName, offer: &Offer) -> Result<()> {
        let sql = "DELETE FROM workers WHERE instance = $1 AND name = $2";
        self.write()
            .await?
            .run(sql, args![&offer.instance, name])
            .await
            .map(drop)
    }

    /// The workers, those that are alive first.
    pub async fn workers(&self) -> Result<Vec<WorkerView>> {
        let sql = "SELECT name, offer, heard, {now} - heard FROM workers ORDER BY instance";
        let view = |(name, Json(offer), heard_at, silence): (_, _, _, i64)| WorkerView {
            name,
            offer,
            heard_at,
            alive: silence < ALIVE_MS,
        };
        let mut workers: Vec<_> = self
            .read()
            .await?
            .all(sql, args![])
            .await?
            .into_iter()
            .map(view)
            .collect();
        workers.sort_by_cached_key(|worker| (!worker.alive, worker.name.clone()));
        Ok(workers)
    }

    /// How many jobs wait, and how many workers have.
    pub async fn backlog(&self) -> Result<(u64, u64)> {
        let sql = "SELECT (SELECT COUNT(*) FROM jobs WHERE lease IS NULL),
            (SELECT COUNT(*) FROM jobs WHERE lease IS NOT NULL)";
        let (waiting, running): (i64, i64) = self.read().await?.one(sql, args![]).await?;
        Ok((waiting.unsigned_abs(), running.unsigned_abs()))
    }

    /// The queue and the workers.
    pub async fn queue(&self) -> Result<QueueView> {
        Ok(QueueView {
            waiting: self.backlog().await?.0,
            running: self
                .jobs("lease IS NOT NULL ORDER BY turn LIMIT 10000")
                .await?,
            next: self
                .jobs("lease IS NULL ORDER BY turn + 0 LIMIT 100")
                .await?,
            workers: self.workers().await?,
        })
    }

    async fn jobs(&self, conditions: &str) -> Result<Vec<JobView>> {
        let sql = format!(
            "SELECT j.id, j.submission_id, j.task_id, t.kind, p.slug, u.name, j.needs, j.tries, j.worker, j.instance
            FROM (SELECT * FROM jobs WHERE {conditions}) j
            LEFT JOIN submissions s ON s.id = j.submission_id LEFT JOIN tasks t ON t.id = j.task_id
            LEFT JOIN problems p ON p.id = COALESCE(s.problem_id, t.problem_id)
            LEFT JOIN users u ON u.id = j.owner ORDER BY j.turn, j.id"
        );
        let view = |(id, submission, task, kind, problem, user, needs, tries, worker, instance)| {
            let (kind, tries): (Option<Json<_>>, i64) = (kind, tries);
            let kind = kind.map_or(JobKind::Judge, |json| json.0);
            JobView {
                id,
                submission,
                task,
                kind,
                problem,
                user,
                needs,
                tries: tries as u32,
                worker,
                instance,
            }
        };
        Ok(self
            .read()
            .await?
            .all(&sql, args![])
            .await?
            .into_iter()
            .map(view)
            .collect())
    }
}
