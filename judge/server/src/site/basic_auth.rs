//! Checks a password that comes with every request, without hashing it with Argon2 each time.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use protocol::UserId;
use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use super::{LoginOrigin, Site};
use crate::error::Result;
use crate::model::User;

const MAX_REMEMBERED: usize = 10_000;

/// For an account and an address, a digest of the last password, if that was right.
pub struct CheckedPasswords(Cache<(UserId, IpAddr), Arc<Mutex<Option<blake3::Hash>>>>);

impl CheckedPasswords {
    pub fn new() -> Self {
        Self(Cache::new(MAX_REMEMBERED))
    }
}

impl Site {
    pub async fn check_password(
        &self,
        address: IpAddr,
        name: &str,
        password: &str,
    ) -> Result<User> {
        let origin = LoginOrigin {
            address,
            device_tokens: &[],
        };
        let log_in = async || Ok(self.log_in(origin, name, password).await?.user);
        let account = self.store.account(name.trim()).await?;
        let Some(account) = account.filter(|account| !account.user.disabled) else {
            return log_in().await;
        };
        // The key comes from the stored hash, so a new password ends what was remembered.
        let key = blake3::derive_key(
            "judge: a checked password",
            account.password_hash.as_bytes(),
        );
        let digest = blake3::keyed_hash(&key, password.as_bytes());
        let Ok(slot) = (self.checked_passwords.0)
            .get_or_insert_with(&(account.user.id, address), || {
                Ok::<_, Infallible>(Arc::default())
            });
        // Concurrent requests wait for one check, and so do not use up the limit on guesses.
        let mut checked = slot.lock().await;
        if *checked == Some(digest) {
            return Ok(account.user);
        }
        // Otherwise a right guess would still succeed once the limit refuses the wrong ones.
        *checked = None;
        let user = log_in().await?;
        *checked = Some(digest);
        Ok(user)
    }
}
