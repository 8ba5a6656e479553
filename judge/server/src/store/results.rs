//! Results. A job is deleted in the transaction that stores its result, so it has exactly one.

use engine::Verdict;
use protocol::{
    JobId, JobOutcome, JobResult, JudgedProgram, NewVersion, ProblemId, ResultId, SubmissionId,
    UserId, WorkerName,
};

use super::background_jobs::{self, JobInput};
use super::connection::Connection;
use super::contests::{self, ContestJob};
use super::practice_progress::ProgressKey;
use super::queue::lease_lost;
use super::sources::ROW_BYTES;
use super::sql::{args, from_row};
use super::{JobSubject, Notification, Store};
use crate::error::{Result, SiteError};
use crate::model::{ResultRecord, ResultTotals};
use crate::policy::Restricted;

const CANCELLED: &str = "an admin cancelled the judging";

struct FinishedJob {
    owner: Option<UserId>,
    worker: Option<WorkerName>,
    subject: JobSubject,
    input: JobInput,
    contest: Option<ContestJob>,
}

from_row!(FinishedJob { owner, worker; subject, input, contest });
from_row!(
    struct PreviousState {
        user_id: UserId,
        problem_id: ProblemId,
        perfect: bool,
        withheld: bool,
        verdict: Option<Verdict>,
    }
);
from_row!(ResultRecord {
    id,
    version,
    judged_at,
    worker,
    is_current,
    result
});

async fn add_result(
    tx: &mut Connection,
    id: SubmissionId,
    job: &FinishedJob,
    outcome: JobOutcome,
) -> Result<Verdict> {
    let result = match outcome {
        JobOutcome::Judged(result) => result,
        JobOutcome::Failed { message } | JobOutcome::Refused { message } => {
            JudgedProgram::untested(Verdict::JudgeError, message)
        }
        JobOutcome::Cancelled => JudgedProgram {
            cancelled: true,
            ..JudgedProgram::untested(Verdict::JudgeError, CANCELLED.into())
        },
        _ => return Err(SiteError::invalid("that is no outcome for a submission")),
    };
    let is_preview = job.contest.is_some_and(|job| job.rejudge.is_some());
    let sql = "INSERT INTO results (submission_id, version_id, worker, created, report, preview)
        VALUES ($1, $2, $3, {now}, $4, $5) RETURNING id";
    let args = args![id, job.input.version_id, &job.worker, &result, is_preview];
    let result_id: ResultId = tx.one(sql, args).await?;
    if let Some((contest, version)) = job.contest.zip(job.input.version_id) {
        contests::log_result(tx, contest, id, version, result_id, &result.judgement).await?;
    }
    if !is_preview {
        make_current(tx, id, result_id, &result).await?;
    }
    Ok(result.judgement.verdict)
}

/// Lets a result count, unless it is a JE that would replace a real verdict.
pub(super) async fn make_current(
    tx: &mut Connection,
    id: SubmissionId,
    result_id: ResultId,
    result: &JudgedProgram,
) -> Result<()> {
    let sql =
        "SELECT user_id, problem_id, perfect, withheld, verdict FROM submissions WHERE id = $1";
    let previous: PreviousState = tx.one(sql, args![id]).await?;
    let judgement = &result.judgement;
    let has_real_verdict = (previous.verdict).is_some_and(|verdict| verdict != Verdict::JudgeError);
    if judgement.verdict == Verdict::JudgeError && has_real_verdict {
        if !result.cancelled {
            let sql =
                "INSERT INTO failed_rejudges (submission_id) VALUES ($1) ON CONFLICT DO NOTHING";
            tx.execute(sql, args![id]).await?;
        }
        return Ok(());
    }
    if has_real_verdict {
        let sql = "DELETE FROM failed_rejudges WHERE submission_id = $1";
        tx.execute(sql, args![id]).await?;
    }
    let totals = ResultTotals {
        score: judgement.score,
        max_score: judgement.max_score,
        time_ms: judgement.max_time_ms(),
        memory_kib: judgement.max_memory_kib(),
    };
    let is_perfect = judgement.is_perfect();
    let sql = "UPDATE submissions SET result_id = $2, verdict = $3, perfect = $4, summary = $5 WHERE id = $1";
    let args = args![id, result_id, judgement.verdict, is_perfect, totals];
    tx.execute(sql, args).await?;
    if is_perfect != previous.perfect && !previous.withheld {
        let key = ProgressKey {
            user: previous.user_id,
            problem: previous.problem_id,
        };
        key.count_change(tx, id, is_perfect).await?;
    }
    Ok(())
}

