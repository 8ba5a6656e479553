//! Who has solved what. The counts are updated with each result, so that no list has to add them up.

use protocol::{ContestId, ProblemId, SubmissionId, UserId};

use super::connection::Connection;
use super::dialect::Dialect;
use super::sql::{args, from_row};
use super::{Store, scope};
use crate::error::Result;
use crate::model::{PracticeProgress, Profile, RankingRow, User};
use crate::policy::Scope;

/// A problem's totals are spread over several rows, so that submissions do not wait for one lock.
const SHARDS: i64 = 16;

from_row!(RankingRow {
    rank,
    user,
    solved,
    last_solved_at
});
from_row!(PracticeProgress {
    problem,
    title,
    submissions,
    solved_by
});

/// The statement that counts the solved problems of the users who meet the condition.
fn recount_sql(condition: &str) -> String {
    let public = scope::problems(Scope::RANKING);
    format!(
        "UPDATE users SET (solved, last_solved) = (
            SELECT COUNT(*), COALESCE(MAX(s.solved_at), 0)
            FROM standings s JOIN problems p ON p.id = s.problem_id
            WHERE s.user_id = users.id AND s.solved_by IS NOT NULL AND {public})
        WHERE {condition}"
    )
}

/// One user's submissions to one problem.
#[derive(Clone, Copy)]
pub(super) struct ProgressKey {
    pub user: UserId,
    pub problem: ProblemId,
}

impl ProgressKey {
    async fn add_to_totals(self, tx: &mut Connection, submitted: i64, accepted: i64) -> Result<()> {
        let sql =
            "INSERT INTO tallies (problem_id, shard, submitted, accepted) VALUES ($1, $2, $3, $4)
            ON CONFLICT (problem_id, shard) DO UPDATE
            SET submitted = tallies.submitted + $3, accepted = tallies.accepted + $4";
        let args = args![self.problem, self.user.0 % SHARDS, submitted, accepted];
        tx.execute(sql, args).await
    }

    pub async fn count_attempt(self, tx: &mut Connection) -> Result<()> {
        let sql = "INSERT INTO standings (user_id, problem_id, attempts) VALUES ($1, $2, 1)
            ON CONFLICT (user_id, problem_id) DO UPDATE SET attempts = standings.attempts + 1";
        tx.execute(sql, args![self.user, self.problem]).await?;
        self.add_to_totals(tx, 1, 0).await
    }

    /// Counts a submission that has become perfect, or has ceased to be.
    pub async fn count_change(
        self,
        tx: &mut Connection,
        id: SubmissionId,
        is_perfect: bool,
    ) -> Result<()> {
        let Self { user, problem } = self;
        // Each lock has a statement of its own, so that the next sees what its last holder wrote.
        let sql = "SELECT solved_by FROM standings WHERE user_id = $1 AND problem_id = $2 {lock}";
        let first: Option<SubmissionId> = tx.one(sql, args![user, problem]).await?;
        if first.is_none_or(|first| id <= first) {
            let sql = "UPDATE standings SET (solved_by, solved_at) = (
                    SELECT id, created FROM submissions
                    WHERE user_id = $1 AND problem_id = $2 AND perfect = 1 AND withheld = 0
                ORDER BY id LIMIT 1)
                WHERE user_id = $1 AND problem_id = $2";
            tx.execute(sql, args![user, problem]).await?;
            let lock = "SELECT id FROM users WHERE id = $1 {lock}";
            tx.execute(lock, args![user]).await?;
            tx.execute(&recount_sql("id = $1"), args![user]).await?;
        }
        let change = if is_perfect { 1 } else { -1 };
        self.add_to_totals(tx, 0, change).await
    }
}

