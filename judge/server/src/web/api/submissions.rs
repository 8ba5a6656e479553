//! Submissions, trial runs and checks.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use protocol::{
    BackgroundJobId, Base64Bytes, FileMap, MAX_FILES, MAX_SUBMISSION_SIZE, ProgramUpload,
    SubmissionId,
};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::admin::InspectionRequest;
use super::extract::{ApiJson, ApiPath, ApiQuery, AuthUser, OptionalUser};
use super::{Created, CreatedId, LongPollQuery, PageQuery, Routes, created_id};
use crate::error::{Result, SiteError};
use crate::model::Page;
use crate::policy::{BackgroundJobView, ResultView, SubmissionSummary, SubmissionView};
use crate::site::{CheckRequest, LoadedSource, SubmissionFilter};
use crate::web::{AppState, files};

/// Room for the largest submission in base64.
pub const MAX_BODY_SIZE: u64 = MAX_SUBMISSION_SIZE.0 / 2 * 3;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submissions, submit))
        .routes(routes!(submission))
        .routes(routes!(source))
        .routes(routes!(results))
        .routes(routes!(try_program))
        .routes(routes!(check_output))
        .routes(routes!(find_failing_input))
        .routes(routes!(inspect_test))
        .routes(routes!(task))
        .routes(routes!(task_file))
}

/// A request with the fields of a [`ProgramUpload`] and one more. `serde(flatten)` would hold all of an
/// unknown field in memory, at forty times its size.
macro_rules! with_program {
    ($name:ident { #[doc = $doc:literal] $field:ident: $($type:tt)+ }) => {
        #[derive(Deserialize, ToSchema)]
        pub(super) struct $name {
            #[doc = $doc]
            $field: $($type)+,
            /// A language ID, or `output` for the outputs to an output-only problem. With
            /// `files` it may be left out, and their names then determine it.
            language: Option<String>,
            /// The text of a program of one file.
            source: Option<String>,
            /// Or else the files by their relative paths, each in base64.
            #[schema(value_type = Option<std::collections::BTreeMap<String, Base64Bytes>>)]
            files: Option<BoundedFileMap>,
        }

        impl $name {
            pub(super) fn into_parts(self) -> (ProgramUpload, $($type)+) {
                let upload = ProgramUpload {
                    language: self.language,
                    source: self.source,
                    files: self.files.map(|files| files.0),
                };
                (upload, self.$field)
            }
        }
    };
}

with_program!(NewSubmission {
    /// The problem's name, or in a contest its label.
    problem: String
});

with_program!(NewTry {
    /// An input to run on, instead of the samples.
    input: Option<String>
});

/// Keeps at most one file more than the limit, which is enough to reject the submission.
#[derive(Default)]
struct BoundedFileMap(FileMap);

impl<'de> Deserialize<'de> for BoundedFileMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for BoundedFileMap {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map from paths to base64")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((path, contents)) = map.next_entry()? {
            if self.0.len() <= MAX_FILES {
                self.0.insert(path, contents);
            }
        }
        Ok(self)
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Source)]
struct SourceView {
    /// A language ID.
    language: String,
    /// The program's text, if it is a single UTF-8 file.
    source: Option<String>,
    /// The files by their paths, each in base64.
    #[schema(value_type = std::collections::BTreeMap<String, Base64Bytes>)]
    files: FileMap,
}

/// Submissions, the latest first
#[utoipa::path(get, path = "/submissions", tag = "submissions", security((), ("token" = [])),
    params(SubmissionFilter, PageQuery), responses((status = 200, body = Page<SubmissionSummary>)))]
async fn submissions(
    State(site): AppState,
    caller: OptionalUser,
    ApiQuery(filter): ApiQuery<SubmissionFilter>,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<SubmissionSummary>>> {
    let page = site.submissions(caller.viewer(), &filter, paging.next.as_deref());
    page.await.map(Json)
}

/// Submit
#[utoipa::path(post, path = "/submissions", tag = "submissions", security(("token" = [])),
    request_body = NewSubmission, responses((status = 201, body = CreatedId)))]
async fn submit(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiJson(body): ApiJson<NewSubmission, MAX_BODY_SIZE>,
) -> Created {
    let (upload, problem) = body.into_parts();
    site.submit(&user, &problem, upload).await.map(created_id)
}

/// A submission: how far it is, and when it is done the fields of `judge run --json`
#[utoipa::path(get, path = "/submissions/{id}", tag = "submissions", security((), ("token" = [])),
    params(("id" = String, Path), LongPollQuery), responses((status = 200, body = SubmissionView)))]
