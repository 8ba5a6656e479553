//! The files of submissions, and a contest's whole package.

use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use protocol::{SubmissionId, SubmittedProgram};
use serde_json::json;

use super::Result;
use super::extract::Call;
use crate::error::{SiteError, blocking};
use crate::site::{Site, zip_program};
use crate::web::{AppState, files};

const ZIP: &str = "application/zip";

/// Sends the source of the submission in the path, in the form that `encode` gives it.
async fn send(
    site: &Site,
    call: &Call,
    mime: &'static str,
    encode: fn(SubmissionId, &SubmittedProgram) -> std::io::Result<Vec<u8>>,
) -> Result<Response> {
    let user = call.contest.user()?;
    let id = call.id.as_deref().and_then(|id| id.parse().ok());
    let submission = id.and_then(|id| call.contest.submission(id));
    let id = submission
        .ok_or_else(|| SiteError::not_found("submission"))?
        .id;
    let source = site.source(user.into(), id).await?;
    let (bytes, _source) = blocking(move || (encode(id, &source.program), source)).await?;
    let body = files::spooled(site, user.id, bytes.map_err(SiteError::from)?).await?;
    Ok(([(CONTENT_TYPE, mime)], body).into_response())
}

pub async fn files(State(site): AppState, call: Call) -> Result<Response> {
    send(&site, &call, ZIP, |_, program| zip_program(program)).await
}

/// DOMjudge's route, which has each file in base64.
pub async fn source_code(State(site): AppState, call: Call) -> Result<Response> {
    let encode = |id, program: &SubmittedProgram| {
        let files = program.files.iter().enumerate().map(|(position, (name, source))| {
            json!({ "id": position.to_string(), "submission_id": id, "filename": name, "source": source })
        });
        Ok(serde_json::to_vec(&Vec::from_iter(files))?)
    };
    send(&site, &call, "application/json", encode).await
}

pub async fn package(State(site): AppState, call: Call) -> Result<Response> {
    let file = site.contest_package(call.contest.organiser()?).await?;
    let disposition = format!("attachment; filename=\"{}.zip\"", call.contest.slug());
    let headers = [(CONTENT_TYPE, ZIP), (CONTENT_DISPOSITION, &disposition)];
    Ok((headers, files::stream_file(file, None)?).into_response())
}
