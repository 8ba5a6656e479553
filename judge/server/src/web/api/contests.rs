//! Contests, as contestants and visitors use them.

use std::time::Instant;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use contest::Span;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiPath, ApiQuery, InContest, OptionalUser};
use super::problems::{ProblemDetail, describe};
use super::submissions::{MAX_BODY_SIZE, NewSubmission};
use super::{Created, CreatedId, LongPollQuery, PageQuery, Routes, created_id, no_content};
use crate::error::{Result, SiteError};
use crate::model::Page;
use crate::policy::{
    Board, BoardPage, BoardQuery, ClarificationList, ContestSubmissionFilter,
    ContestSubmissionView, ContestSummary, ContestView,
};
use crate::site::{JoinRequest, NewQuestion, parse_cursor};
use crate::web::{AppState, spreadsheet};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(contests))
        .routes(routes!(contest))
        .routes(routes!(join, leave))
        .routes(routes!(start))
        .routes(routes!(contest_problem))
        .routes(routes!(contest_submissions, submit_to_contest))
        .routes(routes!(scoreboard))
        .routes(routes!(scoreboard_csv))
        .routes(routes!(clarifications, ask))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ScoreboardQuery {
    /// The board as the public had it during the freeze, even for the jury or after the thaw.
    #[serde(default)]
    frozen: bool,
    /// The board as it stood at this time of the contest, such as `2h`.
    at: Option<Span>,
}

impl From<ScoreboardQuery> for BoardQuery {
    fn from(ScoreboardQuery { frozen, at }: ScoreboardQuery) -> Self {
        Self { frozen, at }
    }
}

/// Contests, the latest first
#[utoipa::path(get, path = "/contests", tag = "contests", security((), ("token" = [])),
    params(PageQuery), responses((status = 200, body = Page<ContestSummary>)))]
async fn contests(
    State(site): AppState,
    caller: OptionalUser,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<ContestSummary>>> {
    site.contests(caller.viewer(), paging.next.as_deref())
        .await
        .map(Json)
}

/// A contest, with its problems once the caller may see them
#[utoipa::path(get, path = "/contests/{contest}", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = ContestView)))]
async fn contest(
    State(site): AppState,
    InContest(contest): InContest,
) -> Result<Json<ContestView>> {
    site.contest_view(&contest).await.map(Json)
}

/// Join a contest. Joining again changes nothing
#[utoipa::path(post, path = "/contests/{contest}/join", tag = "contests", security(("token" = [])),
    params(("contest" = String, Path)), request_body = Option<JoinRequest>, responses((status = 200, body = ContestView)))]
async fn join(
    State(site): AppState,
    InContest(contest): InContest,
    ApiJson(request): ApiJson<Option<JoinRequest>>,
) -> Result<Json<ContestView>> {
    site.join_contest(&contest, request.unwrap_or_default())
        .await?;
    site.latest_view(&contest).await.map(Json)
}

/// Leave a contest in which the team has done nothing yet, or a virtual participation
#[utoipa::path(delete, path = "/contests/{contest}/join", tag = "contests", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 204)))]
async fn leave(State(site): AppState, InContest(contest): InContest) -> Result<StatusCode> {
    site.leave_contest(&contest).await.map(no_content)
}

/// Start the caller's window, or in a published contest, a virtual participation
#[utoipa::path(post, path = "/contests/{contest}/start", tag = "contests", security(("token" = [])),
    params(("contest" = String, Path)), responses((status = 200, body = ContestView)))]
async fn start(State(site): AppState, InContest(contest): InContest) -> Result<Json<ContestView>> {
    site.start_participation(&contest).await?;
    site.latest_view(&contest).await.map(Json)
}

/// A problem by its label, in the version that the contest has pinned
#[utoipa::path(get, path = "/contests/{contest}/problems/{label}", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path), ("label" = String, Path)), responses((status = 200, body = ProblemDetail)))]
async fn contest_problem(
    State(site): AppState,
    InContest(contest): InContest,
    ApiPath((_, label)): ApiPath<(String, String)>,
) -> Result<Json<ProblemDetail>> {
    describe(&site, site.contest_problem(&contest, &label).await?).await
}

