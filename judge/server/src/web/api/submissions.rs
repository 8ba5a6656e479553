//! Submissions, trial runs and checks.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Anyone, AsUser, Asked, At, Sent};
use super::{Created, Made, Paging, Routes, Waiting, created};
use crate::fault::Result;
use crate::model::{
    Bytes, Files, Filter, Page, ResultView, SubmissionId, SubmissionSummary, SubmissionView,
    TaskId, TaskView,
};
use crate::site::{CheckRequest, Draft, LARGEST_FILES};
use crate::web::Here;

/// Room for the largest submission in base64.
const LARGEST: u64 = LARGEST_FILES.0 / 2 * 3;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submissions, submit))
        .routes(routes!(submission))
        .routes(routes!(source))
        .routes(routes!(results))
        .routes(routes!(try_program))
        .routes(routes!(check_output))
        .routes(routes!(task))
}

#[derive(Deserialize, ToSchema)]
struct NewSubmission {
    /// The problem's name.
    problem: String,
    #[serde(flatten)]
    program: Draft,
}

#[derive(Deserialize, ToSchema)]
struct NewTry {
    #[serde(flatten)]
    program: Draft,
    /// An input to run on, instead of the samples.
    input: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Source {
    /// The ID of its language.
    language: String,
    /// Its text, if it is one file of UTF-8.
    source: Option<String>,
    /// Its files by their paths, each in base64.
    #[schema(value_type = std::collections::BTreeMap<String, Bytes>)]
    files: Files,
}

/// Submissions, the latest first
#[utoipa::path(get, path = "/submissions", tag = "submissions", security((), ("token" = [])),
    params(Filter, Paging), responses((status = 200, body = Page<SubmissionSummary>)))]
async fn submissions(
    State(site): Here,
    Anyone(viewer): Anyone,
    Asked(filter): Asked<Filter>,
    Asked(paging): Asked<Paging>,
) -> Result<Json<Page<SubmissionSummary>>> {
    site.submissions(viewer.as_ref(), &filter, paging.next.as_deref())
        .await
        .map(Json)
}

/// Submit
#[utoipa::path(post, path = "/submissions", tag = "submissions", security(("token" = [])),
    request_body = NewSubmission, responses((status = 201, body = Created)))]
async fn submit(
    State(site): Here,
    AsUser(user): AsUser,
    Sent(sent): Sent<NewSubmission, LARGEST>,
) -> Made {
    site.submit(&user, &sent.problem, sent.program)
        .await
        .map(created)
}

/// A submission: how far it is, and when it is done the fields of `judge run --json`
#[utoipa::path(get, path = "/submissions/{id}", tag = "submissions", security((), ("token" = [])),
    params(("id" = String, Path), Waiting), responses((status = 200, body = SubmissionView)))]
async fn submission(
    State(site): Here,
    Anyone(viewer): Anyone,
    At(id): At<SubmissionId>,
    Asked(waiting): Asked<Waiting>,
) -> Result<Json<SubmissionView>> {
    site.submission(viewer.as_ref(), id, waiting.after.as_deref())
        .await
        .map(Json)
}

/// What was submitted, for its author and admins
#[utoipa::path(get, path = "/submissions/{id}/source", tag = "submissions", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Source)))]
async fn source(
    State(site): Here,
    AsUser(user): AsUser,
    At(id): At<SubmissionId>,
) -> Result<Json<Source>> {
    let program = site.source(&user, id).await?;
    let only = program
        .files
        .values()
        .next()
        .filter(|_| program.files.len() == 1);
    let source = only.and_then(|file| String::from_utf8(file.0.clone()).ok());
    Ok(Json(Source {
        language: program.language.to_string(),
        source,
        files: program.files,
    }))
}

/// Every result that a submission has had, the latest first
#[utoipa::path(get, path = "/submissions/{id}/results", tag = "submissions", security((), ("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Page<ResultView>)))]
async fn results(
    State(site): Here,
    Anyone(viewer): Anyone,
    At(id): At<SubmissionId>,
) -> Result<Json<Page<ResultView>>> {
    site.results(viewer.as_ref(), id)
        .await
        .map(Page::whole)
        .map(Json)
}

/// Start a task that runs a program on the samples or on an input, without it counting
#[utoipa::path(post, path = "/problems/{problem}/tries", tag = "tasks", security(("token" = [])),
    params(("problem" = String, Path)), request_body = NewTry, responses((status = 201, body = Created)))]
async fn try_program(
    State(site): Here,
    AsUser(user): AsUser,
    At(slug): At<String>,
    Sent(sent): Sent<NewTry, LARGEST>,
) -> Made {
    site.try_program(&user, &slug, sent.program, sent.input)
        .await
        .map(created)
}

/// Start a task that asks the checker about an output
#[utoipa::path(post, path = "/problems/{problem}/checks", tag = "tasks", security(("token" = [])),
    params(("problem" = String, Path)), request_body = CheckRequest, responses((status = 201, body = Created)))]
async fn check_output(
    State(site): Here,
    AsUser(user): AsUser,
    At(slug): At<String>,
    Sent(sent): Sent<CheckRequest, LARGEST>,
) -> Made {
    site.check_output(&user, &slug, sent).await.map(created)
}

/// A task: how far it is, and when it is done its outcome
#[utoipa::path(get, path = "/tasks/{id}", tag = "tasks", security(("token" = [])),
    params(("id" = String, Path), Waiting), responses((status = 200, body = TaskView)))]
async fn task(
    State(site): Here,
    AsUser(user): AsUser,
    At(id): At<TaskId>,
    Asked(waiting): Asked<Waiting>,
) -> Result<Json<TaskView>> {
    site.task(&user, id, waiting.after.as_deref())
        .await
        .map(Json)
}
