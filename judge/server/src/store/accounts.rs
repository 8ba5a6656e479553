//! Users, and the tokens that authenticate users and workers.

use protocol::{Digest, TokenId, UserId, UserName, WorkerName};
use sqlx::any::AnyRow;

use super::Store;
use super::connection::Connection;
use super::sql::{FromRow, args, column, from_row};
use crate::error::{Result, SiteError};
use crate::model::{ApiToken, Event, Person, Principal, User};

pub(super) const SESSION_MS: i64 = 30 * 24 * 3600 * 1000;
const USER_COLUMNS: &str = "id, name, admin, disabled, created AS created_at";

#[derive(Clone, Copy, Debug)]
pub enum TokenOwner<'a> {
    Session(UserId),
    /// A user's program, with the token's label.
    Api(UserId, &'a str),
    Worker(&'a WorkerName),
}

impl TokenOwner<'_> {
    fn kind(self) -> &'static str {
        match self {
            Self::Session(_) => "session",
            Self::Api(..) => "api",
            Self::Worker(_) => "worker",
        }
    }

    pub fn secret(self, digits: &str) -> String {
        format!("judge_{}_{digits}", self.kind())
    }
}

pub struct Account {
    pub user: User,
    pub password_hash: String,
}

from_row!(Account { password_hash; user });
from_row!(User {
    id,
    name,
    admin,
    disabled,
    created_at
});
from_row!(ApiToken {
    id,
    label,
    created_at
});

impl FromRow for Principal {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        match column::<String>(row, "kind")?.as_str() {
            "session" => User::from_row(row).map(Self::Session),
            "api" => User::from_row(row).map(Self::Api),
            "worker" => column(row, "label").map(Self::Worker),
            _ => Err(sqlx::Error::Decode("a token is of no known kind".into())),
        }
    }
}

/// A token is long and random, so a fast hash protects it as well as a slow one.
fn digest(secret: &str) -> Digest {
    Digest::of(secret.as_bytes())
}

/// Which names that look like an existing one are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameCheck {
    Strict,
    /// Two ASCII names may look alike, as `team1` and `teaml` do. An admin may need both.
    Lenient,
}

/// The form in which names that look alike are equal, by Unicode's table of confusable characters.
fn skeleton(name: &str) -> String {
    let once = |text: &str| String::from_iter(unicode_security::skeleton(text)).to_lowercase();
    once(&once(name))
}

fn taken(name: &UserName) -> SiteError {
    SiteError::Conflict(format!("the name {name} is taken"))
}

/// Fails if a user other than `except` has this name, or one that looks like it.
async fn require_free(
    tx: &mut Connection,
    name: &UserName,
    except: Option<UserId>,
    check: NameCheck,
) -> Result<()> {
    // A capital can look like another letter than its lower case does, as I does like l.
    let sql = format!("SELECT {USER_COLUMNS} FROM users WHERE skeleton IN ($1, $2)");
    let args = args![skeleton(&name.folded()), skeleton(name.as_str())];
    let mut similar: Vec<User> = tx.all(&sql, args).await?;
    similar.retain(|user| Some(user.id) != except);
    if similar
        .iter()
        .any(|user| user.name.folded() == name.folded())
    {
        return Err(taken(name));
    }
    let is_ascii = |other: &User| other.name.as_str().is_ascii() && name.as_str().is_ascii();
    match (similar.iter()).find(|user| check == NameCheck::Strict || !is_ascii(user)) {
        Some(other) => Err(SiteError::Conflict(format!(
            "the name {name} looks too much like {}, which is taken",
            other.name
        ))),
        None => Ok(()),
    }
}

async fn insert_user(
    tx: &mut Connection,
    name: &UserName,
    password_hash: &str,
    admin: bool,
    check: NameCheck,
) -> Result<User> {
    require_free(tx, name, None, check).await?;
    let sql = format!(
            "INSERT INTO users (name, folded, skeleton, password, admin, created)
        VALUES ($1, $2, $3, $4, $5, {{now}}) ON CONFLICT (folded) DO NOTHING RETURNING {USER_COLUMNS}"
        );
    let args = args![
        name,
        name.folded(),
        skeleton(&name.folded()),
        password_hash,
        admin
    ];
    let user: User = tx.optional(&sql, args).await?.ok_or_else(|| taken(name))?;
    let sql = "INSERT INTO storage (user_id, bytes) VALUES ($1, 0)";
    tx.execute(sql, args![user.id]).await?;
    Ok(user)
}

