//! A contest's similarity check.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiQuery, AsJury};
use super::{Created, CreatedId, LongPollQuery, Routes, created_id};
use crate::error::{Result, SiteError};
use crate::policy::SimilarityView;
use crate::site::MAX_STARTER_SIZE;
use crate::web::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(similarity, check_similarity))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SimilarityRequest {
    /// The texts of the files that everyone was given, which do not count.
    #[serde(default)]
    starter: Vec<String>,
}

/// Start a similarity check of each team's counting submissions
#[utoipa::path(post, path = "/contests/{contest}/jury/similarity", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path)), request_body = SimilarityRequest, responses((status = 201, body = CreatedId)))]
async fn check_similarity(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiJson(request): ApiJson<SimilarityRequest, { 2 * MAX_STARTER_SIZE.0 }>,
) -> Created {
    let starter = Vec::from_iter(request.starter.into_iter().map(String::into_bytes));
    site.check_similarity(contest.jury()?, &starter)
        .await
        .map(created_id)
}

/// The latest similarity check, with its pairs
#[utoipa::path(get, path = "/contests/{contest}/jury/similarity", tag = "jury", security(("token" = [])),
    params(("contest" = String, Path), LongPollQuery), responses((status = 200, body = SimilarityView)))]
async fn similarity(
    State(site): AppState,
    AsJury(contest): AsJury,
    ApiQuery(query): ApiQuery<LongPollQuery>,
) -> Result<Json<SimilarityView>> {
    let check = site
        .similarity(contest.jury()?, query.after.as_deref())
        .await?;
    check
        .map(Json)
        .ok_or_else(|| SiteError::not_found("similarity check"))
}
