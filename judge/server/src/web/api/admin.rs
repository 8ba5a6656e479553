//! What only admins may do.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::accounts::Credentials;
use super::extract::{AsAdmin, Asked, At, Sent};
use super::{Created, Made, Paging, Routes, created, made, no_content};
use crate::fault::Result;
use crate::model::{Page, ProblemSummary, QueueView, SubmissionId, TaskView, User, VersionSummary};
use crate::site::{LARGEST_PACKAGE, LARGEST_TEST, NewTest, Reading, Settings, Uploaded};
use crate::web::Here;
use crate::web::body::Incoming;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upload))
        .routes(routes!(read_folder))
        .routes(routes!(history, change_problem))
        .routes(routes!(add_test))
        .routes(routes!(rejudge_problem))
        .routes(routes!(rejudge_submission))
        .routes(routes!(queue))
        .routes(routes!(users, add_user))
        .routes(routes!(reset_password))
        .routes(routes!(change_settings))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// The name of the package's file, such as `sum.zip` or `set.xml`.
    file: String,
    /// The problem's name on the site, instead of the file's.
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct History {
    #[serde(flatten)]
    problem: ProblemSummary,
    /// Its versions, the latest first.
    versions: Vec<VersionSummary>,
    /// The latest twenty tasks that were to make one.
    tasks: Vec<TaskView>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ProblemChange {
    /// Whether only admins are to see it.
    hidden: Option<bool>,
    /// The number of the version that is to judge new submissions.
    version: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TestRequest {
    /// Its input.
    input: String,
    /// Its answer, instead of what the reference solution prints.
    answer: Option<String>,
    /// Its name, instead of the next free number.
    name: Option<String>,
    /// Whether it is a sample.
    #[serde(default)]
    sample: bool,
}

#[derive(Serialize, ToSchema)]
struct Rejudged {
    /// How many submissions were queued. Those that already were are left as they are.
    queued: u64,
}

#[derive(Serialize, ToSchema)]
struct NewPassword {
    /// It is shown this once.
    password: String,
}

/// Upload a package in any format, and start a task that verifies each of its problems
#[utoipa::path(post, path = "/admin/packages", tag = "admin", security(("token" = [])), params(Naming),
    request_body(description = "A zip or XML file", content(("application/octet-stream"))),
    responses((status = 201, body = Page<Uploaded>)))]
async fn upload(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    Asked(naming): Asked<Naming>,
    request: Request,
) -> Made<Page<Uploaded>> {
    let (_folder, path) = site.upload_place(&naming.file)?;
    Incoming::new(request, "the package", LARGEST_PACKAGE)?
        .save(&path)
        .await?;
    site.upload(&admin, &path, naming.name.as_deref())
        .await
        .map(Page::whole)
        .map(made)
}

/// Read this server's folder of problems again
#[utoipa::path(post, path = "/admin/folder", tag = "admin", security(("token" = [])),
    responses((status = 200, body = Reading)))]
async fn read_folder(State(site): Here, _: AsAdmin) -> Result<Json<Reading>> {
    site.read_folder().await.map(Json)
}

/// A problem's versions
#[utoipa::path(get, path = "/admin/problems/{problem}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = History)))]
async fn history(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(slug): At<String>,
) -> Result<Json<History>> {
    let (problem, versions, tasks) = site.history(&admin, &slug).await?;
    Ok(Json(History {
        problem,
        versions,
        tasks,
    }))
}

/// Hide or show a problem, or choose its current version
#[utoipa::path(patch, path = "/admin/problems/{problem}", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), request_body = ProblemChange, responses((status = 204)))]
async fn change_problem(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(slug): At<String>,
    Sent(sent): Sent<ProblemChange>,
) -> Result<StatusCode> {
    if let Some(number) = sent.version {
        site.choose_version(&admin, &slug, number).await?;
    }
    if let Some(hidden) = sent.hidden {
        site.set_hidden(&admin, &slug, hidden).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Start a task that makes a version with one more test
#[utoipa::path(post, path = "/admin/problems/{problem}/tests", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), request_body = TestRequest, responses((status = 201, body = Created)))]
async fn add_test(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(slug): At<String>,
    Sent(sent): Sent<TestRequest, { 3 * LARGEST_TEST.0 }>,
) -> Made {
    let TestRequest {
        input,
        answer,
        name,
        sample,
    } = sent;
    let test = NewTest {
        input: input.into(),
        answer: answer.map(Into::into),
        name,
        sample,
    };
    site.add_test(&admin, &slug, test).await.map(created)
}

/// Judge all of a problem's submissions again, keeping their earlier results
#[utoipa::path(post, path = "/admin/problems/{problem}/rejudge", tag = "admin", security(("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = Rejudged)))]
async fn rejudge_problem(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(slug): At<String>,
) -> Result<Json<Rejudged>> {
    Ok(Json(Rejudged {
        queued: site.rejudge_problem(&admin, &slug).await?,
    }))
}

/// Judge a submission again, keeping its earlier results
#[utoipa::path(post, path = "/admin/submissions/{id}/rejudge", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Rejudged)))]
async fn rejudge_submission(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(id): At<SubmissionId>,
) -> Result<Json<Rejudged>> {
    Ok(Json(Rejudged {
        queued: site.rejudge_submission(&admin, id).await?,
    }))
}

/// The queue and the workers
#[utoipa::path(get, path = "/admin/queue", tag = "admin", security(("token" = [])),
    responses((status = 200, body = QueueView)))]
async fn queue(State(site): Here, _: AsAdmin) -> Result<Json<QueueView>> {
    site.store.queue().await.map(Json)
}

/// All accounts
#[utoipa::path(get, path = "/admin/users", tag = "admin", security(("token" = [])), params(Paging),
    responses((status = 200, body = Page<User>)))]
async fn users(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    Asked(paging): Asked<Paging>,
) -> Result<Json<Page<User>>> {
    site.users(&admin, paging.next.as_deref()).await.map(Json)
}

/// Make an account, even if signing up is closed
#[utoipa::path(post, path = "/admin/users", tag = "admin", security(("token" = [])),
    request_body = Credentials, responses((status = 201, body = User)))]
async fn add_user(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    Sent(sent): Sent<Credentials>,
) -> Made<User> {
    site.add_user(&admin, &sent.name, &sent.password)
        .await
        .map(made)
}

/// Give a user a random password, and end their sessions and tokens
#[utoipa::path(post, path = "/admin/users/{name}/password", tag = "admin", security(("token" = [])),
    params(("name" = String, Path)), responses((status = 200, body = NewPassword)))]
async fn reset_password(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    At(name): At<String>,
) -> Result<Json<NewPassword>> {
    Ok(Json(NewPassword {
        password: site.reset_password(&admin, &name).await?,
    }))
}

/// Open or close signing up
#[utoipa::path(put, path = "/admin/settings", tag = "admin", security(("token" = [])),
    request_body = Settings, responses((status = 204)))]
async fn change_settings(
    State(site): Here,
    AsAdmin(admin): AsAdmin,
    Sent(settings): Sent<Settings>,
) -> Result<StatusCode> {
    site.change_settings(&admin, settings).await.map(no_content)
}