async fn submission(
    State(site): AppState,
    caller: OptionalUser,
    ApiPath(id): ApiPath<SubmissionId>,
    ApiQuery(poll): ApiQuery<LongPollQuery>,
) -> Result<Json<SubmissionView>> {
    let view = site.submission(caller.viewer(), id, poll.after.as_deref());
    view.await.map(Json)
}

/// What was submitted, for its author and admins
#[utoipa::path(get, path = "/submissions/{id}/source", tag = "submissions", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = SourceView)))]
async fn source(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(id): ApiPath<SubmissionId>,
) -> Result<Response> {
    let LoadedSource { program, _memory } = site.source((&user).into(), id).await?;
    let view = SourceView {
        language: program.language.to_string(),
        source: program.text().map(str::to_owned),
        files: program.files,
    };
    let json = serde_json::to_vec(&view).map_err(SiteError::internal)?;
    let body = files::spooled(&site, user.id, json).await?;
    Ok(([(CONTENT_TYPE, "application/json")], body).into_response())
}

/// Every result that a submission has had, the latest first
#[utoipa::path(get, path = "/submissions/{id}/results", tag = "submissions", security((), ("token" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Page<ResultView>)))]
async fn results(
    State(site): AppState,
    caller: OptionalUser,
    ApiPath(id): ApiPath<SubmissionId>,
) -> Result<Json<Page<ResultView>>> {
    let head = site.submission_head(caller.viewer(), id).await?;
    site.results(&head).await.map(Page::all).map(Json)
}

/// Start a task that runs a program on the samples or on an input, without it counting
#[utoipa::path(post, path = "/problems/{problem}/tries", tag = "tasks", security(("token" = [])),
    params(("problem" = String, Path)), request_body = NewTry, responses((status = 201, body = CreatedId)))]
async fn try_program(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(slug): ApiPath<String>,
    ApiJson(body): ApiJson<NewTry, MAX_BODY_SIZE>,
) -> Created {
    let (upload, input) = body.into_parts();
    let problem = site.problem((&user).into(), &slug).await?;
    let id = site.try_program(&user, &problem, upload, input).await?;
    Ok(created_id(id))
}

/// Start a task that asks the checker about an output
#[utoipa::path(post, path = "/problems/{problem}/checks", tag = "tasks", security(("token" = [])),
    params(("problem" = String, Path)), request_body = CheckRequest, responses((status = 201, body = CreatedId)))]
async fn check_output(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(slug): ApiPath<String>,
    ApiJson(body): ApiJson<CheckRequest, MAX_BODY_SIZE>,
) -> Created {
    let problem = site.problem((&user).into(), &slug).await?;
    site.check_output(&user, &problem, body)
        .await
        .map(created_id)
}

/// Start a task that searches for a small input that a submission fails
#[utoipa::path(post, path = "/submissions/{id}/searches", tag = "tasks", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 201, body = CreatedId)))]
async fn find_failing_input(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(id): ApiPath<SubmissionId>,
) -> Created {
    site.find_failing_input(&user, id).await.map(created_id)
}

/// Start a task that runs a submission again on one test, for its jury or once its tests are opened
#[utoipa::path(post, path = "/submissions/{id}/inspections", tag = "tasks", security(("token" = [])),
    params(("id" = String, Path)), request_body = InspectionRequest, responses((status = 201, body = CreatedId)))]
async fn inspect_test(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(id): ApiPath<SubmissionId>,
    ApiJson(body): ApiJson<InspectionRequest>,
) -> Created {
    site.inspect(&user, id, &body.test).await.map(created_id)
}

/// The whole `input`, `output` or `answer` of a task's run, where its outcome has only a part
#[utoipa::path(get, path = "/tasks/{id}/files/{file}", tag = "tasks", security(("token" = [])),
    params(("id" = String, Path), ("file" = String, Path)), responses((status = 200, description = "Its contents")))]
async fn task_file(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath((id, name)): ApiPath<(BackgroundJobId, String)>,
) -> Result<Response> {
    files::of_run(&site, &site.background_job(&user, id, None).await?, &name).await
}

/// A task: how far it is, and when it is done its outcome
#[utoipa::path(get, path = "/tasks/{id}", tag = "tasks", security(("token" = [])),
    params(("id" = String, Path), LongPollQuery), responses((status = 200, body = BackgroundJobView)))]
async fn task(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiPath(id): ApiPath<BackgroundJobId>,
    ApiQuery(poll): ApiQuery<LongPollQuery>,
) -> Result<Json<BackgroundJobView>> {
    let job = site.background_job(&user, id, poll.after.as_deref());
    job.await.map(Json)
}