impl Store {
    pub async fn add_user(
        &self,
        name: &UserName,
        password_hash: &str,
        admin: bool,
        check: NameCheck,
    ) -> Result<User> {
        let mut tx = self.begin().await?;
        let user = insert_user(&mut tx, name, password_hash, admin, check).await?;
        tx.commit().await.map(|()| user)
    }

    /// Adds all of these users or none. `explain` is given the position of one that fails.
    pub async fn add_users(
        &self,
        names: &[UserName],
        password_hashes: &[String],
        explain: impl Fn(usize, SiteError) -> SiteError,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        for (position, (name, hash)) in names.iter().zip(password_hashes).enumerate() {
            let added = insert_user(&mut tx, name, hash, false, NameCheck::Lenient).await;
            added.map_err(|error| explain(position, error))?;
        }
        tx.commit().await
    }

    pub async fn rename_user(&self, user: UserId, name: &UserName) -> Result<()> {
        let mut tx = self.begin().await?;
        require_free(&mut tx, name, Some(user), NameCheck::Lenient).await?;
        let person = Person {
            id: user,
            name: name.clone(),
        };
        super::contests::log_user_change(&mut tx, user, Event::UserRenamed(person)).await?;
        let sql = "UPDATE users SET name = $2, folded = $3, skeleton = $4 WHERE id = $1";
        tx.execute(
            sql,
            args![user, name, name.folded(), skeleton(&name.folded())],
        )
        .await?;
        tx.commit().await
    }

    /// Gives the users of schema 1 their skeletons, which SQL cannot compute.
    pub(super) async fn fill_in_skeletons(&self) -> Result<()> {
        let sql = format!("SELECT {USER_COLUMNS} FROM users WHERE skeleton IS NULL");
        let users: Vec<User> = self.reader().all(&sql, args![]).await?;
        if users.is_empty() {
            return Ok(());
        }
        let mut tx = self.begin_bulk().await?;
        for user in users {
            let sql = "UPDATE users SET skeleton = $2 WHERE id = $1";
            tx.execute(sql, args![user.id, skeleton(&user.name.folded())])
                .await?;
        }
        tx.commit().await
    }

    /// A disabled user's sessions and tokens stay, and work again if the user is enabled.
    pub async fn set_disabled(&self, user: UserId, disabled: bool) -> Result<()> {
        let sql = "UPDATE users SET disabled = $2 WHERE id = $1";
        self.writer().execute(sql, args![user, disabled]).await
    }

    pub async fn account(&self, name: &str) -> Result<Option<Account>> {
        let sql = format!(
            "SELECT {USER_COLUMNS}, password AS password_hash FROM users WHERE folded = $1"
        );
        let args = args![name.to_lowercase()];
        self.reader().optional(&sql, args).await
    }

    pub async fn user(&self, name: &str) -> Result<User> {
        let user = self.account(name).await?.map(|account| account.user);
        user.ok_or_else(|| SiteError::not_found("user"))
    }

    /// Users in the order of their names, starting after this name.
    pub async fn users(&self, after: &str, limit: usize) -> Result<Vec<User>> {
        let sql =
            format!("SELECT {USER_COLUMNS} FROM users WHERE folded > $1 ORDER BY folded LIMIT $2");
        let args = args![after.to_lowercase(), limit];
        self.reader().all(&sql, args).await
    }

    pub async fn has_admin(&self) -> Result<bool> {
        let sql = "SELECT id FROM users WHERE admin = 1 LIMIT 1";
        self.reader().exists(sql, args![]).await
    }

    pub async fn set_admin(&self, user: UserId, admin: bool) -> Result<()> {
        let sql = "UPDATE users SET admin = $2 WHERE id = $1";
        self.writer().execute(sql, args![user, admin]).await
    }

