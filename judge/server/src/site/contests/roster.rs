//! Registers a contest's teams from a roster.

use contest::{Roster, RosterEntry};
use protocol::UserName;
use serde::{Deserialize, Serialize};

use super::teams::MAX_MEMBERS;
use super::{NewTeam, require_not_finalized};
use crate::error::Result;
use crate::model::{Contest, Person};
use crate::policy::Organiser;
use crate::site::{AccountPlan, Site};

/// What came of a roster. It has no passwords, so it can be stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct RosterOutcome {
    /// The accounts that were created.
    pub added: Vec<UserName>,
    /// How many teams the roster has, or why they are not registered although the accounts exist.
    pub teams: Result<usize, String>,
    pub notes: Vec<String>,
}

/// Fails, with the row, if registering this team would fail or make a namesake of another.
fn check_team(contest: &Contest, roster: &Roster, members: &[&RosterEntry]) -> Result<()> {
    let refuse = |entry: &RosterEntry, message: String, fix| {
        Err(roster.error(entry.row, message, fix).into())
    };
    let has = |people: &[Person], entry: &RosterEntry| {
        let name = entry.name.to_lowercase();
        people.iter().any(|person| person.name.folded() == name)
    };
    if let Some(extra) = members.get(MAX_MEMBERS) {
        let message = format!("a team has at most {MAX_MEMBERS} members");
        return refuse(extra, message, "split the team");
    }
    if let Some(entry) = members.iter().find(|entry| has(&contest.jury, entry)) {
        let message = format!("{} is in the jury", entry.name);
        return refuse(
            entry,
            message,
            "delete the row, or take them out of the jury",
        );
    }
    let mut namesake = None;
    for team in contest.teams.iter().filter(|team| !team.is_removed) {
        if members.iter().all(|entry| has(&team.members, entry)) {
            return Ok(());
        }
        if let Some(entry) = members.iter().find(|entry| has(&team.members, entry)) {
            let message = format!("{} is in the team {} already", entry.name, team.name);
            return refuse(entry, message, "edit or remove that team first");
        }
        let name = members[0].team.as_ref();
        namesake = namesake.or(name.filter(|it| it.to_lowercase() == team.name.to_lowercase()));
    }
    namesake.map_or(Ok(()), |name| {
        let message = format!("a team with other members is called {name} already");
        refuse(members[0], message, "rename one of the teams")
    })
}

impl Site {
    /// Creates the missing accounts, and registers the teams. An `Err` means that nothing has
    /// changed: once there are new accounts, their passwords have to reach the caller.
    pub async fn register_roster(
        &self,
        organiser: Organiser<'_>,
        plan: &AccountPlan<'_>,
    ) -> Result<RosterOutcome> {
        let jury = organiser.jury();
        let roster = plan.roster;
        require_not_finalized(jury.state())?;
        super::teams::require_own_teams(jury.state())?;
        let mut teams = Vec::new();
        for members in roster.teams() {
            check_team(jury.state(), roster, &members)?;
            teams.push(NewTeam {
                name: Some(members[0].team_name().into()),
                members: members.iter().map(|entry| entry.name.clone()).collect(),
                guest: false,
            });
            // Comparing thousands of teams with thousands must not hold up other requests.
            tokio::task::yield_now().await;
        }
        let mut notes = roster.notes.clone();
        // Merged cells leave `team` empty in all but their first row.
        if let Some(alone) = roster.entries.iter().find(|entry| entry.team.is_none())
            && roster.entries.iter().any(|entry| entry.team.is_some())
        {
            notes.push(format!(
                "Those who have no team, as in row {}, compete on their own.",
                alone.row
            ));
        }
        let added = crate::site::rosters::create_accounts(&self.store, plan).await?;
        tracing::info!(user = %jury.user().name, contest = %jury.contest().slug(), added = added.len(), "a roster was imported");
        let teams = match self.add_teams(organiser, teams).await {
            Ok(ids) => Ok(ids.len()),
            Err(error) if added.is_empty() => return Err(error),
            Err(error) => Err(error.to_string()),
        };
        Ok(RosterOutcome {
            added,
            teams,
            notes,
        })
    }
}
