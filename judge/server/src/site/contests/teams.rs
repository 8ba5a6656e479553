//! Teams and the jury: registering them, and rulings on a team.

use std::collections::HashSet;

use contest::{Adjustment, Span};
use protocol::TeamId;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{conflict, parse_reason, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Person, Team, TeamChange};
use crate::policy::{Jury, Organiser};
use crate::site::{Site, non_blank};

const MAX_NAME_CHARS: usize = 100;
pub(super) const MAX_MEMBERS: usize = 100;
/// Every board holds all teams, and the log every change of mind.
const MAX_TEAMS: usize = 50_000;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTeam {
    /// By default the name of the first member.
    pub name: Option<String>,
    /// The names of existing accounts.
    pub members: Vec<String>,
    #[serde(default)]
    pub guest: bool,
}

/// A change to a team. What is left out stays. Only organisers change the name and the members.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamUpdate {
    pub name: Option<String>,
    pub members: Option<Vec<String>>,
    pub guest: Option<bool>,
    pub disqualified: Option<bool>,
    /// How long after its end the team may still submit.
    pub extra_time: Option<Span>,
    pub adjustment: Option<Adjustment>,
    /// For the audit log.
    pub reason: String,
}

pub(super) fn parse_team_name(name: &str) -> Result<String> {
    let name = name.trim();
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
        let message = format!("a team's name is one line of 1 to {MAX_NAME_CHARS} characters");
        return Err(SiteError::invalid(message));
    }
    Ok(name.to_owned())
}

/// An assignment's teams are its class's students.
pub(super) fn require_own_teams(contest: &Contest) -> Result<()> {
    if contest.settings.class.is_some() {
        return conflict("this is an assignment, so change the members of its class instead");
    }
    Ok(())
}

fn live_team(contest: &Contest, id: TeamId) -> Result<&Team> {
    let team = contest.team(id).filter(|team| !team.is_removed);
    team.ok_or_else(|| SiteError::not_found("team"))
}

/// Fails if one of these people is in the jury, or in a team other than `team`.
pub(super) fn require_free(
    contest: &Contest,
    members: &[Person],
    team: Option<TeamId>,
) -> Result<()> {
    for Person { id, name } in members {
        if let Some(other) = contest.team_of(*id).filter(|other| Some(other.id) != team) {
            return conflict(format!("{name} is in the team {} already", other.name));
        }
        if contest.jury.iter().any(|member| member.is(*id)) {
            return conflict(format!("{name} is in the jury"));
        }
    }
    Ok(())
}

pub(super) fn new_team(contest: &Contest, name: String, members: Vec<Person>) -> Result<Team> {
    if contest.teams.len() >= MAX_TEAMS {
        return conflict(format!("a contest has at most {MAX_TEAMS} teams"));
    }
    Ok(Team::new(contest.next_team_id(), name, members))
}

pub(super) fn has_submitted(contest: &Contest, team: TeamId) -> bool {
    contest.submissions.iter().any(|it| it.team == Some(team))
}

impl Site {
    /// The accounts of these names, each once.
    pub(in crate::site) async fn people(&self, names: &[String]) -> Result<Vec<Person>> {
        if names.len() > MAX_MEMBERS {
            return Err(SiteError::invalid(format!(
                "name at most {MAX_MEMBERS} people"
            )));
        }
        let mut people = Vec::new();
        for name in names {
            let unknown = || SiteError::invalid(format!("there is no user {name:?}"));
            let person = Person::from(
                &self
                    .store
                    .account(name.trim())
                    .await?
                    .ok_or_else(unknown)?
                    .user,
            );
            if !people.contains(&person) {
                people.push(person);
            }
        }
        Ok(people)
    }

    async fn members(&self, names: &[String]) -> Result<Vec<Person>> {
        if names.is_empty() {
            return Err(SiteError::invalid("a team has at least one member"));
        }
        self.people(names).await
    }

