//! The problems of contests: which are kept hidden, and which versions are pinned.

use protocol::{ContestId, ProblemId, Slug};

use crate::error::{Result, SiteError};
use crate::model::{Contest, Pin};
use crate::store::connection::Connection;
use crate::store::problems::set_hidden;
use crate::store::sql::{args, from_row};

from_row!(Pin { problem, version });

/// Locks a problem, but not against submissions, and returns whether it is hidden.
async fn lock(tx: &mut Connection, problem: ProblemId) -> Result<bool> {
    let sql = "UPDATE problems SET hidden = hidden WHERE id = $1 RETURNING hidden";
    let hidden = tx.optional(sql, args![problem]).await?;
    hidden.ok_or_else(|| SiteError::not_found("problem"))
}

/// Starts to keep a problem hidden, and remembers whether practice had it.
async fn hide(tx: &mut Connection, contest: ContestId, problem: ProblemId) -> Result<()> {
    let is_hidden = lock(tx, problem).await?;
    let sql = "SELECT contest_id FROM contest_problems
        WHERE problem_id = $1 AND hides = 1 AND was_visible = 1 LIMIT 1";
    let was_visible = !is_hidden || tx.exists(sql, args![problem]).await?;
    let sql = "UPDATE contest_problems SET hides = 1, was_visible = $3
        WHERE contest_id = $1 AND problem_id = $2";
    tx.execute(sql, args![contest, problem, was_visible])
        .await?;
    set_hidden(tx, problem, true).await
}

/// Stops keeping a problem hidden. The last contest to do so gives it back to practice.
async fn release(tx: &mut Connection, contest: ContestId, problem: ProblemId) -> Result<()> {
    lock(tx, problem).await?;
    let sql = "UPDATE contest_problems SET hides = 0
        WHERE contest_id = $1 AND problem_id = $2 AND hides = 1 RETURNING was_visible";
    let was_visible = tx.optional(sql, args![contest, problem]).await?;
    let sql = "SELECT contest_id FROM contest_problems WHERE problem_id = $1 AND hides = 1 LIMIT 1";
    if was_visible == Some(true) && !tx.exists(sql, args![problem]).await? {
        set_hidden(tx, problem, false).await?;
    }
    Ok(())
}

async fn retain(tx: &mut Connection, contest: ContestId, kept: &[ProblemId]) -> Result<()> {
    let sql = "SELECT problem_id FROM contest_problems WHERE contest_id = $1 ORDER BY problem_id";
    let old: Vec<ProblemId> = tx.all(sql, args![contest]).await?;
    for problem in old.into_iter().filter(|problem| !kept.contains(problem)) {
        release(tx, contest, problem).await?;
        let sql = "DELETE FROM contest_problems WHERE contest_id = $1 AND problem_id = $2";
        tx.execute(sql, args![contest, problem]).await?;
    }
    Ok(())
}

pub(super) async fn remove_all(tx: &mut Connection, contest: ContestId) -> Result<()> {
    retain(tx, contest, &[]).await
}

/// Brings the rows in line with the contest's settings.
pub(super) async fn update(tx: &mut Connection, contest: &Contest) -> Result<()> {
    let mut ids: Vec<_> = contest.problems.iter().map(|problem| problem.id).collect();
    ids.sort();
    // All problems are locked before the first change to one locks the users.
    for &problem in &ids {
        lock(tx, problem).await?;
    }
    retain(tx, contest.id, &ids).await?;
    if contest
        .problems
        .iter()
        .all(|problem| problem.version.is_none())
    {
        let sql = "UPDATE contest_problems SET version_id = NULL WHERE contest_id = $1";
        tx.execute(sql, args![contest.id]).await?;
    }
    for problem in ids {
        let sql = "INSERT INTO contest_problems (contest_id, problem_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.execute(sql, args![contest.id, problem]).await?;
        if contest.settings.hides_problems() && contest.published_at.is_none() {
            hide(tx, contest.id, problem).await?;
        } else {
            release(tx, contest.id, problem).await?;
        }
    }
    Ok(())
}

/// Gives the problems to practice, each as soon as no other contest hides it.
pub(super) async fn publish(tx: &mut Connection, contest: &Contest) -> Result<()> {
    let sql = "UPDATE contest_problems SET was_visible = 1 WHERE hides = 1 AND problem_id IN (
        SELECT problem_id FROM contest_problems WHERE contest_id = $1 AND hides = 1)";
    tx.execute(sql, args![contest.id]).await?;
    update(tx, contest).await
}

/// The current version of each problem that has one, and is not pinned yet.
pub(super) async fn missing_pins(tx: &mut Connection, contest: ContestId) -> Result<Vec<Pin>> {
    let sql = "SELECT p.id AS problem, p.version_id AS version
        FROM contest_problems c JOIN problems p ON p.id = c.problem_id
        WHERE c.contest_id = $1 AND c.version_id IS NULL AND p.version_id IS NOT NULL
        ORDER BY c.problem_id {share}";
    tx.all(sql, args![contest]).await
}

pub(super) async fn pin(tx: &mut Connection, contest: ContestId, pin: Pin) -> Result<()> {
    let sql =
        "UPDATE contest_problems SET version_id = $3 WHERE contest_id = $1 AND problem_id = $2";
    tx.execute(sql, args![contest, pin.problem, pin.version])
        .await
}

/// Fails if a contest has the problem, or with `only_hiding`, if one keeps it hidden.
pub async fn require_in_no_contest(
    tx: &mut Connection,
    problem: ProblemId,
    only_hiding: bool,
) -> Result<()> {
    lock(tx, problem).await?;
    let sql = "SELECT c.slug FROM contest_problems p JOIN contests c ON c.id = p.contest_id
        WHERE p.problem_id = $1 AND p.hides >= $2 LIMIT 1";
    let Some(contest) = tx
        .optional::<Slug>(sql, args![problem, only_hiding])
        .await?
    else {
        return Ok(());
    };
    Err(SiteError::Conflict(if only_hiding {
        format!("the contest {contest} keeps this problem hidden until it is published")
    } else {
        format!("the contest {contest} has this problem")
    }))
}