/// The submissions of the caller's team, the latest first. The jury gets all, and so does everyone after publishing
#[utoipa::path(get, path = "/contests/{contest}/submissions", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path), ContestSubmissionFilter, PageQuery), responses((status = 200, body = Page<ContestSubmissionView>)))]
async fn contest_submissions(
    State(site): AppState,
    InContest(contest): InContest,
    ApiQuery(filter): ApiQuery<ContestSubmissionFilter>,
    ApiQuery(paging): ApiQuery<PageQuery>,
) -> Result<Json<Page<ContestSubmissionView>>> {
    site.contest_submissions(&contest, &filter, paging.next.as_deref())
        .map(Json)
}

/// Submit to a contest. `problem` is a label
#[utoipa::path(post, path = "/contests/{contest}/submissions", tag = "contests", security(("token" = [])),
    params(("contest" = String, Path)), request_body = NewSubmission, responses((status = 201, body = CreatedId)))]
async fn submit_to_contest(
    State(site): AppState,
    InContest(contest): InContest,
    ApiJson(body): ApiJson<NewSubmission, MAX_BODY_SIZE>,
) -> Created {
    let arrival = Instant::now();
    let (upload, label) = body.into_parts();
    site.submit_to_contest(&contest, &label, upload, arrival)
        .await
        .map(created_id)
}

/// The scoreboard, a hundred rows at a time
#[utoipa::path(get, path = "/contests/{contest}/scoreboard", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path), ScoreboardQuery, PageQuery, LongPollQuery), responses((status = 200, body = BoardPage)))]
async fn scoreboard(
    State(site): AppState,
    InContest(contest): InContest,
    ApiQuery(query): ApiQuery<ScoreboardQuery>,
    ApiQuery(paging): ApiQuery<PageQuery>,
    ApiQuery(poll): ApiQuery<LongPollQuery>,
) -> Result<Response> {
    let offset: usize = parse_cursor(paging.next.as_deref())?.unwrap_or(0);
    let board = site
        .watch_board(contest, query.into(), poll.after.as_deref())
        .await?;
    let render =
        move |board: &Board| serde_json::to_vec(&board.page(offset)).map_err(SiteError::internal);
    let body = site
        .rendered_board(board, &format!("json {offset}"), render)
        .await?;
    Ok((
        [(CONTENT_TYPE, "application/json")],
        Bytes::from_owner(body),
    )
        .into_response())
}

/// The whole scoreboard, for a spreadsheet
#[utoipa::path(get, path = "/contests/{contest}/scoreboard.csv", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path), ScoreboardQuery), responses((status = 200, description = "CSV in UTF-8")))]
async fn scoreboard_csv(
    State(site): AppState,
    InContest(contest): InContest,
    ApiQuery(query): ApiQuery<ScoreboardQuery>,
) -> Result<Response> {
    spreadsheet::scoreboard(&site, &contest, query.into()).await
}

/// The questions, answers and announcements that the caller may see, the latest first
#[utoipa::path(get, path = "/contests/{contest}/clarifications", tag = "contests", security((), ("token" = [])),
    params(("contest" = String, Path), LongPollQuery), responses((status = 200, body = ClarificationList)))]
async fn clarifications(
    State(site): AppState,
    InContest(contest): InContest,
    ApiQuery(poll): ApiQuery<LongPollQuery>,
) -> Result<Json<ClarificationList>> {
    site.watch_clarifications(contest, poll.after.as_deref())
        .await
        .map(Json)
}

/// Ask the jury
#[utoipa::path(post, path = "/contests/{contest}/clarifications", tag = "contests", security(("token" = [])),
    params(("contest" = String, Path)), request_body = NewQuestion, responses((status = 201, body = CreatedId)))]
async fn ask(
    State(site): AppState,
    InContest(contest): InContest,
    ApiJson(question): ApiJson<NewQuestion>,
) -> Created {
    site.ask(&contest, question).await.map(created_id)
}
