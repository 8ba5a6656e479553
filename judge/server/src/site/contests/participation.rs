//! What users do about their own place in a contest: joining, leaving, and starting their clock.

use contest::Registration;
use serde::Deserialize;
use utoipa::ToSchema;

use super::teams::{has_submitted, new_team, parse_team_name, require_free, require_own_teams};
use super::{conflict, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Person, Phase, RateKind, Team, TeamChange, Timestamp};
use crate::policy::VisibleContest;
use crate::site::{Site, non_blank};
use crate::store::RateLimit;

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

/// A team that a user makes by joining, or by starting virtually.
fn own_team(contest: &Contest, founder: Person) -> Result<Team> {
    if contest.teams_founded.get(&founder.id) >= Some(&MAX_TEAMS_PER_FOUNDER) {
        return conflict(format!(
            "you have entered this contest {MAX_TEAMS_PER_FOUNDER} times already"
        ));
    }
    new_team(contest, founder.name.to_string(), vec![founder])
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
}