/// Lets a contest's submissions count for practice. For the order of locks, the rest of that is in
/// [`add_contest_totals`].
pub(super) async fn add_contest_standings(tx: &mut Connection, contest: ContestId) -> Result<()> {
    let own = "FROM submissions WHERE contest_id = $1";
    for sql in [
        "UPDATE submissions SET withheld = 0 WHERE contest_id = $1".to_owned(),
        format!(
            "INSERT INTO standings (user_id, problem_id, attempts)
            SELECT user_id, problem_id, COUNT(*) {own} GROUP BY user_id, problem_id
            ON CONFLICT (user_id, problem_id) DO UPDATE SET attempts = standings.attempts + excluded.attempts"
        ),
        format!(
            "UPDATE standings SET (solved_by, solved_at) = (
                SELECT id, created FROM submissions
                WHERE user_id = standings.user_id AND problem_id = standings.problem_id
                    AND perfect = 1 AND withheld = 0 ORDER BY id LIMIT 1)
            WHERE (user_id, problem_id) IN (SELECT user_id, problem_id {own} AND perfect = 1)"
        ),
    ] {
        tx.execute(&sql, args![contest]).await?;
    }
    Ok(())
}

pub(super) async fn add_contest_totals(tx: &mut Connection, contest: ContestId) -> Result<()> {
    let own = "FROM submissions WHERE contest_id = $1";
    for sql in [
        recount_sql(&format!("id IN (SELECT user_id {own})")),
        format!(
            "INSERT INTO tallies (problem_id, shard, submitted, accepted)
            SELECT problem_id, user_id % {SHARDS}, COUNT(*), SUM(perfect) {own} GROUP BY 1, 2
            ON CONFLICT (problem_id, shard) DO UPDATE SET
                submitted = tallies.submitted + excluded.submitted,
                accepted = tallies.accepted + excluded.accepted"
        ),
    ] {
        tx.execute(&sql, args![contest]).await?;
    }
    Ok(())
}

/// Takes a user's submissions out of each problem's totals.
pub(super) async fn subtract_user(tx: &mut Connection, user: UserId) -> Result<()> {
    let own = "FROM submissions WHERE user_id = $1 AND problem_id = tallies.problem_id";
    let sql = format!(
        "UPDATE tallies SET submitted = submitted - (SELECT COUNT(*) {own}),
            accepted = accepted - (SELECT COUNT(*) {own} AND perfect = 1)
        WHERE shard = $2 AND problem_id IN (SELECT problem_id FROM standings WHERE user_id = $1)"
    );
    tx.execute(&sql, args![user, user.0 % SHARDS]).await
}

pub(super) async fn recount_solvers(tx: &mut Connection, problem: ProblemId) -> Result<()> {
    if tx.dialect == Dialect::Postgres {
        // The lock orders each concurrent result either before the recount or after it.
        let lock = "LOCK TABLE users IN EXCLUSIVE MODE";
        tx.execute(lock, args![]).await?;
    }
    let tried = "EXISTS (SELECT 1 FROM standings WHERE user_id = users.id AND problem_id = $1)";
    tx.execute(&recount_sql(tried), args![problem]).await
}

impl Store {
    pub async fn ranking(&self, offset: u32, limit: usize) -> Result<Vec<RankingRow>> {
        let sql = "SELECT 0 AS rank, name AS \"user\", solved, last_solved AS last_solved_at
            FROM users WHERE solved > 0 ORDER BY solved DESC, last_solved, id LIMIT $1 OFFSET $2";
        let mut rows: Vec<RankingRow> = self.reader().all(sql, args![limit, offset]).await?;
        for (rank, row) in (u64::from(offset) + 1..).zip(&mut rows) {
            row.rank = rank;
        }
        Ok(rows)
    }

    pub async fn profile(&self, scope: Scope, user: User) -> Result<Profile> {
        let mut reader = self.reader();
        let sql = "SELECT (SELECT COUNT(*) FROM users o WHERE o.solved >= u.solved
                AND (o.solved > u.solved OR (o.last_solved, o.id) <= (u.last_solved, u.id)))
            FROM users u WHERE u.id = $1 AND u.solved > 0";
        let rank = reader.optional(sql, args![user.id]).await?;
        let sql = format!(
            "SELECT p.slug AS problem, p.title, s.attempts AS submissions, s.solved_by
            FROM standings s JOIN problems p ON p.id = s.problem_id
            WHERE s.user_id = $1 AND {} ORDER BY p.place",
            scope::problems(scope)
        );
        let problems = reader.all(&sql, args![user.id]).await?;
        Ok(Profile {
            user,
            rank,
            problems,
        })
    }
}
