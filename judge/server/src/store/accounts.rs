//! Users, and the tokens that stand for users and workers.

use super::Store;
use super::session::{args, storable};
use crate::fault::{Fault, Result};
use crate::model::{Digest, Moment, Token, TokenId, User, UserId, UserName, WorkerName};

const SESSION_MS: i64 = 30 * 24 * 3600 * 1000;

/// Whom a token is made for.
#[derive(Clone, Copy, Debug)]
pub enum Holder<'a> {
    /// A user's browser.
    Session(UserId),
    /// A user's program, with a label.
    Api(UserId, &'a str),
    /// A worker.
    Worker(&'a WorkerName),
}

/// Whom a token stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bearer {
    /// A user's browser.
    Session(User),
    /// A user's program.
    Api(User),
    /// A worker.
    Worker(WorkerName),
}

type UserRow = (UserId, UserName, i64, Moment);

fn user((id, name, admin, created_at): UserRow) -> User {
    User {
        id,
        name,
        admin: admin != 0,
        created_at,
    }
}

/// A token is random and long, so a quick hash hides it as well as a slow one.
fn digest(secret: &str) -> Digest {
    Digest::of(secret.as_bytes())
}

impl Store {
    /// Makes an account with the stored form of a password.
    pub async fn add_user(&self, name: &UserName, password: &str, admin: bool) -> Result<User> {
        let sql = "INSERT INTO users (name, folded, password, admin, created)
            VALUES ($1, $2, $3, $4, {now}) ON CONFLICT (folded) DO NOTHING
            RETURNING id, name, admin, created";
        let args = args![name, name.folded(), password, i64::from(admin)];
        let row = self.write().await?.maybe(sql, args).await?;
        row.map(user)
            .ok_or_else(|| Fault::Conflict(format!("the name {name} is taken")))
    }

    /// The account of this name, with the stored form of its password.
    pub async fn credentials(&self, name: &str) -> Result<Option<(User, String)>> {
        let sql = "SELECT id, name, admin, created, password FROM users WHERE folded = $1";
        let args = args![storable(&name.to_lowercase())];
        let row = self.read().await?.maybe(sql, args).await?;
        Ok(row.map(|(id, name, admin, created, password)| {
            (user((id, name, admin, created)), password)
        }))
    }

    /// The account of this name.
    pub async fn user(&self, name: &str) -> Result<User> {
        let found = self.credentials(name).await?;
        found
            .map(|(user, _)| user)
            .ok_or_else(|| Fault::missing("user"))
    }

    /// Accounts in the order of their names, from after this one.
    pub async fn users(&self, after: &str, limit: usize) -> Result<Vec<User>> {
        let sql =
            "SELECT id, name, admin, created FROM users WHERE folded > $1 ORDER BY folded LIMIT $2";
        let args = args![storable(&after.to_lowercase()), limit as i64];
        Ok(self
            .read()
            .await?
            .all(sql, args)
            .await?
            .into_iter()
            .map(user)
            .collect())
    }

    /// Whether anyone is an admin.
    pub async fn has_admin(&self) -> Result<bool> {
        let sql = "SELECT id FROM users WHERE admin = 1 LIMIT 1";
        Ok(self
            .read()
            .await?
            .maybe::<(UserId,)>(sql, args![])
            .await?
            .is_some())
    }

    /// Makes a user an admin, or an ordinary user.
    pub async fn set_admin(&self, user: UserId, admin: bool) -> Result<()> {
        let sql = "UPDATE users SET admin = $2 WHERE id = $1";
        self.write()
            .await?
            .run(sql, args![user, i64::from(admin)])
            .await
            .map(drop)
    }

    /// Replaces a password and ends the user's sessions; with `revoke`, their API tokens too.
    pub async fn set_password(&self, user: UserId, password: &str, revoke: bool) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run(
            "UPDATE users SET password = $2 WHERE id = $1",
            args![user, password],
        )
        .await?;
        let sql = "DELETE FROM tokens WHERE user_id = $1 AND (kind = 'session' OR $2 = 1)";
        tx.run(sql, args![user, i64::from(revoke)]).await?;
        tx.commit().await
    }

    /// Makes a token, and gives its secret, which is not stored.
    pub async fn add_token(&self, holder: Holder<'_>) -> Result<(TokenId, String)> {
        let (kind, user, label, life) = match holder {
            Holder::Session(user) => ("session", Some(user), "", Some(SESSION_MS)),
            Holder::Api(user, label) => ("api", Some(user), label, None),
            Holder::Worker(name) => ("worker", None, name.as_str(), None),
        };
        let secret = format!("judge_{kind}_{}", crate::secret::random(24)?);
        let sql = "INSERT INTO tokens (digest, kind, user_id, label, created, expires)
            VALUES ($1, $2, $3, $4, {now}, {now} + $5) RETURNING id";
        let args = args![digest(&secret), kind, user, storable(label), life];
        let (id,) = self.write().await?.one(sql, args).await?;
        Ok((id, secret))
    }

    /// Whom this secret stands for. It is looked up each time, so that revoking acts at once.
    pub async fn bearer(&self, secret: &str) -> Result<Option<Bearer>> {
        let sql = "SELECT t.kind, t.label, u.id, u.name, u.admin, u.created
            FROM tokens t LEFT JOIN users u ON u.id = t.user_id
            WHERE t.digest = $1 AND (t.expires IS NULL OR t.expires > {now})";
        let row = self.read().await?.maybe(sql, args![digest(secret)]).await?;
        let bearer = |row: (
            String,
            WorkerName,
            Option<_>,
            Option<_>,
            Option<_>,
            Option<_>,
        )| {
            let (kind, label, id, name, admin, created) = row;
            let user = || Some(user((id?, name?, admin?, created?)));
            match kind.as_str() {
                "session" => user().map(Bearer::Session),
                "api" => user().map(Bearer::Api),
                "worker" => Some(Bearer::Worker(label)),
                _ => None,
            }
        };
        Ok(row.and_then(bearer))
    }

    /// A user's API tokens.
    pub async fn tokens(&self, user: UserId) -> Result<Vec<Token>> {
        let sql =
            "SELECT id, label, created FROM tokens WHERE user_id = $1 AND kind = 'api' ORDER BY id";
        let rows = self.read().await?.all(sql, args![user]).await?;
        let token = |(id, label, created_at)| Token {
            id,
            label,
            created_at,
        };
        Ok(rows.into_iter().map(token).collect())
    }

    /// Revokes one of a user's API tokens, or all, and says how many there were.
    pub async fn revoke_tokens(&self, user: UserId, only: Option<TokenId>) -> Result<u64> {
        let sql =
            "DELETE FROM tokens WHERE user_id = $1 AND kind = 'api' AND id = COALESCE($2, id)";
        self.write().await?.run(sql, args![user, only]).await
    }

    /// Revokes a worker's tokens, and says how many there were.
    pub async fn revoke_worker(&self, name: &WorkerName) -> Result<u64> {
        let sql = "DELETE FROM tokens WHERE kind = 'worker' AND label = $1";
        self.write().await?.run(sql, args![name]).await
    }

    /// Revokes the token with this secret.
    pub async fn revoke_secret(&self, secret: &str) -> Result<()> {
        let sql = "DELETE FROM tokens WHERE digest = $1";
        self.write()
            .await?
            .run(sql, args![digest(secret)])
            .await
            .map(drop)
    }
}
