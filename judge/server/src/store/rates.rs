//! Counts of what happened in the last minute, shared by all servers.

use super::Store;
use super::session::{Session, args};
use crate::fault::{Fault, Result};

/// A limit on how often something may happen in a minute.
#[derive(Clone, Debug)]
pub struct Rate {
    /// What is counted, in the plural.
    pub what: &'static str,
    /// For whom.
    pub whose: String,
    /// The limit; 0 for none.
    pub most: u32,
}

impl Rate {
    fn name(&self) -> String {
        format!("{} {}", self.what, self.whose)
    }

    pub(super) async fn spend(&self, session: &mut Session) -> Result<()> {
        if self.most == 0 {
            return Ok(());
        }
        let sql = "INSERT INTO rates (name, since, count) VALUES ($1, {now}, 1)
            ON CONFLICT (name) DO UPDATE SET
                count = CASE WHEN rates.since > {now} - 60000 THEN rates.count + 1 ELSE 1 END,
                since = CASE WHEN rates.since > {now} - 60000 THEN rates.since ELSE {now} END
            RETURNING count, since + 60000 - {now}";
        let (count, left): (i64, i64) = session.one(sql, args![self.name()]).await?;
        match count <= self.most.into() {
            true => Ok(()),
            false => Err(Fault::TooMany(
                self.what,
                left.unsigned_abs().div_ceil(1000),
            )),
        }
    }
}

impl Store {
    /// Counts one more, and fails if that is over the limit.
    pub async fn spend(&self, rate: &Rate) -> Result<()> {
        rate.spend(&mut self.write().await?).await
    }

    /// Takes back one that was counted.
    pub async fn refund(&self, rate: &Rate) -> Result<()> {
        let sql = "UPDATE rates SET count = count - 1 WHERE name = $1 AND count > 0";
        self.write()
            .await?
            .run(sql, args![rate.name()])
            .await
            .map(drop)
    }
}
