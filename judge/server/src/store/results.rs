//! Results. A job leaves the queue in the transaction that stores its result, so it has exactly one.

use engine::Verdict;

use super::queue::lost_lease;
use super::session::{Json, Session, args};
use super::{Notice, Store, standings, tasks};
use crate::fault::{Fault, Result};
use crate::model::{
    Delivery, Figures, Outcome, Report, ResultId, ResultView, SubmissionId, VersionId, WorkerName,
};

async fn record(
    tx: &mut Session,
    submission: SubmissionId,
    version: Option<VersionId>,
    worker: Option<WorkerName>,
    outcome: Outcome,
) -> Result<Verdict> {
    let report = match outcome {
        Outcome::Judged(report) => report,
        Outcome::Failed { message } | Outcome::Refused { message } => {
            Report::untested(Verdict::JudgeError, message)
        }
        _ => return Err(Fault::invalid("that is no outcome for a submission")),
    };
    let sql = "INSERT INTO results (submission_id, version_id, worker, created, report)
        VALUES ($1, $2, $3, {now}, $4) RETURNING id";
    let (result,): (ResultId,) = tx
        .one(sql, args![submission, version, worker, Json(&report)])
        .await?;
    let sql = "SELECT user_id, problem_id, perfect FROM submissions WHERE id = $1";
    let (user, problem, was_perfect): (_, _, i64) = tx.one(sql, args![submission]).await?;
    let figures = Figures {
        score: report.score,
        max_score: report.max_score,
        time_ms: report.time_ms(),
        memory_kib: report.memory_kib(),
    };
    let perfect = i64::from(report.is_perfect());
    let sql = "UPDATE submissions SET result_id = $2, verdict = $3, perfect = $4, summary = $5 WHERE id = $1";
    tx.run(
        sql,
        args![
            submission,
            result,
            report.verdict.to_string(),
            perfect,
            Json(figures)
        ],
    )
    .await?;
    if perfect != was_perfect {
        standings::count_change(tx, user, problem, submission, report.is_perfect()).await?;
    }
    Ok(report.verdict)
}

impl Store {
    /// Ends a job with its outcome, unless its lease was given away. Gives the verdict, if the job
    /// was a submission's.
    pub async fn deliver(&self, delivery: Delivery) -> Result<Option<Verdict>> {
        let Delivery {
            lease,
            outcome,
            package,
        } = delivery;
        let mut tx = self.begin().await?;
        let sql = "DELETE FROM jobs WHERE id = $1 AND lease = $2
            RETURNING submission_id, task_id, version_id, worker, manifest, needs";
        let job = tx
            .maybe(sql, args![lease.job, lease.storable_key()])
            .await?;
        let (submission, task, version, worker, manifest, needs) = job.ok_or_else(lost_lease)?;
        let (mut verdict, mut is_queued_again) = (None, false);
        if let Some(submission) = submission {
            verdict = Some(record(&mut tx, submission, version, worker, outcome).await?);
        } else if let Some(task) = task {
            let basis = tasks::Basis {
                version,
                manifest,
                needs,
            };
            is_queued_again = !tasks::finish(&mut tx, task, basis, outcome, package).await?;
        }
        tx.commit().await?;
        self.announce((submission, task));
        if is_queued_again {
            self.notices.send(Notice::Queued);
        }
        Ok(verdict)
    }

    /// Every result that a submission has had, the latest first, uncensored.
    pub async fn results(&self, submission: SubmissionId) -> Result<Vec<ResultView>> {
        let sql = "SELECT r.id, v.number, r.created, r.worker, r.report, s.result_id FROM results r
            JOIN versions v ON v.id = r.version_id JOIN submissions s ON s.id = r.submission_id
            WHERE r.submission_id = $1 ORDER BY r.id DESC";
        let view = |(id, number, judged_at, worker, Json(report), current): (
            _,
            i64,
            _,
            _,
            _,
            Option<_>,
        )| {
            ResultView {
                id,
                version: number as u32,
                judged_at,
                worker,
                current: current == Some(id),
                report,
            }
        };
        Ok(self
            .read()
            .await?
            .all(sql, args![submission])
            .await?
            .into_iter()
            .map(view)
            .collect())
    }
}
