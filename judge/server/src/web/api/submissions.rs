//! Submissions, trial runs and checks.

use axum::Json;
use axum::extract::State;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Anyone, AsUser, Asked, At, Sent};
use super::{Created, Made, Paging, Routes, Waiting, created};
use crate::fault::Result;
use crate::model::{
    Bytes, Files, Filter, Page, ResultView, SubmissionId, SubmissionSummary, SubmissionView,
    TaskId, TaskView,
};
use crate::site::{CheckRequest, Draft, LARGEST_FILES, MOST_FILES};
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

/// A request with the fields of a [`Draft`] and one more. `serde(flatten)` would hold all of an
/// unknown field in memory, at forty times its size.
macro_rules! with_program {
    ($name:ident { #[doc = $doc:literal] $field:ident: $($type:tt)+ }) => {
        #[derive(Deserialize, ToSchema)]
        struct $name {
            #[doc = $doc]
            $field: $($type)+,
            /// The ID of its language, or `output` for the outputs to an output-only problem. With
            /// `files` it may be left out, and is then told from their names.
            language: Option<String>,
            /// The text of a program of one file.
            source: Option<String>,
            /// Or else its files by their relative paths, each in base64.
            #[schema(value_type = Option<std::collections::BTreeMap<String, Bytes>>)]
            files: Option<FewFiles>,
        }

        impl $name {
            fn parts(self) -> (Draft, $($type)+) {
                let draft = Draft {
                    language: self.language,
                    source: self.source,
                    files: self.files.map(|files| files.0),
                };
                (draft, self.$field)
            }
        }
    };
}

with_program!(NewSubmission {
    /// The problem's name.
    problem: String
});

with_program!(NewTry {
    /// An input to run on, instead of the samples.
    input: Option<String>
});

/// Files, of which no more are read than it takes to tell that they are too many.
#[derive(Default)]
struct FewFiles(Files);

impl<'de> Deserialize<'de> for FewFiles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for FewFiles {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map from paths to base64")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((path, contents)) = map.next_entry()? {
            if self.0.len() <= MOST_FILES {
                self.0.insert(path, contents);
            }
        }
        Ok(self)
    }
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
    let (draft, problem) = sent.parts();
    site.submit(&user, &problem, draft).await.map(created)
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
    let (draft, input) = sent.parts();
    site.try_program(&user, &slug, draft, input)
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