    /// Registers all of the teams or none, and returns their IDs. A team that is registered with
    /// these very members is left as it is.
    pub async fn add_teams(
        &self,
        organiser: Organiser<'_>,
        teams: Vec<NewTeam>,
    ) -> Result<Vec<TeamId>> {
        let mut resolved = Vec::new();
        let mut seen = HashSet::new();
        for team in teams {
            let members = self.members(&team.members).await?;
            if let Some(twice) = members.iter().find(|member| !seen.insert(member.id)) {
                return Err(SiteError::invalid(format!(
                    "{} is in two teams",
                    twice.name
                )));
            }
            let name = non_blank(team.name.as_deref()).unwrap_or(members[0].name.as_str());
            resolved.push((parse_team_name(name)?, members, team.guest));
        }
        let mut ids = Vec::new();
        self.change_as(organiser.jury(), |contest, _| {
            require_not_finalized(contest)?;
            require_own_teams(contest)?;
            let mut events = Vec::new();
            for (name, members, is_guest) in resolved {
                let has_all = |team: &&Team| members.iter().all(|it| team.members.contains(it));
                if let Some(team) = contest.team_of(members[0].id).filter(has_all) {
                    ids.push(team.id);
                    continue;
                }
                require_free(contest, &members, None)?;
                let id = TeamId(contest.next_team_id().0 + events.len() as i64);
                ids.push(id);
                events.push(Event::TeamAdded(Team {
                    id,
                    is_guest,
                    ..new_team(contest, name, members)?
                }));
            }
            Ok(events)
        })
        .await?;
        Ok(ids)
    }

    pub async fn change_team(&self, jury: Jury<'_>, id: TeamId, update: TeamUpdate) -> Result<()> {
        let name = update.name.as_deref().map(parse_team_name).transpose()?;
        let members = match &update.members {
            Some(names) => Some(self.members(names).await?),
            None => None,
        };
        let reason = parse_reason(&update.reason)?;
        self.change_as(jury, |contest, _| {
            let team = live_team(contest, id)?;
            let change = TeamChange {
                name: name.filter(|name| *name != team.name),
                members: members.filter(|members| *members != team.members),
                is_guest: update.guest.filter(|&it| it != team.is_guest),
                is_disqualified: update.disqualified.filter(|&it| it != team.is_disqualified),
                extra_time: update.extra_time.filter(|&it| it != team.extra_time),
                adjustment: update.adjustment.filter(|&it| it != team.adjustment),
            };
            if change == TeamChange::default() {
                return Ok(Vec::new());
            }
            if change.name.is_some() || change.members.is_some() {
                jury.contest().organiser()?;
                require_own_teams(contest)?;
            }
            require_not_finalized(contest)?;
            require_free(
                contest,
                change.members.as_deref().unwrap_or_default(),
                Some(id),
            )?;
            Ok(vec![Event::TeamChanged {
                team: id,
                change,
                reason,
            }])
        })
        .await
    }

    pub async fn remove_team(&self, organiser: Organiser<'_>, id: TeamId) -> Result<()> {
        self.change_as(organiser.jury(), |contest, _| {
            live_team(contest, id)?;
            require_own_teams(contest)?;
            require_not_finalized(contest)?;
            if has_submitted(contest, id) {
                return conflict("the team has submitted; disqualify it instead");
            }
            Ok(vec![Event::TeamRemoved(id)])
        })
        .await
    }

    /// Replaces the jury members who are not organisers.
    pub async fn name_jury(&self, organiser: Organiser<'_>, names: &[String]) -> Result<()> {
        let people = self.people(names).await?;
        if let Some(class) = organiser.jury().contest().class() {
            let members = self.store.class_members(class.slug()).await?;
            let is_named = |user| people.iter().any(|person| person.is(user));
            if members.iter().any(|it| !it.teacher && is_named(it.user_id)) {
                return conflict("a student of the class cannot be in the jury");
            }
        }
        self.change_as(organiser.jury(), |contest, _| {
            if let Some(member) = people.iter().find(|it| contest.team_of(it.id).is_some()) {
                return conflict(format!("{} is in a team", member.name));
            }
            Ok(Vec::from_iter(
                (people != contest.jury).then_some(Event::JuryNamed(people)),
            ))
        })
        .await
    }
}
