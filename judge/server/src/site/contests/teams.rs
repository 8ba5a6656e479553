//! Teams and the jury: joining, registering, starting a window, and rulings on a team.

use std::collections::HashSet;

use contest::{Adjustment, Registration, Span};
use protocol::TeamId;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{conflict, parse_reason, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Person, Phase, RateKind, Team, TeamChange, Timestamp};
use crate::policy::{Jury, Organiser, VisibleContest};
use crate::site::{Site, non_blank};
use crate::store::RateLimit;

const MAX_NAME_CHARS: usize = 100;
pub(super) const MAX_MEMBERS: usize = 100;
/// Every board holds all teams, and the log every change of mind.
const MAX_TEAMS: usize = 50_000;
const MAX_TEAMS_PER_FOUNDER: u32 = 20;
const MAX_JOINS_PER_MINUTE: u32 = 10;

/// How the caller joins a contest. All of it may be left out.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JoinRequest {
    /// The contest's code, if its registration is by code.
    pub code: Option<String>,
    /// The name of a new team that others can join, if the contest's `team_size` is more than 1.
    pub team: Option<String>,
    /// The `invite` of a team to join. It stands in for the contest's code.
    pub invite: Option<String>,
    /// Whether to compete without a rank.
    pub guest: bool,
}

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

