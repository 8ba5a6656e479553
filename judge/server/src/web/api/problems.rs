//! Problems and languages.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use protocol::{JudgingInfo, Sample, StatementFormat};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, ApiQuery, OptionalUser};
use super::{PageQuery, Routes};
use crate::error::Result;
use crate::model::Page;
use crate::policy::{ProblemSummary, VisibleProblem};
use crate::site::{LanguageView, Site};
use crate::web::{AppState, files};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(problems))
        .routes(routes!(problem))
        .routes(routes!(file))
        .routes(routes!(visualizer))
        .routes(routes!(languages))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProblemSearchQuery {
    /// Words that must all be in the name, the title or the source.
    search: Option<String>,
}

/// A problem's current version.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub(super) struct ProblemDetail {
    #[serde(flatten)]
    summary: ProblemSummary,
    /// The version's number.
    version: u32,
    #[serde(flatten)]
    judging: JudgingInfo,
    /// The statement in each language and format, the preferred one first.
    statements: Vec<StatementView>,
    samples: Vec<Sample>,
    /// The paths of the public files: statements, images, samples and attachments.
    files: Vec<String>,
    /// Whether the problem has a visualizer.
    visualizer: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Statement)]
struct StatementView {
    /// A language code such as `en`, if the package states one.
    language: Option<String>,
    markup: StatementFormat,
    /// The statement's path among the problem's files.
    file: String,
    /// The statement as safe HTML, unless it is a PDF.
    html: Option<String>,
}

/// The problems
#[utoipa::path(get, path = "/problems", tag = "problems", security((), ("token" = [])),
    params(ProblemSearchQuery, PageQuery), responses((status = 200, body = Page<ProblemSummary>)))]
async fn problems(
    State(site): AppState,
    caller: OptionalUser,
    ApiQuery(query): ApiQuery<ProblemSearchQuery>,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<ProblemSummary>>> {
    let search = query.search.unwrap_or_default();
    let page = site.problems(caller.viewer(), &search, paging.next.as_deref());
    page.await.map(Json)
}

/// A problem, with its limits, statements and samples
#[utoipa::path(get, path = "/problems/{problem}", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = ProblemDetail)))]
async fn problem(
    State(site): AppState,
    caller: OptionalUser,
    ApiPath(slug): ApiPath<String>,
) -> Result<Json<ProblemDetail>> {
    describe(&site, site.problem(caller.viewer(), &slug).await?).await
}

pub(super) async fn describe(site: &Site, problem: VisibleProblem) -> Result<Json<ProblemDetail>> {
    let metadata = &problem.version.metadata;
    let mut statements = Vec::new();
    for (index, statement) in metadata.statements.iter().enumerate() {
        let html = site.statement_html(&problem, index).await?;
        statements.push(StatementView {
            language: statement.language.clone(),
            markup: statement.markup,
            file: statement.path.clone(),
            html: html.as_deref().map(str::to_owned),
        });
    }
    Ok(Json(ProblemDetail {
        version: problem.version.number,
        judging: metadata.judging.clone(),
        statements,
        samples: metadata.samples.clone(),
        files: metadata.public_files.keys().cloned().collect(),
        visualizer: metadata.visualizer.is_some(),
        summary: problem.summary,
    }))
}

/// One of a problem's public files
#[utoipa::path(get, path = "/problems/{problem}/files/{*path}", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path), ("path" = String, Path)), responses((status = 200, description = "Its contents")))]
async fn file(
    State(site): AppState,
    caller: OptionalUser,
    ApiPath((slug, path)): ApiPath<(String, String)>,
    headers: HeaderMap,
) -> Result<Response> {
    let problem = site.problem(caller.viewer(), &slug).await?;
    files::public(&site, &problem, &path, &headers).await
}

/// A problem's visualizer
#[utoipa::path(get, path = "/problems/{problem}/visualizer", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, description = "A page for a sandboxed frame")))]
async fn visualizer(
    State(site): AppState,
    caller: OptionalUser,
    ApiPath(slug): ApiPath<String>,
    headers: HeaderMap,
) -> Result<Response> {
    let problem = site.problem(caller.viewer(), &slug).await?;
    files::visualizer(&site, &problem, &headers).await
}

/// The languages
#[utoipa::path(get, path = "/languages", tag = "problems", responses((status = 200, body = Page<LanguageView>)))]
async fn languages(State(site): AppState, _: OptionalUser) -> Result<Json<Page<LanguageView>>> {
    site.languages().await.map(Page::all).map(Json)
}
