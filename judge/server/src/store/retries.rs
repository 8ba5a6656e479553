//! Jobs that go back into the queue: after a failure, an expired lease, a preemption or a rejudge.

use engine::Verdict;
use problem::LanguageId;
use protocol::{
    Checkpoint, JobId, JobOutcome, JobResult, Lease, Priority, ProblemId, SubmissionId, VersionId,
    WorkerName,
};

use super::queue::{CLEAR_LEASE, NEXT_TURN, SYSTEM_OWNER, lease_lost};
use super::sql::{args, from_row};
use super::{JobSubject, Notification, Store, problems};
use crate::error::{Result, SiteError};
use crate::model::Version;

/// How often a job may fail before it ends as JE.
pub const MAX_TRIES: u32 = 5;

from_row!(
    struct ExpiredLease {
        id: JobId,
        lease: String,
        worker: WorkerName,
    }
);

struct PreemptedJob {
    owner: i64,
    priority: Priority,
    turn: i64,
    subject: JobSubject,
}

from_row!(PreemptedJob { owner, priority, turn; subject });

impl Store {
    /// Returns a job to its place in the queue. A try counts only if it failed, and after the last
    /// the job ends as JE. Returns the verdict if a submission got one.
    pub async fn release(&self, lease: &Lease, failure: Option<&str>) -> Result<Option<Verdict>> {
        let sql = format!(
            "UPDATE jobs SET {CLEAR_LEASE}, checkpoint = CASE WHEN $3 = 1 THEN checkpoint END, tries = tries - $3
            WHERE id = $1 AND lease = $2 AND tries - $3 < $4 RETURNING submission_id, task_id"
        );
        let args = args![lease.job, &lease.key, failure.is_none(), MAX_TRIES];
        let released = self.writer().optional(&sql, args).await?;
        if let Some(subject) = released {
            self.notifier.send(Notification::Changed(subject));
            self.notifier.send(Notification::Queued);
            return Ok(None);
        }
        let failure = failure.unwrap_or_default();
        let cause = format!("given up after {MAX_TRIES} tries; on the last, {failure}");
        let message = cause.clone();
        let result = JobResult {
            lease: lease.clone(),
            outcome: JobOutcome::Failed { message },
            version: None,
        };
        let verdict = self.deliver(result).await?;
        tracing::error!(job = %lease.job, cause, "a job ended in a judge error");
        Ok(verdict)
    }

