//! Who has solved what. The counts are kept as results come in, so no list has to add them up.

use super::session::{Session, args};
use super::{Dialect, Store};
use crate::fault::Result;
use crate::model::{Moment, ProblemId, Profile, Rank, Standing, SubmissionId, User, UserId};

const SHARDS: i64 = 16;

const RECOUNT: &str = "UPDATE users SET (solved, last_solved) = (
    SELECT COUNT(*), COALESCE(MAX(s.solved_at), 0) FROM standings s JOIN problems p ON p.id = s.problem_id
    WHERE s.user_id = users.id AND s.solved_by IS NOT NULL AND p.hidden = 0)";

async fn tally(
    tx: &mut Session,
    user: UserId,
    problem: ProblemId,
    sent: i64,
    accepted: i64,
) -> Result<()> {
    let sql = "INSERT INTO tallies (problem_id, shard, submitted, accepted) VALUES ($1, $2, $3, $4)
        ON CONFLICT (problem_id, shard) DO UPDATE
        SET submitted = tallies.submitted + $3, accepted = tallies.accepted + $4";
    tx.run(sql, args![problem, user.0 % SHARDS, sent, accepted])
        .await
        .map(drop)
}

pub(super) async fn count_attempt(
    tx: &mut Session,
    user: UserId,
    problem: ProblemId,
) -> Result<()> {
    let sql = "INSERT INTO standings (user_id, problem_id, attempts) VALUES ($1, $2, 1)
        ON CONFLICT (user_id, problem_id) DO UPDATE SET attempts = standings.attempts + 1";
    tx.run(sql, args![user, problem]).await?;
    tally(tx, user, problem, 1, 0).await
}

/// Follows a submission that has become perfect, or has ceased to be.
pub(super) async fn count_change(
    tx: &mut Session,
    user: UserId,
    problem: ProblemId,
    submission: SubmissionId,
    is_perfect: bool,
) -> Result<()> {
    // Each lock has a statement of its own, so that the next sees what its last holder wrote.
    let sql = "SELECT solved_by FROM standings WHERE user_id = $1 AND problem_id = $2 {lock}";
    let (first,): (Option<SubmissionId>,) = tx.one(sql, args![user, problem]).await?;
    if first.is_none_or(|first| submission <= first) {
        let sql = "UPDATE standings SET (solved_by, solved_at) = (
                SELECT id, created FROM submissions
                WHERE user_id = $1 AND problem_id = $2 AND perfect = 1 ORDER BY id LIMIT 1)
            WHERE user_id = $1 AND problem_id = $2";
        tx.run(sql, args![user, problem]).await?;
        tx.one::<(UserId,)>("SELECT id FROM users WHERE id = $1 {lock}", args![user])
            .await?;
        tx.run(&format!("{RECOUNT} WHERE id = $1"), args![user])
            .await?;
    }
    tally(tx, user, problem, 0, if is_perfect { 1 } else { -1 }).await
}

pub(super) async fn recount_solvers(tx: &mut Session, problem: ProblemId) -> Result<()> {
    if tx.dialect == Dialect::Postgres {
        // Results that are on their way in are counted either before this or after it.
        tx.run("LOCK TABLE users IN EXCLUSIVE MODE", args![])
            .await?;
    }
    let tried = "SELECT 1 FROM standings WHERE user_id = users.id AND problem_id = $1";
    tx.run(&format!("{RECOUNT} WHERE EXISTS ({tried})"), args![problem])
        .await
        .map(drop)
}

impl Store {
    /// The ranking, from after this many places.
    pub async fn ranking(&self, skipped: u32, limit: usize) -> Result<Vec<Rank>> {
        let sql = "SELECT name, solved, last_solved FROM users WHERE solved > 0
            ORDER BY solved DESC, last_solved, id LIMIT $1 OFFSET $2";
        let rows = self
            .read()
            .await?
            .all(sql, args![limit as i64, i64::from(skipped)])
            .await?;
        let rank = |(rank, (user, solved, last_solved_at)): (u64, (_, i64, Moment))| Rank {
            rank,
            user,
            solved: solved.unsigned_abs(),
            last_solved_at,
        };
        Ok((u64::from(skipped) + 1..).zip(rows).map(rank).collect())
    }

    /// A user's record on the problems that are not hidden.
    pub async fn profile(&self, user: User) -> Result<Profile> {
        let mut session = self.read().await?;
        let sql = "SELECT (SELECT COUNT(*) FROM users o WHERE o.solved >= u.solved
                AND (o.solved > u.solved OR (o.last_solved, o.id) <= (u.last_solved, u.id)))
            FROM users u WHERE u.id = $1 AND u.solved > 0";
        let rank: Option<(i64,)> = session.maybe(sql, args![user.id]).await?;
        let sql = "SELECT p.slug, p.title, s.attempts, s.solved_by
            FROM standings s JOIN problems p ON p.id = s.problem_id
            WHERE s.user_id = $1 AND p.hidden = 0 ORDER BY p.place";
        let standing = |(problem, title, attempts, solved_by): (_, _, i64, _)| Standing {
            problem,
            title,
            submissions: attempts.unsigned_abs(),
            solved_by,
        };
        let problems = session
            .all(sql, args![user.id])
            .await?
            .into_iter()
            .map(standing)
            .collect();
        Ok(Profile {
            user,
            rank: rank.map(|(rank,)| rank.unsigned_abs()),
            problems,
        })
    }
}
