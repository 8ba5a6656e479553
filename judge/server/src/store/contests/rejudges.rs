//! The jobs and the results of a contest's rejudge.

use std::collections::HashMap;

use engine::Verdict;
use protocol::{ContestId, JudgedProgram, Priority, SubmissionId};

use super::problems;
use crate::error::Result;
use crate::model::{Contest, Pin, Rejudge};
use crate::store::connection::Connection;
use crate::store::queue::{CLEAR_LEASE, NEXT_TURN, SYSTEM_OWNER};
use crate::store::sql::args;
use crate::store::{results, versions};

/// Queues submissions for the versions in `pins`, or else for the contest's own. They take turns
/// behind the contest's new submissions, and ahead of practice.
async fn enqueue(
    tx: &mut Connection,
    contest: &Contest,
    ids: Vec<SubmissionId>,
    pins: &[Pin],
    rejudge: Option<u32>,
) -> Result<()> {
    let mut by_problem = HashMap::new();
    for problem in &contest.problems {
        let pin = pins.iter().find(|pin| pin.problem == problem.id);
        if let Some(version) = pin.map(|pin| pin.version).or(problem.version) {
            by_problem.insert(problem.id, versions::get(tx, version).await?);
        }
    }
    let sql = format!(
        "INSERT INTO jobs (owner, priority, submission_id, version_id, manifest, needs, contest_id, rejudge, turn)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, {NEXT_TURN})
        ON CONFLICT (submission_id) DO UPDATE SET {CLEAR_LEASE}, checkpoint = NULL, tries = 0,
            version_id = $4, manifest = $5, needs = $6, rejudge = $8"
    );
    for id in ids {
        if let Some(submission) = contest.submission(id)
            && let Some(version) = by_problem.get(&submission.problem)
        {
            let needs = version
                .metadata
                .judging_languages
                .with(&submission.language);
            let args = args![
                SYSTEM_OWNER,
                Priority::SlowContest,
                id,
                version.id,
                version.manifest,
                needs,
                contest.id,
                rejudge
            ];
            tx.execute(&sql, args).await?;
        }
    }
    Ok(())
}

pub(super) async fn start(tx: &mut Connection, contest: &Contest) -> Result<()> {
    let Some(rejudge) = &contest.rejudge else {
        return Ok(());
    };
    let ids = rejudge.results.keys().copied().collect();
    enqueue(tx, contest, ids, &rejudge.pins, Some(rejudge.number)).await
}

pub(super) async fn apply(
    tx: &mut Connection,
    contest: &Contest,
    rejudge: &Rejudge,
    requeued: &[SubmissionId],
) -> Result<()> {
    for (&submission, result) in &rejudge.results {
        let Some(result) = result else { continue };
        let sql = "UPDATE results SET preview = 0 WHERE id = $1 RETURNING report";
        let report: JudgedProgram = tx.one(sql, args![result.id]).await?;
        if report.judgement.verdict != Verdict::JudgeError {
            results::make_current(tx, submission, result.id, &report).await?;
        }
    }
    for &pin in &rejudge.pins {
        problems::pin(tx, contest.id, pin).await?;
    }
    enqueue(tx, contest, requeued.to_vec(), &[], None).await
}

pub(super) async fn discard(tx: &mut Connection, contest: ContestId) -> Result<()> {
    let sql = "DELETE FROM jobs WHERE contest_id = $1 AND rejudge IS NOT NULL";
    tx.execute(sql, args![contest]).await?;
    let sql = "DELETE FROM results WHERE preview = 1
        AND submission_id IN (SELECT id FROM submissions WHERE contest_id = $1)";
    tx.execute(sql, args![contest]).await
}
