//! What a contest's organisers do.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use contest::{Roster, Settings, Span};
use protocol::TeamId;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiPath, ApiQuery, AsOrganiser, AuthUser};
use super::{Created, CreatedId, DeletionQuery, Routes, created, created_id, no_content};
use crate::error::Result;
use crate::policy::{ContestView, VisibleContest};
use crate::site::{AccountPlan, ContestAction, MAX_ROSTER_SIZE, NewTeam, RosterAccounts, Site};
use crate::web::AppState;
use crate::web::body::BodyReader;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_contest))
        .routes(routes!(contest_settings, change_contest, delete_contest))
        .routes(routes!(start_contest))
        .routes(routes!(extend))
        .routes(routes!(freeze))
        .routes(routes!(thaw))
        .routes(routes!(finalize))
        .routes(routes!(reopen))
        .routes(routes!(publish))
        .routes(routes!(add_team))
        .routes(routes!(import_roster))
        .routes(routes!(remove_team))
        .routes(routes!(name_jury))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Extension {
    by: Span,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct JuryMembers {
    /// The names of existing accounts.
    members: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct RosterImport {
    #[serde(flatten)]
    accounts: RosterAccounts,
    /// How many of the roster's teams are registered now: all or none.
    teams: usize,
    /// Why the teams are not registered. Sending the roster again tries again.
    teams_error: Option<String>,
    /// What to know about the file, such as which columns were ignored.
    notes: Vec<String>,
}

/// Create a contest, from the keys of `contest.toml` and `id`. A class's teachers create its assignments
#[utoipa::path(post, path = "/admin/contests", tag = "organisers", security(("token" = [])),
    request_body = Settings, responses((status = 201, body = ContestView)))]
async fn add_contest(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiJson(settings): ApiJson<Settings>,
) -> Created<ContestView> {
    let id = site.add_contest(&user, settings).await?;
    let contest = site.contest((&user).into(), id.as_str()).await?;
    site.contest_view(&contest).await.map(created)
}

/// A contest's settings, with its code
#[utoipa::path(get, path = "/admin/contests/{contest}", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = Settings)))]
async fn contest_settings(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
) -> Result<Json<Settings>> {
    site.contest_settings(contest.organiser()?).await.map(Json)
}

/// Replace some of a contest's settings. A null restores a key's default
#[utoipa::path(patch, path = "/admin/contests/{contest}", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), request_body = Object, responses((status = 200, body = ContestView)))]
async fn change_contest(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiJson(patch): ApiJson<Map<String, Value>>,
) -> Result<Json<ContestView>> {
    site.change_contest(contest.organiser()?, patch).await?;
    site.latest_view(&contest).await.map(Json)
}

/// Delete a contest. Its submissions stay if it is published
#[utoipa::path(delete, path = "/admin/contests/{contest}", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path), DeletionQuery), responses((status = 204)))]
async fn delete_contest(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiQuery(query): ApiQuery<DeletionQuery>,
) -> Result<StatusCode> {
    site.delete_contest(contest.organiser()?, query.with_submissions)
        .await
        .map(no_content)
}

async fn advance(
    site: &Site,
    contest: VisibleContest,
    action: ContestAction,
) -> Result<Json<ContestView>> {
    site.advance_contest(contest.organiser()?, action).await?;
    site.latest_view(&contest).await.map(Json)
}

/// A route that takes one step, and has no body.
macro_rules! steps {
    ($(#[doc = $doc:literal] $name:ident $path:literal $action:ident;)+) => {$(
        #[doc = $doc]
        #[utoipa::path(post, path = $path, tag = "organisers", security(("token" = [])),
            params(("contest" = String, Path)), responses((status = 200, body = ContestView)))]
        async fn $name(State(site): AppState, AsOrganiser(contest): AsOrganiser) -> Result<Json<ContestView>> {
            advance(&site, contest, ContestAction::$action).await
        }
    )+};
}

steps! {
    /// Start a contest now
    start_contest "/admin/contests/{contest}/start" Start;
    /// Freeze the board from now on, or take a thaw back
    freeze "/admin/contests/{contest}/freeze" Freeze;
    /// Show the frozen results to everyone
    thaw "/admin/contests/{contest}/thaw" Thaw;
    /// Declare the results final. This is refused while anything is unjudged, JE or unanswered
    finalize "/admin/contests/{contest}/finalize" Finalize;
    /// Take the finalizing back
    reopen "/admin/contests/{contest}/reopen" Reopen;
    /// Thaw a finalized contest, and open it to practice and virtual participation
    publish "/admin/contests/{contest}/publish" Publish;
}

/// Make a contest longer. A freeze that has begun stays where it is
#[utoipa::path(post, path = "/admin/contests/{contest}/extend", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), request_body = Extension, responses((status = 200, body = ContestView)))]
async fn extend(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiJson(extension): ApiJson<Extension>,
) -> Result<Json<ContestView>> {
    advance(&site, contest, ContestAction::Extend(extension.by)).await
}

/// Register a team of existing accounts
#[utoipa::path(post, path = "/admin/contests/{contest}/teams", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), request_body = NewTeam, responses((status = 201, body = CreatedId)))]
async fn add_team(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiJson(team): ApiJson<NewTeam>,
) -> Created {
    let ids = site.add_teams(contest.organiser()?, vec![team]).await?;
    Ok(created_id(ids[0]))
}

/// Register teams from a CSV file, and create the accounts that are missing
#[utoipa::path(post, path = "/admin/contests/{contest}/roster", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), request_body(content = String, content_type = "text/csv"),
    responses((status = 200, body = RosterImport),
        (status = 207, body = RosterImport, description = "The accounts are created, but the teams are not registered")))]
async fn import_roster(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    request: Request,
) -> Result<(StatusCode, Json<RosterImport>)> {
    let body = BodyReader::new(request, "the roster", MAX_ROSTER_SIZE)?;
    let roster = Roster::read("the roster", &body.bytes().await?)?;
    let plan = AccountPlan::new(&roster, &protocol::random_hex(32)?)?;
    let outcome = site.register_roster(contest.organiser()?, &plan).await?;
    let (status, teams) = match outcome.teams {
        Ok(teams) => (StatusCode::OK, teams),
        Err(_) => (StatusCode::MULTI_STATUS, 0),
    };
    let import = RosterImport {
        accounts: plan.accounts(&outcome.added),
        teams,
        teams_error: outcome.teams.err(),
        notes: outcome.notes,
    };
    Ok((status, Json(import)))
}

/// Remove a team that has not submitted
#[utoipa::path(delete, path = "/admin/contests/{contest}/teams/{team}", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path), ("team" = String, Path)), responses((status = 204)))]
async fn remove_team(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiPath((_, team)): ApiPath<(String, TeamId)>,
) -> Result<StatusCode> {
    site.remove_team(contest.organiser()?, team)
        .await
        .map(no_content)
}

/// Name the jury members who are not organisers
#[utoipa::path(put, path = "/admin/contests/{contest}/jury", tag = "organisers", security(("token" = [])),
    params(("contest" = String, Path)), request_body = JuryMembers, responses((status = 204)))]
async fn name_jury(
    State(site): AppState,
    AsOrganiser(contest): AsOrganiser,
    ApiJson(jury): ApiJson<JuryMembers>,
) -> Result<StatusCode> {
    site.name_jury(contest.organiser()?, &jury.members)
        .await
        .map(no_content)
}
