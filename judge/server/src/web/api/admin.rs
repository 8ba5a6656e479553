//! The admins' routes for judging, accounts and settings.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use protocol::{JobId, SubmissionId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::accounts::Credentials;
use super::extract::{ApiJson, ApiPath, ApiQuery, AuthAdmin};
use super::{
    Created, CreatedId, DeletionQuery, PageQuery, Routes, created, created_id, no_content,
};
use crate::error::Result;
use crate::model::{Page, QueueStatus, SiteSettings, User};
use crate::site::UserChange;
use crate::web::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(rejudge_problem))
        .routes(routes!(rejudge_submission))
        .routes(routes!(inspect))
        .routes(routes!(queue))
        .routes(routes!(cancel_job))
        .routes(routes!(users, add_user))
        .routes(routes!(change_user, delete_user))
        .routes(routes!(reset_password))
        .routes(routes!(change_settings))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct InspectionRequest {
    /// The test's name.
    pub test: String,
}

#[derive(Serialize, ToSchema)]
struct Rejudged {
    /// How many submissions were queued. Those that already were are left as they are.
    queued: u64,
}

#[derive(Serialize, ToSchema)]
struct NewPassword {
    /// The password is shown only this once.
    password: String,
}

/// Judge all of a problem's submissions again, keeping their earlier results
#[utoipa::path(post, path = "/admin/problems/{problem}/rejudge", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = Rejudged)))]
async fn rejudge_problem(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
) -> Result<Json<Rejudged>> {
    let queued = site.rejudge(&admin, &slug, None).await?;
    Ok(Json(Rejudged { queued }))
}

/// Judge a submission again, keeping its earlier results
#[utoipa::path(post, path = "/admin/submissions/{id}/rejudge", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Rejudged)))]
async fn rejudge_submission(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(id): ApiPath<SubmissionId>,
) -> Result<Json<Rejudged>> {
    let queued = site.rejudge_submission(&admin, id).await?;
    Ok(Json(Rejudged { queued }))
}

/// Start a task that runs a submission again on one test, and keeps what it read and wrote
#[utoipa::path(post, path = "/admin/submissions/{id}/inspections", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)), request_body = InspectionRequest, responses((status = 201, body = CreatedId)))]
async fn inspect(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(id): ApiPath<SubmissionId>,
    ApiJson(body): ApiJson<InspectionRequest>,
) -> Created {
    site.inspect(admin.user(), id, &body.test)
        .await
        .map(created_id)
}

/// Cancel a job, whether it waits or runs
#[utoipa::path(delete, path = "/admin/jobs/{id}", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204)))]
async fn cancel_job(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(id): ApiPath<JobId>,
) -> Result<StatusCode> {
    site.cancel_job(&admin, id).await.map(no_content)
}

/// The queue and the workers
#[utoipa::path(get, path = "/admin/queue", tag = "admin", security(("token" = [])),
    responses((status = 200, body = QueueStatus)))]
async fn queue(State(site): AppState, AuthAdmin(admin): AuthAdmin) -> Result<Json<QueueStatus>> {
    site.queue_status(&admin).await.map(Json)
}

/// All accounts
#[utoipa::path(get, path = "/admin/users", tag = "admin", security(("token" = [])), params(PageQuery),
    responses((status = 200, body = Page<User>)))]
async fn users(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<User>>> {
    site.users(&admin, paging.next.as_deref()).await.map(Json)
}

/// Make an account, even if signing up is closed
#[utoipa::path(post, path = "/admin/users", tag = "admin", security(("token" = [])),
    request_body = Credentials, responses((status = 201, body = User)))]
async fn add_user(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiJson(body): ApiJson<Credentials>,
) -> Created<User> {
    let user = site.add_user(&admin, &body.name, &body.password).await?;
    Ok(created(user))
}

/// Rename, disable or enable an account
#[utoipa::path(patch, path = "/admin/users/{name}", tag = "admin", security(("token" = [])),
    params(("name" = String, Path)), request_body = UserChange, responses((status = 204)))]
async fn change_user(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(name): ApiPath<String>,
    ApiJson(change): ApiJson<UserChange>,
) -> Result<StatusCode> {
    site.change_user(&admin, &name, &change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete an account
#[utoipa::path(delete, path = "/admin/users/{name}", tag = "admin", security(("token" = [])),
    params(("name" = String, Path), DeletionQuery), responses((status = 204)))]
async fn delete_user(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(name): ApiPath<String>,
    ApiQuery(query): ApiQuery<DeletionQuery>,
) -> Result<StatusCode> {
    site.delete_user(&admin, &name, query.with_submissions)
        .await
        .map(no_content)
}

/// Give a user a random password, and end their sessions and tokens
#[utoipa::path(post, path = "/admin/users/{name}/password", tag = "admin", security(("token" = [])),
    params(("name" = String, Path)), responses((status = 200, body = NewPassword)))]
async fn reset_password(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(name): ApiPath<String>,
) -> Result<Json<NewPassword>> {
    let password = protocol::random_hex(8)?;
    site.reset_password(&admin, &name, &password).await?;
    Ok(Json(NewPassword { password }))
}

/// Change the site's settings
#[utoipa::path(put, path = "/admin/settings", tag = "admin", security(("token" = [])),
    request_body = SiteSettings, responses((status = 204)))]
async fn change_settings(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiJson(settings): ApiJson<SiteSettings>,
) -> Result<StatusCode> {
    site.change_settings(&admin, settings).await.map(no_content)
}
