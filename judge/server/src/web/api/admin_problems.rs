//! The admins' routes for problems and their versions.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use protocol::BackgroundJobId;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiPath, ApiQuery, AuthAdmin};
use super::{Created, CreatedId, DeletionQuery, Routes, created, created_id, no_content};
use crate::error::Result;
use crate::model::{Page, ProblemChange};
use crate::site::{
    FolderScan, HardeningRequest, MAX_PACKAGE_SIZE, MAX_TEST_SIZE, NewTest, ProblemHistory, Upload,
    UploadedProblem,
};
use crate::web::body::BodyReader;
use crate::web::{AppState, files};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upload))
        .routes(routes!(read_folder))
        .routes(routes!(history, change_problem, delete_problem))
        .routes(routes!(download_version, delete_version))
        .routes(routes!(add_test))
        .routes(routes!(harden))
        .routes(routes!(add_found_tests))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UploadQuery {
    /// The name of the package's file, such as `sum.zip` or `set.xml`.
    file: String,
    /// The problem's name on the site, instead of the file's.
    name: Option<String>,
    /// With `false`, a problem that has the name already is a conflict, and gets no new version.
    replace: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TestRequest {
    input: String,
    /// The answer, instead of what the reference solution prints.
    answer: Option<String>,
    /// The name, instead of the next free number.
    name: Option<String>,
    #[serde(default)]
    sample: bool,
    /// The group of a secret test whose name has no folder.
    group: Option<String>,
}

/// Upload a package in any format, and start a task that verifies each of its problems
#[utoipa::path(post, path = "/admin/packages", tag = "admin", security(("token" = [])), params(UploadQuery),
    request_body(description = "A zip or XML file", content(("application/octet-stream"))),
    responses((status = 201, body = Page<UploadedProblem>)))]
async fn upload(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiQuery(query): ApiQuery<UploadQuery>,
    request: Request,
) -> Created<Page<UploadedProblem>> {
    let (_folder, path) = site.upload_path(&query.file)?;
    let body = BodyReader::new(request, "the package", MAX_PACKAGE_SIZE)?;
    body.save(&path).await?;
    let upload = Upload {
        package: &path,
        name: query.name.as_deref(),
        may_replace: query.replace != Some(false),
    };
    let problems = site.upload(&admin, upload).await?;
    Ok(created(Page::all(problems)))
}

/// Read this server's folder of problems again
#[utoipa::path(post, path = "/admin/folder", tag = "admin", security(("token" = [])),
    responses((status = 200, body = FolderScan)))]
async fn read_folder(State(site): AppState, _: AuthAdmin) -> Result<Json<FolderScan>> {
    site.scan_folder().await.map(Json)
}

/// A problem's versions
#[utoipa::path(get, path = "/admin/problems/{problem}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = ProblemHistory)))]
async fn history(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
) -> Result<Json<ProblemHistory>> {
    site.history(&admin, &slug).await.map(Json)
}

/// Change a problem's name, settings or current version
#[utoipa::path(patch, path = "/admin/problems/{problem}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), request_body = ProblemChange, responses((status = 204)))]
async fn change_problem(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
    ApiJson(body): ApiJson<ProblemChange>,
) -> Result<StatusCode> {
    site.change_problem(&admin, &slug, &body).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Start a task that makes a version with one more test
#[utoipa::path(post, path = "/admin/problems/{problem}/tests", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), request_body = TestRequest, responses((status = 201, body = CreatedId)))]
async fn add_test(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
    ApiJson(body): ApiJson<TestRequest, { 3 * MAX_TEST_SIZE.0 }>,
) -> Created {
    let test = NewTest {
        input: body.input.into(),
        answer: body.answer.map(Into::into),
        name: body.name,
        sample: body.sample,
        group: body.group,
    };
    site.add_test(&admin, &slug, test).await.map(created_id)
}

/// Start a task that searches for what a problem's tests miss, and changes nothing
#[utoipa::path(post, path = "/admin/problems/{problem}/hardenings", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), request_body = HardeningRequest, responses((status = 201, body = CreatedId)))]
async fn harden(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
    ApiJson(body): ApiJson<HardeningRequest>,
) -> Created {
    site.harden(&admin, &slug, body).await.map(created_id)
}

/// Start a task that makes one version with the tests that this task found
#[utoipa::path(post, path = "/admin/tasks/{id}/tests", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 201, body = CreatedId)))]
async fn add_found_tests(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(id): ApiPath<BackgroundJobId>,
) -> Created {
    site.add_found_tests(&admin, id).await.map(created_id)
}

/// Delete a problem
#[utoipa::path(delete, path = "/admin/problems/{problem}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path), DeletionQuery), responses((status = 204)))]
async fn delete_problem(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath(slug): ApiPath<String>,
    ApiQuery(query): ApiQuery<DeletionQuery>,
) -> Result<StatusCode> {
    site.delete_problem(&admin, &slug, query.with_submissions)
        .await
        .map(no_content)
}

/// A version's package
#[utoipa::path(get, path = "/admin/problems/{problem}/versions/{number}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path), ("number" = u32, Path)), responses((status = 200, description = "A zip file")))]
async fn download_version(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath((slug, number)): ApiPath<(String, u32)>,
) -> Result<Response> {
    files::version(&site, &admin, &slug, number).await
}

/// Delete a version that is not in use
#[utoipa::path(delete, path = "/admin/problems/{problem}/versions/{number}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path), ("number" = u32, Path)), responses((status = 204)))]
async fn delete_version(
    State(site): AppState,
    AuthAdmin(admin): AuthAdmin,
    ApiPath((slug, number)): ApiPath<(String, u32)>,
) -> Result<StatusCode> {
    site.delete_version(&admin, &slug, number)
        .await
        .map(no_content)
}
