//! What a contest's jury does.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use protocol::{SubmissionId, TeamId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiPath, ApiQuery, AsJury};
use super::{Created, CreatedId, PageQuery, Routes, created, created_id, no_content};
use crate::error::{Result, SiteError};
use crate::model::{Page, Unfinished};
use crate::policy::{AuditEntry, BalloonView, RejudgeView, TeamView, VisibleContest};
use crate::site::{NewAnswer, RejudgeRequest, TeamUpdate};
use crate::web::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(jury_status))
        .routes(routes!(teams))
        .routes(routes!(change_team))
        .routes(routes!(answer))
        .routes(routes!(ignore))
        .routes(routes!(balloons))
        .routes(routes!(mark_balloon))
        .routes(routes!(rejudge_preview, start_rejudge))
        .routes(routes!(apply_rejudge, drop_rejudge))
        .routes(routes!(audit_log))
}

#[derive(Serialize, ToSchema)]
struct JuryStatus {
    /// The jury members who are not organisers.
    members: Vec<protocol::UserName>,
    unfinished: Unfinished,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Ruling {
    /// Whether the submission is not to count.
    ignored: bool,
    /// For the audit log.
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BalloonChange {
    delivered: bool,
}

async fn preview(contest: VisibleContest) -> Result<RejudgeView> {
    let view = crate::error::blocking(move || Ok::<_, SiteError>(contest.jury()?.rejudge()));
    view.await??
        .ok_or_else(|| SiteError::not_found("open rejudge"))
}

/// The jury's members, and what stands in the way of finalizing
#[utoipa::path(get, path = "/contests/{contest}/jury", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = JuryStatus)))]
async fn jury_status(AsJury(contest): AsJury) -> Result<Json<JuryStatus>> {
    let jury = contest.jury()?;
    Ok(Json(JuryStatus {
        members: jury.state().jury.iter().map(|it| it.name.clone()).collect(),
        unfinished: jury.unfinished(),
    }))
}

/// The teams, with their members
#[utoipa::path(get, path = "/contests/{contest}/jury/teams", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = Page<TeamView>)))]
async fn teams(AsJury(contest): AsJury) -> Result<Json<Page<TeamView>>> {
    Ok(Json(Page::all(contest.jury()?.teams())))
}

/// Change a team: disqualify it, give it extra time, or adjust its totals
#[utoipa::path(patch, path = "/contests/{contest}/jury/teams/{team}", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), ("team" = String, Path)), request_body = TeamUpdate, responses((status = 204)))]
async fn change_team(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiPath((_, team)): ApiPath<(String, TeamId)>,
    ApiJson(update): ApiJson<TeamUpdate>,
) -> Result<StatusCode> {
    site.change_team(contest.jury()?, team, update)
        .await
        .map(no_content)
}

/// Answer a question, or announce something
#[utoipa::path(post, path = "/contests/{contest}/jury/clarifications", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), request_body = NewAnswer, responses((status = 201, body = CreatedId)))]
async fn answer(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiJson(answer): ApiJson<NewAnswer>,
) -> Created {
    site.answer(contest.jury()?, answer).await.map(created_id)
}

/// Rule that a submission does not count, or that it does after all
#[utoipa::path(patch, path = "/contests/{contest}/jury/submissions/{id}", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), ("id" = String, Path)), request_body = Ruling, responses((status = 204)))]
async fn ignore(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiPath((_, id)): ApiPath<(String, SubmissionId)>,
    ApiJson(ruling): ApiJson<Ruling>,
) -> Result<StatusCode> {
    site.ignore_submission(contest.jury()?, id, ruling.ignored, &ruling.reason)
        .await
        .map(no_content)
}

/// The balloons, starting with those to be delivered
#[utoipa::path(get, path = "/contests/{contest}/jury/balloons", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = Page<BalloonView>)))]
async fn balloons(
    State(site): AppState,
    AsJury(contest): AsJury,
) -> Result<Json<Page<BalloonView>>> {
    site.balloons(contest.jury()?)
        .await
        .map(Page::all)
        .map(Json)
}

/// Mark a balloon as delivered, or not
#[utoipa::path(patch, path = "/contests/{contest}/jury/balloons/{team}/{label}", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), ("team" = String, Path), ("label" = String, Path)), request_body = BalloonChange, responses((status = 204)))]
async fn mark_balloon(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiPath((_, team, label)): ApiPath<(String, TeamId, String)>,
    ApiJson(change): ApiJson<BalloonChange>,
) -> Result<StatusCode> {
    site.mark_balloon(contest.jury()?, team, &label, change.delivered)
        .await
        .map(no_content)
}

/// The open rejudge: which verdicts and ranks it would change
#[utoipa::path(get, path = "/contests/{contest}/jury/rejudge", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = RejudgeView)))]
async fn rejudge_preview(AsJury(contest): AsJury) -> Result<Json<RejudgeView>> {
    preview(contest).await.map(Json)
}

/// Start a rejudge, which changes nothing until it is applied
#[utoipa::path(post, path = "/contests/{contest}/jury/rejudge", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), request_body = Option<RejudgeRequest>, responses((status = 201, body = RejudgeView)))]
async fn start_rejudge(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiJson(request): ApiJson<Option<RejudgeRequest>>,
) -> Created<RejudgeView> {
    site.start_rejudge(contest.jury()?, request.unwrap_or_default())
        .await?;
    preview(site.latest(&contest).await?).await.map(created)
}

/// Apply a rejudge whose preview is finished
#[utoipa::path(post, path = "/contests/{contest}/jury/rejudge/{number}", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), ("number" = u32, Path)), responses((status = 204)))]
async fn apply_rejudge(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiPath((_, number)): ApiPath<(String, u32)>,
) -> Result<StatusCode> {
    site.apply_rejudge(contest.jury()?, number)
        .await
        .map(no_content)
}

/// Drop a rejudge
#[utoipa::path(delete, path = "/contests/{contest}/jury/rejudge/{number}", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), ("number" = u32, Path)), responses((status = 204)))]
async fn drop_rejudge(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiPath((_, number)): ApiPath<(String, u32)>,
) -> Result<StatusCode> {
    site.drop_rejudge(contest.jury()?, number)
        .await
        .map(no_content)
}

/// What organisers and the jury did, the latest first
#[utoipa::path(get, path = "/contests/{contest}/jury/audit", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), PageQuery), responses((status = 200, body = Page<AuditEntry>)))]
async fn audit_log(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<AuditEntry>>> {
    site.audit_log(contest.jury()?, paging.next.as_deref())
        .await
        .map(Json)
}
