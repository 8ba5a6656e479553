//! Passwords and tokens.

use anyhow::anyhow;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use argon2::{Algorithm, Argon2, Params, Version};
use tokio::sync::Semaphore;

use crate::fault::{Fault, Result, blocking};

/// The fewest characters in a password.
pub const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 1024;

/// One of the settings that OWASP recommends. Being over 32 MiB, the memory goes back to the
/// system after each hash instead of staying in the allocator.
const MEMORY_KIB: u32 = 47_104;

/// Bounds the memory that a rush of log-ins takes.
static HASHING: Semaphore = Semaphore::const_new(4);

/// So many random bytes, in hexadecimal.
pub fn random(bytes: usize) -> anyhow::Result<String> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).map_err(|error| anyhow!("no random numbers: {error}"))?;
    Ok(buffer.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The stored form of a new password, which must be of a fair length.
pub async fn hash_password(password: &str) -> Result<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Fault::invalid(format!(
            "a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
        )));
    }
    let password = password.to_owned();
    let _turn = HASHING.acquire().await;
    let hash = blocking(move || {
        let params = Params::new(MEMORY_KIB, 1, 1, None).map_err(|error| anyhow!("{error}"))?;
        let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
        let hash = argon2.hash_password(password.as_bytes());
        hash.map(|hash| hash.to_string())
            .map_err(|error| anyhow!("{error}"))
    });
    Ok(hash.await??)
}

/// Whether this is the password whose stored form that is.
pub async fn verify_password(password: &str, stored: String) -> Result<bool> {
    let password = password.to_owned();
    let _turn = HASHING.acquire().await;
    blocking(move || {
        let check = |hash| Argon2::default().verify_password(password.as_bytes(), &hash);
        PasswordHash::new(&stored).is_ok_and(|hash| check(hash).is_ok())
    })
    .await
}