fn parse_team_name(name: &str) -> Result<String> {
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
fn require_free(contest: &Contest, members: &[Person], team: Option<TeamId>) -> Result<()> {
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

fn new_team(contest: &Contest, name: String, members: Vec<Person>) -> Result<Team> {
    if contest.teams.len() >= MAX_TEAMS {
        return conflict(format!("a contest has at most {MAX_TEAMS} teams"));
    }
    Ok(Team::new(contest.next_team_id(), name, members))
}

/// A team that a user makes by joining, or by starting virtually.
fn own_team(contest: &Contest, founder: Person) -> Result<Team> {
    if contest.teams_founded.get(&founder.id) >= Some(&MAX_TEAMS_PER_FOUNDER) {
        return conflict(format!(
            "you have entered this contest {MAX_TEAMS_PER_FOUNDER} times already"
        ));
    }
    new_team(contest, founder.name.to_string(), vec![founder])
}

fn has_submitted(contest: &Contest, team: TeamId) -> bool {
    contest.submissions.iter().any(|it| it.team == Some(team))
}

fn join(
    contest: &Contest,
    now: Timestamp,
    person: Person,
    request: JoinRequest,
) -> Result<Vec<Event>> {
    if contest.team_of(person.id).is_some() {
        return Ok(Vec::new());
    }
    require_own_teams(contest)?;
    let settings = &contest.settings;
    if contest.phase(now) > Phase::Running {
        return conflict("the contest is over");
    }
    if settings.registration == Registration::Closed {
        return Err(SiteError::Forbidden(
            "an organiser registers the teams of this contest",
        ));
    }
    require_free(contest, std::slice::from_ref(&person), None)?;
    if let Some(invite) = non_blank(request.invite.as_deref()) {
        let mut teams = contest.teams.iter().filter(|team| team.is_listed());
        let team = teams.find(|team| team.invite.as_deref() == Some(invite));
        let team = team.ok_or(SiteError::Forbidden("no team has this invitation code"))?;
        if team.members.len() >= settings.team_size.get() as usize {
            return conflict("the team is full");
        }
        let members = Some([&team.members[..], &[person]].concat());
        let change = TeamChange {
            members,
            ..TeamChange::default()
        };
        return Ok(vec![Event::TeamChanged {
            team: team.id,
            change,
            reason: String::new(),
        }]);
    }
    let code = non_blank(request.code.as_deref()).zip(settings.code.as_deref());
    let is_right = code.is_some_and(|(given, code)| given.eq_ignore_ascii_case(code.trim()));
    if settings.registration == Registration::Code && !is_right {
        return Err(SiteError::Forbidden("the contest's code is wrong"));
    }
    let mut team = own_team(contest, person)?;
    team.is_guest = request.guest;
    if let Some(name) = non_blank(request.team.as_deref()) {
        if settings.team_size.get() == 1 {
            return Err(SiteError::invalid(
                "this contest is for individuals, so a team has no name",
            ));
        }
        team.name = parse_team_name(name)?;
        let is_same =
            |other: &Team| !other.is_removed && other.name.to_lowercase() == name.to_lowercase();
        if contest.teams.iter().any(|other| is_same(other)) {
            return conflict("another team has this name");
        }
        team.invite = Some(protocol::random_hex(6)?);
    }
    Ok(vec![Event::TeamAdded(team)])
}

fn start(contest: &Contest, now: Timestamp, person: Person) -> Result<Vec<Event>> {
    let team = contest.team_of(person.id);
    if team
        .and_then(|team| contest.period(team))
        .is_some_and(|period| period.contains(now))
    {
        return Ok(Vec::new());
    }
    match (contest.phase(now), team) {
        (Phase::Published, _) => Ok(vec![Event::TeamAdded(Team {
            is_virtual: true,
            started_at: Some(now),
            ..own_team(contest, person)?
        })]),
        (Phase::Upcoming, _) => conflict("the contest has not started"),
        (Phase::Running, None) => Err(SiteError::Forbidden("join the contest first")),
        (Phase::Running, Some(team)) if team.started_at.is_none() => {
            Ok(vec![Event::WindowStarted {
                team: team.id,
                time: now,
            }])
        }
        (Phase::Running, Some(_)) => conflict("your time is over"),
        _ => conflict("the contest can be taken virtually once it is published"),
    }
}

fn leave(contest: &Contest, person: &Person) -> Result<Vec<Event>> {
    let Some(team) = contest.team_of(person.id) else {
        return Ok(Vec::new());
    };
    require_own_teams(contest)?;
    if team.is_virtual {
        return Ok(vec![Event::TeamRemoved(team.id)]);
    }
    require_not_finalized(contest)?;
    // Leaving and joining again would give a second window, or undo a ruling.
    let is_untouched = team.started_at.is_none() && !team.has_ruling;
    if contest.settings.registration == Registration::Closed
        || !is_untouched
        || has_submitted(contest, team.id)
    {
        return conflict("only an organiser can take you out of this contest now");
    }
    let members: Vec<_> = team
        .members
        .iter()
        .filter(|it| !it.is(person.id))
        .cloned()
        .collect();
    if members.is_empty() {
        return Ok(vec![Event::TeamRemoved(team.id)]);
    }
    let change = TeamChange {
        members: Some(members),
        ..TeamChange::default()
    };
    Ok(vec![Event::TeamChanged {
        team: team.id,
        change,
        reason: String::new(),
    }])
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

    /// Logs a change that the viewer makes to their own participation, within a rate limit.
    async fn change_own(
        &self,
        contest: &VisibleContest,
        decide: impl FnOnce(&Contest, Timestamp, Person) -> Result<Vec<Event>>,
    ) -> Result<()> {
        let user = contest.user()?;
        let limit = self.user_limit(RateKind::Registrations, user);
        let per_minute = limit.per_minute.min(1) * MAX_JOINS_PER_MINUTE;
        self.store
            .consume(&RateLimit {
                per_minute,
                ..limit
            })
            .await?;
        let decide = |contest: &Contest, now| decide(contest, now, user.into());
        self.store
            .change_contest(contest.slug(), None, decide)
            .await
    }

    /// Joining again changes nothing.
    pub async fn join_contest(&self, contest: &VisibleContest, request: JoinRequest) -> Result<()> {
        self.change_own(contest, |contest, now, person| {
            join(contest, now, person, request)
        })
        .await
    }

    /// Leaves a contest in which the team has done nothing yet, or a virtual participation.
    pub async fn leave_contest(&self, contest: &VisibleContest) -> Result<()> {
        self.change_own(contest, |contest, _, person| leave(contest, &person))
            .await
    }

    /// Starts the viewer's window, or after publishing, a virtual participation.
    pub async fn start_participation(&self, contest: &VisibleContest) -> Result<()> {
        self.change_own(contest, start).await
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
