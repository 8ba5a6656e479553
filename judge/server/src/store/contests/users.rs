//! Tells contests about changes to the accounts that their logs name.

use protocol::{ContestId, UserId};

use super::log;
use crate::error::Result;
use crate::model::Event;
use crate::store::connection::Connection;
use crate::store::sql::args;

pub async fn log_user_change(tx: &mut Connection, user: UserId, event: Event) -> Result<()> {
    let sql = "SELECT contest_id FROM contest_users WHERE user_id = $1 ORDER BY contest_id";
    let contests: Vec<ContestId> = tx.all(sql, args![user]).await?;
    for contest in contests {
        log::append(tx, contest, None, event.clone()).await?;
    }
    Ok(())
}