    /// Replaces a password, and revokes all of the user's sessions and tokens.
    pub async fn reset_password(&self, user: UserId, hash: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let sql = "UPDATE users SET password = $2 WHERE id = $1";
        tx.execute(sql, args![user, hash]).await?;
        let sql = "DELETE FROM tokens WHERE user_id = $1";
        tx.execute(sql, args![user]).await?;
        tx.commit().await
    }

    /// Changes a password and ends the user's sessions, unless it was changed since it was read.
    pub async fn replace_password(&self, account: &Account, hash: &str) -> Result<bool> {
        let mut tx = self.begin().await?;
        let user = account.user.id;
        let sql = "UPDATE users SET password = $2 WHERE id = $1 AND password = $3";
        if tx
            .rows_affected(sql, args![user, hash, &account.password_hash])
            .await?
            == 0
        {
            return Ok(false);
        }
        let sql = "DELETE FROM tokens WHERE user_id = $1 AND kind = 'session'";
        tx.execute(sql, args![user]).await?;
        tx.commit().await.map(|()| true)
    }

    /// Creates a token and returns its secret, which is not stored.
    pub async fn add_token(&self, owner: TokenOwner<'_>) -> Result<(TokenId, String)> {
        self.add_token_from(owner, &protocol::random_hex(24)?).await
    }

    /// The same, with a secret that is made from these unpredictable digits.
    pub async fn add_token_from(
        &self,
        owner: TokenOwner<'_>,
        digits: &str,
    ) -> Result<(TokenId, String)> {
        let (user, label, lifetime) = match owner {
            TokenOwner::Session(user) => (Some(user), "", Some(SESSION_MS)),
            TokenOwner::Api(user, label) => (Some(user), label, None),
            TokenOwner::Worker(name) => (None, name.as_str(), None),
        };
        let kind = owner.kind();
        let secret = owner.secret(digits);
        let sql = "INSERT INTO tokens (digest, kind, user_id, label, created, expires)
            VALUES ($1, $2, $3, $4, {now}, {now} + $5) RETURNING id";
        let args = args![digest(&secret), kind, user, label, lifetime];
        Ok((self.writer().one(sql, args).await?, secret))
    }

    /// Whom a secret authenticates. This is never cached, so that revoking takes effect at once.
    pub async fn principal(&self, secret: &str) -> Result<Option<Principal>> {
        let sql = "SELECT t.kind, t.label, u.id, u.name, u.admin, u.disabled, u.created AS created_at
            FROM tokens t LEFT JOIN users u ON u.id = t.user_id
            WHERE t.digest = $1 AND (t.expires IS NULL OR t.expires > {now}) AND COALESCE(u.disabled, 0) = 0";
        self.reader().optional(sql, args![digest(secret)]).await
    }

    pub async fn api_tokens(&self, user: UserId) -> Result<Vec<ApiToken>> {
        let sql = "SELECT id, label, created AS created_at FROM tokens
            WHERE user_id = $1 AND kind = 'api' ORDER BY id";
        self.reader().all(sql, args![user]).await
    }

    /// Revokes one of a user's API tokens, or all, and returns how many there were.
    pub async fn revoke_api_tokens(&self, user: UserId, only: Option<TokenId>) -> Result<u64> {
        let sql =
            "DELETE FROM tokens WHERE user_id = $1 AND kind = 'api' AND id = COALESCE($2, id)";
        self.writer().rows_affected(sql, args![user, only]).await
    }

    /// Revokes a worker's tokens, and returns how many there were.
    pub async fn revoke_worker_tokens(&self, name: &WorkerName) -> Result<u64> {
        let sql = "DELETE FROM tokens WHERE kind = 'worker' AND label = $1";
        self.writer().rows_affected(sql, args![name]).await
    }

    pub async fn revoke_secret(&self, secret: &str) -> Result<()> {
        let sql = "DELETE FROM tokens WHERE digest = $1";
        self.writer().execute(sql, args![digest(secret)]).await
    }
}
