//! Problems and languages.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Anyone, Asked, At};
use super::{Paging, Routes};
use crate::fault::Result;
use crate::model::{LanguageView, Markup, Page, ProblemSummary, Rules, Sample};
use crate::web::{Here, files};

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
struct Searching {
    /// Words that must all be in the name, the title or the source.
    search: Option<String>,
}

/// A problem's current version.
#[derive(Serialize, ToSchema)]
struct Problem {
    #[serde(flatten)]
    summary: ProblemSummary,
    /// The version's number.
    version: u32,
    #[serde(flatten)]
    rules: Rules,
    /// Its statement in each language and form, the preferred one first.
    statements: Vec<Statement>,
    /// Its examples.
    samples: Vec<Sample>,
    /// The paths of its public files: statements, images, samples and attachments.
    files: Vec<String>,
    /// Whether it has a visualizer.
    visualizer: bool,
}

#[derive(Serialize, ToSchema)]
struct Statement {
    /// Its language, such as `en`, if that is known.
    language: Option<String>,
    /// What its file is written in.
    markup: Markup,
    /// Its path among the problem's files.
    file: String,
    /// It as safe HTML, unless it is a PDF.
    html: Option<String>,
}

/// The problems
#[utoipa::path(get, path = "/problems", tag = "problems", security((), ("token" = [])),
    params(Searching, Paging), responses((status = 200, body = Page<ProblemSummary>)))]
async fn problems(
    State(site): Here,
    Anyone(viewer): Anyone,
    Asked(asked): Asked<Searching>,
    Asked(paging): Asked<Paging>,
) -> Result<Json<Page<ProblemSummary>>> {
    let search = asked.search.unwrap_or_default();
    site.problems(viewer.as_ref(), &search, paging.next.as_deref())
        .await
        .map(Json)
}

/// A problem, with its limits, statements and samples
#[utoipa::path(get, path = "/problems/{problem}", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, body = Problem)))]
async fn problem(
    State(site): Here,
    Anyone(viewer): Anyone,
    At(slug): At<String>,
) -> Result<Json<Problem>> {
    let shown = site.problem(viewer.as_ref(), &slug).await?;
    let (facts, mut statements) = (&shown.version.facts, Vec::new());
    for (index, statement) in facts.statements.iter().enumerate() {
        statements.push(Statement {
            language: statement.language.clone(),
            markup: statement.markup,
            file: statement.path.clone(),
            html: site
                .statement_html(&shown, index)
                .await?
                .map(|html| html.to_string()),
        });
    }
    Ok(Json(Problem {
        version: shown.version.number,
        rules: facts.rules.clone(),
        statements,
        samples: facts.samples.clone(),
        files: facts.public_files.keys().cloned().collect(),
        visualizer: facts.visualizer.is_some(),
        summary: shown.summary,
    }))
}

/// One of a problem's public files
#[utoipa::path(get, path = "/problems/{problem}/files/{*path}", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path), ("path" = String, Path)), responses((status = 200, description = "Its contents")))]
async fn file(
    State(site): Here,
    Anyone(viewer): Anyone,
    At((slug, path)): At<(String, String)>,
    headers: HeaderMap,
) -> Result<Response> {
    files::public(
        &site,
        &site.problem(viewer.as_ref(), &slug).await?,
        &path,
        &headers,
    )
    .await
}

/// A problem's visualizer
#[utoipa::path(get, path = "/problems/{problem}/visualizer", tag = "problems", security((), ("token" = [])),
    params(("problem" = String, Path)), responses((status = 200, description = "A page for a sandboxed frame")))]
async fn visualizer(
    State(site): Here,
    Anyone(viewer): Anyone,
    At(slug): At<String>,
    headers: HeaderMap,
) -> Result<Response> {
    files::visualizer(
        &site,
        &site.problem(viewer.as_ref(), &slug).await?,
        &headers,
    )
    .await
}

/// The languages
#[utoipa::path(get, path = "/languages", tag = "problems", responses((status = 200, body = Page<LanguageView>)))]
async fn languages(State(site): Here, _: Anyone) -> Result<Json<Page<LanguageView>>> {
    site.languages().await.map(Page::whole).map(Json)
}
