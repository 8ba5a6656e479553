//! The workers' heartbeats, and the status of the queue.

use protocol::{JobKind, SubmissionId, WorkerInfo, WorkerName};

use super::Store;
use super::sql::{args, from_row};
use crate::error::Result;
use crate::model::{QueueStatus, QueuedJob, WorkerStatus};

const HEARTBEAT_TIMEOUT_MS: i64 = 30_000;

from_row!(
    pub struct QueueLength {
        waiting: u64,
        running: u64,
    }
);
from_row!(WorkerStatus {
    name,
    info,
    heard_at,
    alive
});
from_row!(QueuedJob {
    id,
    submission,
    task,
    kind,
    priority,
    problem,
    user,
    needs,
    tries,
    worker,
    instance
});

impl Store {
    pub async fn record_heartbeat(&self, name: &WorkerName, info: &WorkerInfo) -> Result<()> {
        let sql = "INSERT INTO workers (instance, name, offer, heard) VALUES ($1, $2, $3, {now})
            ON CONFLICT (instance) DO UPDATE SET offer = $3, heard = {now} WHERE workers.name = $2";
        let args = args![&info.instance, name, info];
        self.writer().execute(sql, args).await
    }

    pub async fn unregister_worker(&self, name: &WorkerName, info: &WorkerInfo) -> Result<()> {
        let sql = "DELETE FROM workers WHERE instance = $1 AND name = $2";
        let args = args![&info.instance, name];
        self.writer().execute(sql, args).await
    }

    /// The workers, starting with those that are alive.
    pub async fn workers(&self) -> Result<Vec<WorkerStatus>> {
        let sql = "SELECT name, offer AS info, heard AS heard_at,
            CAST({now} - heard < $1 AS INTEGER) AS alive FROM workers ORDER BY instance";
        let args = args![HEARTBEAT_TIMEOUT_MS];
        let mut workers: Vec<WorkerStatus> = self.reader().all(sql, args).await?;
        workers.sort_by_cached_key(|worker| (!worker.alive, worker.name.clone()));
        Ok(workers)
    }

    pub async fn queue_length(&self) -> Result<QueueLength> {
        let sql = "SELECT (SELECT COUNT(*) FROM jobs WHERE lease IS NULL) AS waiting,
            (SELECT COUNT(*) FROM jobs WHERE lease IS NOT NULL) AS running";
        self.reader().one(sql, args![]).await
    }

    /// The same without contests, where the time that a job takes could give its verdict away.
    pub async fn practice_queue_length(&self) -> Result<QueueLength> {
        let sql = "SELECT
            (SELECT COUNT(*) FROM jobs WHERE lease IS NULL AND contest_id IS NULL) AS waiting,
            (SELECT COUNT(*) FROM jobs WHERE lease IS NOT NULL AND contest_id IS NULL) AS running";
        self.reader().one(sql, args![]).await
    }

    pub async fn queue_status(&self) -> Result<QueueStatus> {
        let running = "lease IS NOT NULL ORDER BY turn LIMIT 10000";
        let next = "lease IS NULL ORDER BY priority + 0, turn + 0 LIMIT 100";
        Ok(QueueStatus {
            waiting: self.queue_length().await?.waiting,
            running: self.queued_jobs(running).await?,
            next: self.queued_jobs(next).await?,
            workers: self.workers().await?,
            failed_rejudges: self.failed_rejudges().await?,
        })
    }

    pub async fn failed_rejudges(&self) -> Result<Vec<SubmissionId>> {
        let sql = "SELECT submission_id FROM failed_rejudges ORDER BY submission_id DESC LIMIT 100";
        self.reader().all(sql, args![]).await
    }

    async fn queued_jobs(&self, conditions: &str) -> Result<Vec<QueuedJob>> {
        let sql = format!(
            "SELECT j.id, j.submission_id AS submission, j.task_id AS task, COALESCE(t.kind, $1) AS kind,
                p.slug AS problem, u.name AS \"user\", j.priority, j.needs, j.tries, j.worker, j.instance
            FROM (SELECT * FROM jobs WHERE {conditions}) j
            LEFT JOIN submissions s ON s.id = j.submission_id LEFT JOIN tasks t ON t.id = j.task_id
            LEFT JOIN problems p ON p.id = COALESCE(s.problem_id, t.problem_id)
            LEFT JOIN users u ON u.id = j.owner ORDER BY j.priority, j.turn, j.id"
        );
        self.reader().all(&sql, args![JobKind::Judge]).await
    }
}
