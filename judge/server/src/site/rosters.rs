//! Creates the accounts of a roster, for a contest or a class.

use std::collections::HashSet;

use contest::{Roster, RosterEntry};
use futures_util::{StreamExt, TryStreamExt, stream};
use protocol::UserName;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Result, SiteError};
use crate::password::{check_password, derive_password, hash_password};
use crate::store::Store;

/// Half of the server's permits for hashing, so that people can log in meanwhile.
const CONCURRENT_HASHES: usize = 2;

/// A roster's person, with the password that their account gets if it is new.
pub struct Credentials<'a> {
    pub entry: &'a RosterEntry,
    pub name: UserName,
    pub password: String,
}

/// A roster whose names and passwords are valid.
pub struct AccountPlan<'a> {
    pub roster: &'a Roster,
    pub people: Vec<Credentials<'a>>,
}

/// An account that a roster created.
#[derive(Serialize, ToSchema)]
pub struct AddedAccount {
    pub name: UserName,
    pub display_name: Option<String>,
    pub team: Option<String>,
    /// It is shown only this once.
    pub password: String,
}

#[derive(Serialize, ToSchema)]
pub struct RosterAccounts {
    pub added: Vec<AddedAccount>,
    /// The accounts that existed, and keep their passwords.
    pub unchanged: Vec<UserName>,
}

impl<'a> AccountPlan<'a> {
    /// The passwords that the roster leaves out are derived from `seed`, which has to be
    /// unpredictable. The same seed gives them again, so they need not be stored.
    pub fn new(roster: &'a Roster, seed: &str) -> Result<Self> {
        let credentials = |entry: &'a RosterEntry| {
            let name: UserName = entry.name.parse().map_err(|rule| {
                let message = format!("{:?} cannot be the name of an account ({rule})", entry.name);
                let fix = "a person's full name goes in the column `display_name`";
                roster.error(entry.row, message, fix)
            })?;
            let password = entry.password.clone();
            let password = password.unwrap_or_else(|| derive_password(seed, &name.folded()));
            check_password(&password).map_err(|rule| {
                let fix = "change it, or leave it empty to have one generated";
                roster.error(entry.row, rule, fix)
            })?;
            Ok(Credentials {
                entry,
                name,
                password,
            })
        };
        let people = roster.entries.iter().map(credentials);
        let people = people.collect::<Result<_>>()?;
        Ok(Self { roster, people })
    }

    /// What to show once [`create_accounts`] has returned `added`.
    pub fn accounts(self, added: &[UserName]) -> RosterAccounts {
        let added: HashSet<_> = added.iter().map(UserName::as_str).collect();
        let (new, old): (Vec<_>, Vec<_>) =
            (self.people.into_iter()).partition(|person| added.contains(person.name.as_str()));
        let account = |person: Credentials| AddedAccount {
            name: person.name,
            display_name: person.entry.display_name.clone(),
            team: person.entry.team.clone(),
            password: person.password,
        };
        RosterAccounts {
            added: new.into_iter().map(account).collect(),
            unchanged: old.into_iter().map(|person| person.name).collect(),
        }
    }
}

/// Creates all of the accounts that are missing or none, and returns their names. An account
/// that exists is never changed. The caller has checked who is asking.
pub async fn create_accounts(store: &Store, plan: &AccountPlan<'_>) -> Result<Vec<UserName>> {
    let mut missing = Vec::new();
    let mut hashes = Vec::new();
    for person in &plan.people {
        if store.account(person.name.as_str()).await?.is_none() {
            missing.push(person);
            hashes.push(hash_password(&person.password));
        }
    }
    let hashes = stream::iter(hashes).buffered(CONCURRENT_HASHES);
    let hashes: Vec<_> = hashes.try_collect().await?;
    let names = Vec::from_iter(missing.iter().map(|person| person.name.clone()));
    let in_row = |position: usize, error| match error {
        SiteError::Conflict(message) => {
            let row = missing[position].entry.row;
            plan.roster.error(row, message, "choose another").into()
        }
        other => other,
    };
    store.add_users(&names, &hashes, in_row).await?;
    Ok(names)
}
