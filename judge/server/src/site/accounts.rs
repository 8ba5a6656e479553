//! Signing up, logging in, passwords, tokens and the ranking.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Admin, PAGE_SIZE, Site};
use crate::fault::{Fault, Result};
use crate::model::{Digest, Page, Profile, Rank, TokenId, User, UserName};
use crate::secret::{hash_password, verify_password};
use crate::store::{Holder, Rate};

/// Wrong passwords in a minute for one account from one address.
const MOST_GUESSES: u32 = 10;
/// Wrong passwords, and sign-ups, in a minute from one address. A whole school may share it.
const MOST_FROM_ADDRESS: u32 = 600;
const MOST_TOKENS: usize = 100;
const SIGN_UP: &str = "sign_up";

/// A token, with the secret that is shown this once.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NewToken {
    /// Its ID.
    pub id: TokenId,
    /// What to send after `Authorization: Bearer`.
    pub token: String,
}

/// What an admin can set for the whole site.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Whether visitors may make accounts.
    pub sign_up: bool,
}

/// One machine has a whole /64 of IPv6 addresses to choose from.
fn network(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}

impl Site {
    /// The site's settings.
    pub async fn settings(&self) -> Result<Settings> {
        let is_closed = self.config.no_sign_up
            || self.store.setting(SIGN_UP).await?.as_deref() == Some("closed");
        Ok(Settings {
            sign_up: !is_closed,
        })
    }

    /// Changes them.
    pub async fn change_settings(&self, _: &Admin, settings: Settings) -> Result<()> {
        if settings.sign_up && self.config.no_sign_up {
            return Err(Fault::Conflict(
                "the server was started with --no-sign-up".into(),
            ));
        }
        self.store
            .set(SIGN_UP, if settings.sign_up { "open" } else { "closed" })
            .await
    }

    /// Makes a visitor's account.
    pub async fn sign_up(&self, from: IpAddr, name: &str, password: &str) -> Result<User> {
        if !self.settings().await?.sign_up {
            return Err(Fault::Forbidden(
                "signing up is closed; ask an admin for an account",
            ));
        }
        let name: UserName = name.trim().parse().map_err(Fault::invalid)?;
        self.store
            .spend(&Rate {
                what: "sign-ups",
                whose: network(from),
                most: MOST_FROM_ADDRESS,
            })
            .await?;
        self.store
            .add_user(&name, &hash_password(password).await?, false)
            .await
    }

    /// Makes an account for someone else, even if signing up is closed.
    pub async fn add_user(&self, _: &Admin, name: &str, password: &str) -> Result<User> {
        let name = name.trim().parse().map_err(Fault::invalid)?;
        self.store
            .add_user(&name, &hash_password(password).await?, false)
            .await
    }

    /// The user with this name and password. Only wrong passwords count towards a limit.
    pub async fn log_in(&self, from: IpAddr, name: &str, password: &str) -> Result<User> {
        let (name, what) = (name.trim(), "wrong passwords");
        let account = Digest::of(name.to_lowercase().as_bytes());
        // Counted first, so that guesses that are sent together cannot all slip through.
        let rates = [
            Rate {
                what,
                whose: format!("{} {account}", network(from)),
                most: MOST_GUESSES,
            },
            Rate {
                what,
                whose: network(from),
                most: MOST_FROM_ADDRESS,
            },
        ];
        for rate in &rates {
            self.store.spend(rate).await?;
        }
        if let Some((user, stored)) = self.store.credentials(name).await?
            && verify_password(password, stored).await?
        {
            for rate in &rates {
                self.store.refund(rate).await?;
            }
            return Ok(user);
        }
        Err(Fault::Unauthenticated("the name or the password is wrong"))
    }

    /// Starts a browser's session, and gives the secret for its cookie.
    pub async fn start_session(&self, user: &User) -> Result<String> {
        Ok(self.store.add_token(Holder::Session(user.id)).await?.1)
    }

    /// Changes one's own password. It ends all of one's sessions.
    pub async fn change_password(
        &self,
        from: IpAddr,
        user: &User,
        old: &str,
        new: &str,
    ) -> Result<()> {
        self.log_in(from, user.name.as_str(), old)
            .await
            .map_err(|fault| match fault {
                Fault::Unauthenticated(_) => Fault::Forbidden("the current password is wrong"),
                other => other,
            })?;
        self.store
            .set_password(user.id, &hash_password(new).await?, false)
            .await
    }

    /// Gives a user a new, random password, and ends their sessions and tokens.
    pub async fn reset_password(&self, admin: &Admin, name: &str) -> Result<String> {
        let (user, password) = (self.store.user(name).await?, crate::secret::random(8)?);
        self.store
            .set_password(user.id, &hash_password(&password).await?, true)
            .await?;
        tracing::info!(admin = %admin.0.name, user = %user.name, "a password was reset");
        Ok(password)
    }

    /// Makes an API token.
    pub async fn add_token(&self, user: &User, label: &str) -> Result<NewToken> {
        let label = label.trim();
        if label.chars().count() > 100 || label.contains(char::is_control) {
            return Err(Fault::invalid(
                "a token's label is one line of at most 100 characters",
            ));
        }
        if self.store.tokens(user.id).await?.len() >= MOST_TOKENS {
            return Err(Fault::Conflict(format!(
                "a user has at most {MOST_TOKENS} tokens; revoke one"
            )));
        }
        let (id, token) = self.store.add_token(Holder::Api(user.id, label)).await?;
        Ok(NewToken { id, token })
    }

    /// Revokes one of the user's own API tokens.
    pub async fn revoke_token(&self, user: &User, token: TokenId) -> Result<()> {
        match self.store.revoke_tokens(user.id, Some(token)).await? {
            0 => Err(Fault::missing("token")),
            _ => Ok(()),
        }
    }

    /// All accounts, by name.
    pub async fn users(&self, _: &Admin, next: Option<&str>) -> Result<Page<User>> {
        let users = self
            .store
            .users(next.unwrap_or_default(), PAGE_SIZE + 1)
            .await?;
        Ok(Page::of(users, PAGE_SIZE, |user| user.name.to_string()))
    }

    /// A user's record.
    pub async fn profile(&self, name: &str) -> Result<Profile> {
        self.store.profile(self.store.user(name).await?).await
    }

    /// Those who have solved a problem, the best first.
    pub async fn ranking(&self, next: Option<&str>) -> Result<Page<Rank>> {
        let ranks = self
            .store
            .ranking(cursor(next)?.unwrap_or(0), PAGE_SIZE + 1)
            .await?;
        Ok(Page::of(ranks, PAGE_SIZE, |rank| rank.rank.to_string()))
    }
}

/// Where a list goes on.
pub(super) fn cursor<T: std::str::FromStr>(next: Option<&str>) -> Result<Option<T>> {
    let parsed = next
        .filter(|next| !next.is_empty())
        .map(str::parse)
        .transpose();
    parsed.map_err(|_| Fault::invalid("`next` is not what a list gave"))
}
