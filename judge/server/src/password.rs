//! Password hashing with Argon2id.

use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use argon2::{Algorithm, Argon2, Params, Version};
use tokio::sync::Semaphore;

use crate::error::{Result, SiteError, blocking};

pub const MIN_PASSWORD_CHARS: usize = 8;
const MAX_PASSWORD_CHARS: usize = 1024;

/// One of the settings that OWASP recommends. An allocation over 32 MiB goes back to the system
/// after each hash instead of staying in the allocator.
const MEMORY_KIB: u32 = 47_104;

/// Bounds the memory that concurrent log-ins take.
static HASHING: Semaphore = Semaphore::const_new(4);

/// A password of 59 bits such as `k7mw-x3fa-9qhe`, without characters that look alike on paper.
pub fn derive_password(seed: &str, account: &str) -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    let key = blake3::derive_key("judge: the passwords of a roster", seed.as_bytes());
    let hash = blake3::keyed_hash(&key, account.as_bytes());
    let (pairs, _) = hash.as_bytes().as_chunks();
    let character = |&pair: &[u8; 2]| {
        char::from(ALPHABET[usize::from(u16::from_le_bytes(pair)) % ALPHABET.len()])
    };
    let groups = pairs.chunks(4).take(3);
    Vec::from_iter(groups.map(|group| String::from_iter(group.iter().map(character)))).join("-")
}

pub fn check_password(password: &str) -> Result<()> {
    if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
        return Err(SiteError::invalid(format!(
            "a password has {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters"
        )));
    }
    Ok(())
}

/// Checks the length of a new password, and returns its hash in the PHC format.
pub async fn hash_password(password: &str) -> Result<String> {
    check_password(password)?;
    let params = Params::new(MEMORY_KIB, 1, 1, None).map_err(SiteError::internal)?;
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
    let password = password.to_owned();
    let _permit = HASHING.acquire().await;
    let hash = blocking(move || argon2.hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(SiteError::internal)?.to_string())
}

pub async fn verify_password(password: &str, hash: String) -> Result<bool> {
    let password = password.to_owned();
    let _permit = HASHING.acquire().await;
    let verify = move |hash| {
        Argon2::default()
            .verify_password(password.as_bytes(), &hash)
            .is_ok()
    };
    blocking(move || PasswordHash::new(&hash).is_ok_and(verify)).await
}