    /// Returns a preempted job to the back of the queue. All of its owner's jobs of that priority
    /// are demoted with it, so that they wait for those of users who have had less time.
    pub async fn preempt(&self, lease: &Lease, checkpoint: &Checkpoint) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql = format!(
            "UPDATE jobs SET {CLEAR_LEASE}, checkpoint = $3, tries = tries - 1
            WHERE id = $1 AND lease = $2 RETURNING submission_id, task_id, owner, priority, turn"
        );
        let job = tx.optional(&sql, args![lease.job, &lease.key, checkpoint]);
        let job: PreemptedJob = job.await?.ok_or_else(lease_lost)?;
        let demoted = job.priority.demoted();
        let sql = "SELECT turn FROM jobs WHERE lease IS NULL AND priority + 0 = $1 AND owner <> $2
            ORDER BY turn + 0 LIMIT 1";
        let served: Option<i64> = tx.optional(sql, args![demoted, job.owner]).await?;
        let delay = served.map_or(0, |turn| turn + 1 - job.turn);
        // Rejudges may be a million, and have no other owner to take turns with.
        let is_preview = job.owner == SYSTEM_OWNER && job.priority.is_contest();
        if job.priority != Priority::Rejudge && !is_preview {
            let sql = "UPDATE jobs SET priority = $3, turn = turn + $4 WHERE owner = $1 AND priority = $2";
            tx.execute(sql, args![job.owner, job.priority, demoted, delay])
                .await?;
        }
        tx.commit().await?;
        self.notifier.send(Notification::Changed(job.subject));
        self.notifier.send(Notification::Queued);
        Ok(())
    }

    /// Releases the jobs whose leases have expired, and returns the result of each release.
    pub async fn release_expired(&self) -> Result<Vec<Option<Verdict>>> {
        let sql = "SELECT id, lease, worker FROM jobs WHERE lease IS NOT NULL AND lease_until < {now} ORDER BY turn";
        let expired = self.reader().all(sql, args![]).await?;
        let mut verdicts = Vec::new();
        for ExpiredLease { id, lease, worker } in expired {
            let failure = format!("the worker {worker} fell silent");
            let lease = Lease {
                job: id,
                key: lease,
            };
            match self.release(&lease, Some(&failure)).await {
                Ok(verdict) => verdicts.push(verdict),
                Err(SiteError::Conflict(_)) => {}
                Err(other) => return Err(other),
            }
        }
        Ok(verdicts)
    }

    /// Queues a problem's submissions, or one of them, for this version, and returns how many. A
    /// submission that is already queued for the version is left alone, and so is a contest's.
    pub async fn rejudge(
        &self,
        problem: ProblemId,
        version: &Version,
        only: Option<SubmissionId>,
    ) -> Result<u64> {
        let count = self.requeue(problem, version, only).await?;
        self.requeue_if_outdated(problem, version.id, only).await?;
        Ok(count)
    }

    /// Moves jobs off a version that was replaced while they were being queued, since a rejudge
    /// in between has missed them.
    pub(super) async fn requeue_if_outdated(
        &self,
        problem: ProblemId,
        mut used: VersionId,
        only: Option<SubmissionId>,
    ) -> Result<()> {
        loop {
            let sql = "SELECT version_id FROM problems WHERE id = $1";
            let current = self.reader().one(sql, args![problem]).await?;
            if std::mem::replace(&mut used, current) == current {
                return Ok(());
            }
            let version = self.version(current).await?;
            self.requeue(problem, &version, only).await?;
        }
    }

    async fn requeue(
        &self,
        problem: ProblemId,
        version: &Version,
        only: Option<SubmissionId>,
    ) -> Result<u64> {
        let (first, last) = only.map_or((0, i64::MAX), |id| (id.0, id.0));
        let mut tx = self.begin().await?;
        problems::require(&mut tx, problem).await?;
        let sql = "SELECT DISTINCT language FROM submissions WHERE problem_id = $1 AND id BETWEEN $2 AND $3";
        let mut languages: Vec<LanguageId> = tx.all(sql, args![problem, first, last]).await?;
        languages.sort();
        let sql = format!(
            "INSERT INTO jobs (owner, priority, submission_id, version_id, manifest, needs, turn)
            SELECT $1, $2, id, $3, $4, $5, {NEXT_TURN} - 1 + ROW_NUMBER() OVER (ORDER BY id) FROM submissions
            WHERE problem_id = $6 AND language = $7 AND id BETWEEN $8 AND $9 AND withheld = 0 ORDER BY id
            ON CONFLICT (submission_id) DO UPDATE
            SET {CLEAR_LEASE}, checkpoint = NULL, tries = 0, version_id = $3, manifest = $4, needs = $5
            WHERE jobs.version_id <> $3 AND jobs.contest_id IS NULL"
        );
        let mut count = 0;
        for language in languages {
            let needs = version.metadata.judging_languages.with(&language);
            let args = args![
                SYSTEM_OWNER,
                Priority::Rejudge,
                version.id,
                version.manifest,
                needs,
                problem,
                language,
                first,
                last
            ];
            count += tx.rows_affected(&sql, args).await?;
        }
        tx.commit().await?;
        self.notifier.send(Notification::Queued);
        if let Some(subject) = only.map(JobSubject::Submission) {
            self.notifier.send(Notification::Changed(subject));
        }
        Ok(count)
    }
}