impl Store {
    /// Ends a job with its outcome, unless its lease is lost. Returns the verdict of a practice
    /// submission.
    pub async fn deliver(&self, result: JobResult) -> Result<Option<Verdict>> {
        let JobResult {
            lease,
            outcome,
            version,
        } = result;
        self.end_job(lease.job, Some(&lease.key), outcome, version)
            .await
    }

    /// Ends a job, whether it waits or runs. Its worker stops when it next renews the lease.
    pub async fn cancel(&self, job: JobId) -> Result<()> {
        match self.end_job(job, None, JobOutcome::Cancelled, None).await {
            Err(SiteError::Conflict(_)) => Err(SiteError::not_found("job")),
            ended => ended.map(drop),
        }
    }

    /// Cancels all jobs that take a user's turns, except those that a contest is waiting for.
    pub async fn cancel_jobs_of(&self, user: UserId) -> Result<()> {
        let sql = "SELECT id FROM jobs WHERE owner = $1 AND contest_id IS NULL";
        let jobs = self.reader().all(sql, args![user]).await?;
        for job in jobs {
            match self.cancel(job).await {
                Ok(()) | Err(SiteError::NotFound(_)) => {}
                failed => return failed,
            }
        }
        Ok(())
    }

    async fn end_job(
        &self,
        id: JobId,
        lease_key: Option<&str>,
        outcome: JobOutcome,
        version: Option<NewVersion>,
    ) -> Result<Option<Verdict>> {
        let text_bytes = match &outcome {
            JobOutcome::Judged(result) => result.text_bytes(),
            _ => 0,
        };
        let mut tx = self.begin().await?;
        contests::lock_contest_of_job(&mut tx, id).await?;
        let sql = "DELETE FROM jobs WHERE id = $1 AND (lease = $2 OR $2 IS NULL)
            RETURNING submission_id, task_id, version_id, NULLIF(owner, 0) AS owner, worker, manifest,
                needs, contest_id, rejudge";
        let job = tx.optional(sql, args![id, lease_key]).await?;
        let job: FinishedJob = job.ok_or_else(lease_lost)?;
        let mut is_requeued = false;
        let verdict = match job.subject {
            JobSubject::Submission(id) => Some(add_result(&mut tx, id, &job, outcome).await?),
            JobSubject::BackgroundJob(id) => {
                is_requeued =
                    !background_jobs::finish(&mut tx, id, job.input, outcome, version).await?;
                None
            }
        };
        tx.commit().await?;
        self.notifier.send(Notification::Changed(job.subject));
        if is_requeued {
            self.notifier.send(Notification::Queued);
        }
        // What a program prints is stored too. This comes after the commit, for the order of locks.
        if let JobSubject::Submission(id) = job.subject
            && job.owner.is_some()
            && text_bytes > ROW_BYTES
        {
            let sql = "UPDATE storage SET bytes = bytes + $2
                WHERE user_id = (SELECT user_id FROM submissions WHERE id = $1)";
            let _ = self.writer().execute(sql, args![id, text_bytes]).await;
        }
        Ok(verdict.filter(|_| job.contest.is_none()))
    }

    /// Every result that a submission has had, the latest first.
    pub async fn results(&self, submission: SubmissionId) -> Result<Vec<Restricted<ResultRecord>>> {
        let sql = "SELECT r.id, v.number AS version, r.created AS judged_at, r.worker,
                r.report AS result, CAST(r.id = s.result_id AS INTEGER) AS is_current
            FROM results r JOIN versions v ON v.id = r.version_id
            JOIN submissions s ON s.id = r.submission_id
            WHERE r.submission_id = $1 AND r.preview = 0 ORDER BY r.id DESC";
        self.reader().all(sql, args![submission]).await
    }
}
